"""From a record to its results, its facts, and the sentences that state them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import SIDES
from raquel2_assets.queries.execution import Result, run_each
from raquel2_assets.release.reader import ReleasedBenchmark, open_release


class Passage(NamedTuple):
    qa_index: int
    split: str
    question: str
    answer: str
    field: str
    start: int
    end: int
    """Where in `field` the value stands."""


@dataclass(frozen=True)
class Explanation:
    benchmark: str
    record: dict[str, Any]
    results: dict[str, Result | str]
    """By database, as the query gives them now."""
    facts: list[tuple[dict[str, Any], list[Passage]]]


def explain_record(release: Path, record_id: str) -> Explanation:
    """The start of an id is enough where only one record has it."""
    wanted = pl.col("record_id").str.starts_with(record_id.strip().lower())
    try:
        found = [
            (benchmark, record)
            for benchmark in open_release(release).values()
            for record in benchmark.records().filter(wanted).head(2).collect().iter_rows(named=True)
        ]
        if not found:
            raise UserError(f"{release} has no record '{record_id}'. Copy an id from the `record_id` column.")
        if len({record["record_id"] for _, record in found}) > 1:
            raise UserError(f"Several records in {release} begin with '{record_id}'. Give more of the id.")
        return _explain(*found[0])
    except pl.exceptions.PolarsError as error:
        raise UserError(f"{release} is damaged: {error}. `raquel2 verify` names the file.") from None


def _explain(benchmark: ReleasedBenchmark, record: dict[str, Any]) -> Explanation:
    results = {side: list(run_each(benchmark.database(side), [record["sql_query"]]))[0] for side in SIDES}  # noqa: RUF015
    facts = benchmark.facts().filter(pl.col("fact_id").is_in(record["causal_fact_ids"])).collect()
    cited = pl.col("qa_index").is_in(facts["qa_indices"].explode().implode())
    rows = benchmark.source_qa().filter(cited).select("qa_index", "split", "question", "answer").collect()
    by_index = {row["qa_index"]: row for row in rows.iter_rows(named=True)}
    explained = [
        (
            fact,
            [
                Passage(**by_index[at["qa_index"]], field=at["field"], start=at["start"], end=at["end"])
                for at in fact["evidence"]
            ],
        )
        for fact in facts.iter_rows(named=True)
    ]
    return Explanation(benchmark.name, record, dict(results.items()), explained)
