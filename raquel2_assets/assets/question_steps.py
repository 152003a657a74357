"""The assets that hold questions: candidates, their labels, their wordings, and the balanced set."""

from pathlib import Path

import polars as pl

from raquel2_assets.assets.corpus_steps import has_model
from raquel2_assets.assets.fact_steps import stored_extraction
from raquel2_assets.assets.step import Build, Made, Step
from raquel2_assets.checks import guessability, records
from raquel2_assets.checks.facts import schema
from raquel2_assets.checks.labels import causal_facts, labels
from raquel2_assets.queries.balance import balance_records
from raquel2_assets.queries.candidates import draw_candidates
from raquel2_assets.queries.labels import label_candidates
from raquel2_assets.queries.schema import CANDIDATES, LABELS
from raquel2_assets.tables import counts_of
from raquel2_assets.wording.model_variants import write_variants
from raquel2_assets.wording.records import WORDING, sentences_to_vary, word_records


def _candidates(build: Build) -> Made:
    definition, storage = build.definition, build.storage
    found = draw_candidates(storage.table("source_qa"), stored_extraction(storage), definition.sizes, definition.seed)
    metadata = {"by family": counts_of(found.queries["query_type"]), "families skipped": found.skipped}
    return Made(found.queries, found.unasked, {"templates": found.templates}, details=found.skipped, metadata=metadata)


CANDIDATE = Step(
    "candidate_queries",
    "One row is a SQL query, with the facts that it rests on. Forget facts that cannot be asked about are rejected.",
    _candidates,
    reads=("source_qa", "facts", "aligned_db", "null_db"),
    settings=lambda definition: (definition.seed, definition.sizes.scale, definition.sizes.unaffected_ratio),
    checks=((schema, lambda build, made: (made.table, CANDIDATES)),),
)


def _databases(build: Build) -> tuple[Path, Path]:
    return build.storage.database_path("aligned"), build.storage.database_path("null")


def _labelled(build: Build) -> Made:
    storage = build.storage
    tables = (storage.table(name) for name in ("candidate_queries", "candidate_queries.templates", "facts"))
    queries, templates, facts = tables
    table = label_candidates(queries, templates, facts, *_databases(build))
    return Made(table, metadata={**counts_of(table["classification"]), "by slice": counts_of(table["slice"])})


LABELLED = Step(
    "labelled_records",
    "One row is a query with its result on both databases. It is affected exactly when they differ.",
    _labelled,
    reads=("candidate_queries", "facts", "aligned_db", "null_db"),
    checks=(
        (schema, lambda build, made: (made.table, pl.Schema({**LABELS, **CANDIDATES}))),
        (labels, lambda build, made: (made.table, *_databases(build))),
        (causal_facts, lambda build, made: (made.table, build.storage.table("facts"), _databases(build)[0])),
    ),
)


def _variants(build: Build) -> Made:
    storage, others, added = build.storage, {}, {}
    templates = storage.table("candidate_queries.templates")
    if model := build.model():
        others["by_model"] = write_variants(sentences_to_vary(templates), model)
        accepted = others["by_model"].filter(pl.col("rejected_reason").is_null())
        added = dict(accepted.group_by("sentence", maintain_order=True).agg("variant").iter_rows())
    worded = word_records(
        storage.table("labelled_records"), templates, storage.table("source_qa"), build.definition.seed, added
    )
    metadata = {"wordings added by the model": sum(map(len, added.values()))}
    return Made(worded.records, worded.rejected, others, metadata=metadata)


VARIANTS = Step(
    "question_variants",
    "One row is a labelled record with its wordings, the one picked as its question, and its answer.",
    _variants,
    reads=("labelled_records", "candidate_queries", "source_qa"),
    settings=lambda definition: definition.seed,
    uses_model=has_model,
    checks=(
        (schema, lambda build, made: (made.table, pl.Schema({**WORDING, **LABELS, **CANDIDATES}))),
        (records.one_answer, lambda build, made: (made.table,)),
        (records.variants, lambda build, made: (made.table,)),
    ),
)


def _balanced(build: Build) -> Made:
    table = balance_records(build.storage.table("question_variants"), build.definition.seed)
    dropped = table.filter(~pl.col("in_balanced_set")).select(
        "record_id", "question", "answer", reason=pl.format("its answer was the commoner one in {}", "template_id")
    )
    return Made(table, dropped, metadata=counts_of(table["classification"].filter(table["in_balanced_set"])))


def _kept(build: Build, made: Made) -> tuple[object, ...]:
    return (made.table.filter("in_balanced_set"),)


BALANCED = Step(
    "balanced_splits",
    "One row is a finished record. `in_balanced_set` is false where it was dropped to even out the answers.",
    _balanced,
    reads=("question_variants", "facts"),
    settings=lambda definition: definition.seed,
    checks=(
        *((check, _kept) for check in (records.both_classes, records.exact_balance)),
        (records.coverage, lambda build, made: (*_kept(build, made), build.storage.table("facts"))),
        *((check, _kept) for check in (records.family_mix, records.wording_share)),
        *((check, _kept) for check in (guessability.answer_from_wording, guessability.class_from_form)),
        *((check, _kept) for check in (guessability.constant_answer, guessability.choice_position)),
    ),
)
