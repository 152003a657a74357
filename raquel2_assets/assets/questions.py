"""The assets that hold questions: candidates, their labels, their wordings, and the balanced set."""

import dagster as dg
import polars as pl

from raquel2_assets.assets.cache import Output, cached
from raquel2_assets.assets.facts import stored_extraction
from raquel2_assets.assets.group import Build, Group
from raquel2_assets.checks.facts import schema
from raquel2_assets.checks.guessability import answer_from_wording, choice_position, class_from_form, constant_answer
from raquel2_assets.checks.labels import causal_facts, labels
from raquel2_assets.checks.records import (
    both_classes,
    coherence,
    coverage,
    exact_balance,
    family_mix,
    one_answer,
    variants,
    wording_share,
)
from raquel2_assets.queries.balance import balance_records
from raquel2_assets.queries.candidates import sample_candidates
from raquel2_assets.queries.labels import label_candidates
from raquel2_assets.queries.schema import CANDIDATES, LABELS
from raquel2_assets.tables import counts_of
from raquel2_assets.wording.model_variants import write_variants
from raquel2_assets.wording.records import WORDING, sentences_to_vary, word_records

BALANCED_SET_CHECKS = (
    both_classes,
    exact_balance,
    family_mix,
    wording_share,
    coherence,
    answer_from_wording,
    class_from_form,
    constant_answer,
    choice_position,
)
"""The checks that take only the balanced set. `balanced_splits` declares and runs each one listed here."""


def question_assets(group: Group) -> list[dg.AssetsDefinition]:
    @dg.asset(
        **group.options("candidate_queries"),
        deps=group.keys("source_qa", "facts", "aligned_db", "null_db"),
        check_specs=group.check_specs("candidate_queries", schema),
    )
    @cached(group)
    def candidate_queries(build: Build) -> Output:
        """One row is a SQL query, with its causal facts. Forget facts that cannot be asked are listed as rejected."""
        qa, extraction = build.storage.table("source_qa"), stored_extraction(build.storage)
        found = sample_candidates(qa, extraction, build.definition.sizes, build.definition.seed)
        return Output(
            found.queries,
            checks=[schema(found.queries, CANDIDATES)],
            rejected=found.unasked,
            side_tables={"templates": found.templates},
            details=found.skipped,
            metadata={"by family": counts_of(found.queries["query_type"]), "families skipped": found.skipped},
        )

    @dg.asset(
        **group.options("labelled_records"),
        deps=group.keys("candidate_queries", "facts", "aligned_db", "null_db"),
        check_specs=group.check_specs("labelled_records", schema, labels, causal_facts),
    )
    @cached(group)
    def labelled_records(build: Build) -> Output:
        """One row is a query with its result on both databases. It is affected exactly when they differ."""
        storage = build.storage
        queries, templates, facts = map(storage.table, ("candidate_queries", "candidate_queries.templates", "facts"))
        aligned, null = storage.database_path("aligned"), storage.database_path("null")
        table = label_candidates(queries, templates, facts, aligned, null)
        return Output(
            table,
            checks=[
                schema(table, pl.Schema({**LABELS, **CANDIDATES})),
                labels(table, aligned, null),
                causal_facts(table, facts, aligned),
            ],
            metadata={**counts_of(table["classification"]), "by slice": counts_of(table["slice"])},
        )

    @dg.asset(
        **group.options("question_variants"),
        deps=group.keys("labelled_records", "candidate_queries", "source_qa"),
        check_specs=group.check_specs("question_variants", schema, one_answer, variants),
    )
    @cached(group)
    def question_variants(build: Build) -> Output:
        """One row is a labelled record with its wordings, the one picked as its question, and its answer."""
        records, templates, qa = map(
            build.storage.table, ("labelled_records", "candidate_queries.templates", "source_qa")
        )
        side_tables, added = {}, {}
        if model := build.model():
            side_tables["by_model"] = write_variants(sentences_to_vary(templates), model)
            accepted = side_tables["by_model"].filter(pl.col("rejected_reason").is_null())
            added = dict(accepted.group_by("sentence", maintain_order=True).agg("variant").iter_rows())
        worded = word_records(records, templates, qa, build.definition.seed, added)
        table = worded.records
        return Output(
            table,
            checks=[schema(table, pl.Schema({**WORDING, **LABELS, **CANDIDATES})), one_answer(table), variants(table)],
            rejected=worded.rejected,
            side_tables=side_tables,
            metadata={"wordings added by the model": sum(map(len, added.values()))},
        )

    @dg.asset(
        **group.options("balanced_splits"),
        deps=group.keys("question_variants", "facts"),
        check_specs=group.check_specs("balanced_splits", *BALANCED_SET_CHECKS, coverage),
    )
    @cached(group)
    def balanced_splits(build: Build) -> Output:
        """One row is a finished record. `in_balanced_set` is false if it was downsampled or its family is too small."""
        table = balance_records(build.storage.table("question_variants"), build.definition.seed)
        kept, dropped = table.filter("in_balanced_set"), table.filter(~pl.col("in_balanced_set"))
        in_kept_family = pl.col("query_type").is_in(kept["query_type"].unique().implode())
        uneven = pl.format("its answer was the commoner one in {}", "template_id")
        reason = pl.when(in_kept_family).then(uneven).otherwise(pl.lit("its family has too few records"))
        return Output(
            table,
            checks=[*(check(kept) for check in BALANCED_SET_CHECKS), coverage(kept, build.storage.table("facts"))],
            rejected=dropped.select("record_id", "question", "answer", reason=reason),
            metadata=counts_of(kept["classification"]),
        )

    return [candidate_queries, labelled_records, question_variants, balanced_splits]
