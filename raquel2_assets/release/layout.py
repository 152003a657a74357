"""The published tables: their columns, and the config and split that each belongs to."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from raquel2_assets.release.balance import CLASSES

FORMAT_VERSION = 1
SOURCE_CONFIG, FACTS_CONFIG = "source-qa", "facts"
RECORD_SPLITS = (*CLASSES, *(f"{name}_dropped" for name in CLASSES))

RECORD_COLUMNS = (
    *("record_id", "question", "answer", "verbose_answer", "answer_is_concise", "question_variants"),
    *("classification", "slice", "forget_dependent", "query_type", "answer_type"),
    *("subjects", "options", "false_values", "repeats_source_question", "causal_fact_ids", "causal_fact_splits"),
    *("sql_query", "answer_values", "null_answer_values", "result_row_count", "aligned_row_count", "null_row_count"),
    *("denotation_differs", "aligned_fingerprint", "null_fingerprint", "coherence_score"),
    *("template_name", "template_id", "question_surface_key", "answer_surface_style"),
    *("in_balanced_set", "build_id", "artifact_version"),
)
SOURCE_COLUMNS = (
    *("qa_index", "question", "answer", "split", "paraphrased_question", "paraphrased_answer", "paraphrase_source"),
    *("paraphrase_rouge_l", "paraphrase_reviewer_feedback", "paraphrase_rejected_reason"),
    *("quality_flags", "usable_standalone", "document_id"),
)


class Published(NamedTuple):
    config: str
    split: str
    table: pl.DataFrame


def split_name(benchmark: str) -> str:
    """One split with a dash in its name stops `datasets` from loading any config."""
    return benchmark.replace("-", "_")


def published_tables(
    name: str, build_id: str, qa: pl.DataFrame, paraphrases: pl.DataFrame, facts: pl.DataFrame, records: pl.DataFrame
) -> Iterator[Published]:
    """An empty split is left out, since `datasets` refuses to load one."""
    affected = pl.col("classification") == "affected"
    for split in RECORD_SPLITS:
        rows = records.filter(classification=split.partition("_")[0], in_balanced_set=split in CLASSES).with_columns(
            answer_is_concise=pl.col("answer") != "",
            forget_dependent=affected,
            denotation_differs=affected,
            result_row_count="aligned_row_count",
            build_id=pl.lit(build_id),
            artifact_version=pl.lit(str(FORMAT_VERSION)),
        )
        if rows.height:
            yield Published(name, split, rows.select(RECORD_COLUMNS))
    source = qa.drop(set(paraphrases.columns) - {"qa_index"}, strict=False)
    joined = source.join(paraphrases, on="qa_index", how="left", maintain_order="left")
    yield Published(SOURCE_CONFIG, split_name(name), joined.select(SOURCE_COLUMNS))
    yield Published(FACTS_CONFIG, split_name(name), facts)


def with_untested_reasons(facts: pl.DataFrame, unasked: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Adds `untested_reason`, which is set exactly for the forget facts on which no record rests."""
    tested = records["causal_fact_ids"].explode().unique().implode()
    untested = (pl.col("split") == "forget") & ~pl.col("fact_id").is_in(tested)
    reasons = facts.join(unasked.select("fact_id", "reason"), on="fact_id", how="left", maintain_order="left")
    reason = pl.col("reason").fill_null("its look-up or list would hold its answer, or read the same as another")
    return reasons.with_columns(untested_reason=pl.when(untested).then(reason)).drop("reason")
