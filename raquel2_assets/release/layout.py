"""The published files: their paths, the columns of each table, and its config and split."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from raquel2_assets.facts.schema import FACTS
from raquel2_assets.queries.balance import CLASSES
from raquel2_assets.queries.slices import fact_stated_in

FORMAT_VERSION = 1
SOURCE_CONFIG, FACTS_CONFIG = "source-qa", "facts"
RECORD_SPLITS = (*CLASSES, *(f"{name}_dropped" for name in CLASSES))

TABLE_PATH = re.compile(r"data/(?P<config>[\w-]+)/(?P<split>\w+)-(?P<hash>[0-9a-f]{12})\.parquet")

RECORD_COLUMNS = (
    *("record_id", "question", "answer", "verbose_answer", "answer_is_concise", "question_variants"),
    *("classification", "slice", "part", "stated_in", "forget_dependent", "query_type", "answer_type"),
    *("subjects", "options", "false_values", "repeats_source_question", "causal_fact_ids", "causal_fact_splits"),
    *("sql_query", "answer_values", "null_answer_values", "result_row_count", "aligned_row_count", "null_row_count"),
    *("denotation_differs", "aligned_fingerprint", "null_fingerprint", "coherence_score"),
    *("template_name", "template_id", "question_surface_key", "answer_surface_style"),
    *("in_balanced_set", "build_id", "artifact_version"),
)
SOURCE_COLUMNS = (
    *("qa_index", "question", "answer", "split", "paraphrased_question", "paraphrased_answer", "paraphrase_source"),
    *("paraphrase_rouge_l", "paraphrase_reviewer_feedback", "paraphrase_rejected_reason"),
    *("quality_flags", "usable_standalone", "document_id", "choices"),
)


def _typed(names: Iterable[str], others: dict[pl.DataType, tuple[str, ...]]) -> pl.Schema:
    types = {name: kind for kind, listed in others.items() for name in listed}
    return pl.Schema({name: types.get(name, pl.String()) for name in names})


RECORDS = _typed(
    RECORD_COLUMNS,
    {
        pl.Boolean(): (
            *("answer_is_concise", "forget_dependent", "repeats_source_question"),
            *("denotation_differs", "in_balanced_set"),
        ),
        pl.List(pl.String()): (
            *("question_variants", "subjects", "options", "false_values"),
            *("causal_fact_ids", "causal_fact_splits"),
        ),
        pl.Int64(): ("result_row_count", "aligned_row_count", "null_row_count"),
        pl.Float64(): ("coherence_score",),
    },
)
SCHEMAS = {
    SOURCE_CONFIG: _typed(
        SOURCE_COLUMNS,
        {
            pl.Int64(): ("qa_index",),
            pl.Float64(): ("paraphrase_rouge_l",),
            pl.List(pl.String()): ("quality_flags", "choices"),
            pl.Boolean(): ("usable_standalone",),
        },
    ),
    FACTS_CONFIG: pl.Schema(
        {**FACTS, "aliases": pl.List(pl.String()), "stated_in": pl.String(), "untested_reason": pl.String()}
    ),
}
"""Every other config holds RECORDS."""
ADDED_LATER = ("part", "stated_in", "choices", "aliases")
"""Releases of 0.1.0 lack these columns, and the reader fills them in."""
NULLABLE = (
    *(name for name in SOURCE_COLUMNS if name.startswith("paraphrase")),
    *("document_id", "number", "status_reason", "untested_reason"),
)


class Published(NamedTuple):
    config: str
    split: str
    table: pl.DataFrame


def split_name(benchmark: str) -> str:
    """One split with a dash in its name stops `datasets` from loading any config."""
    return benchmark.replace("-", "_")


def table_path(config: str, split: str, sha256: str) -> str:
    """The hash is in the name, since `datasets` serves cached rows for as long as the card's header is unchanged."""
    return f"data/{config}/{split}-{sha256[:12]}.parquet"


def is_table_of(benchmark: str, path: str) -> bool:
    """Whether a build of the benchmark could have given a table this path."""
    found = TABLE_PATH.fullmatch(path)
    return found is not None and (found["config"], found["split"]) in table_keys(benchmark)


def table_keys(benchmark: str) -> list[tuple[str, str]]:
    """Each config and split that it may have."""
    shared = [(config, split_name(benchmark)) for config in (SOURCE_CONFIG, FACTS_CONFIG)]
    return [(benchmark, split) for split in RECORD_SPLITS] + shared


def database_path(benchmark: str, side: str) -> str:
    return f"databases/{benchmark}/{side}.duckdb"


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
    described = _with_aliases(facts, qa).with_columns(fact_stated_in())
    yield Published(FACTS_CONFIG, split_name(name), described.select(SCHEMAS[FACTS_CONFIG].names()))


def _with_aliases(facts: pl.DataFrame, qa: pl.DataFrame) -> pl.DataFrame:
    """A row's other spellings of its answer are those of the fact read from it, unless the answer gave several."""
    evidence = facts.select("fact_id", "evidence").explode("evidence").unnest("evidence")
    read = evidence.filter(pl.col("field") == "answer", pl.col("method") != "search")
    spelled = read.filter(pl.col("qa_index").is_unique()).join(qa.select("qa_index", "answer_aliases"), on="qa_index")
    aliases = spelled.group_by("fact_id").agg(aliases=pl.col("answer_aliases").explode().drop_nulls().unique().sort())
    return facts.join(aliases, on="fact_id", how="left", maintain_order="left").with_columns(
        pl.col("aliases").fill_null([])
    )


def with_untested_reasons(facts: pl.DataFrame, unasked: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Adds `untested_reason`, which is set exactly for the forget facts on which no record rests."""
    tested = records["causal_fact_ids"].explode().unique().implode()
    untested = (pl.col("split") == "forget") & ~pl.col("fact_id").is_in(tested)
    reasons = facts.join(unasked.select("fact_id", "reason"), on="fact_id", how="left", maintain_order="left")
    reason = pl.col("reason").fill_null("its question would hold its answer, or read the same as another")
    return reasons.with_columns(untested_reason=pl.when(untested).then(reason)).drop("reason")
