"""Lineage within a release: from a record to its facts and their sentences, and from a fact or a row to its records."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import Side
from raquel2_assets.queries.execution import Result
from raquel2_assets.release.reader import ReleasedBenchmark, damaged, open_benchmark, open_release

Row = dict[str, Any]

_QA_ROW = re.compile(r"qa\s*:\s*([0-9]{1,15})")


class Evidence(NamedTuple):
    row: Row
    field: str
    start: int
    end: int
    """Where in `field` the value stands."""
    method: str


class Stated(NamedTuple):
    fact: Row
    passages: list[Evidence]


@dataclass(frozen=True)
class OfRecord:
    benchmark: ReleasedBenchmark
    record: Row
    results: dict[Side, Result | str]
    """By database, as the query gives them now."""
    facts: list[Stated]


@dataclass(frozen=True)
class OfFact:
    benchmark: ReleasedBenchmark
    stated: Stated
    records: list[Row]


@dataclass(frozen=True)
class OfRow:
    benchmark: ReleasedBenchmark
    row: Row
    facts: list[Row]
    records: list[Row]


Explanation = OfRecord | OfFact | OfRow


def explain(release: Path, identifier: str, benchmark: str | None = None) -> Explanation:
    """`identifier` is a record's or a fact's id, or its start where no other has it; or `qa:12` for a QA row."""
    wanted = identifier.strip().strip("\"'").lower()
    try:
        if row := _QA_ROW.fullmatch(wanted):
            return _of_row(open_benchmark(release, benchmark), int(row[1]))
        searched = [open_benchmark(release, benchmark)] if benchmark else open_release(release).values()
        found = [
            (own, column, match)
            for own in searched
            for column, table in (("record_id", own.records()), ("fact_id", own.facts()))
            for match in table.filter(pl.col(column).str.starts_with(wanted)).head(2).collect().to_dicts()
        ]
        if not found:
            raise UserError(
                f"{release} has no record '{identifier}', and no such fact. "
                "Give a `record_id`, a `fact_id`, or qa:12 for the row with `qa_index` 12."
            )
        if len({match[column] for _, column, match in found}) > 1:
            row_hint = f" A QA row is written qa:{wanted}." if wanted.isdecimal() else ""
            raise UserError(
                f"Several records or facts in {release} begin with '{identifier}'. Give more of the id.{row_hint}"
            )
        # One id can be affected in one benchmark, and unaffected in another of the same corpus.
        if len(names := dict.fromkeys(own.name for own, _, _ in found)) > 1:
            raise UserError(f"'{identifier}' is in {' and in '.join(names)}. Name one with --benchmark.")
        own, column, match = found[0]
        if column == "record_id":
            return _of_record(own, match)
        return OfFact(own, _stated(own, [match])[0], _resting_on(own, [match]))
    except pl.exceptions.PolarsError as error:
        raise damaged(release, error) from None


def _of_record(benchmark: ReleasedBenchmark, record: Row) -> OfRecord:
    facts = benchmark.facts().filter(pl.col("fact_id").is_in(record["causal_fact_ids"] or [])).collect()
    return OfRecord(benchmark, record, benchmark.run(record["sql_query"]), _stated(benchmark, facts.to_dicts()))


def _of_row(benchmark: ReleasedBenchmark, qa_index: int) -> OfRow:
    rows = benchmark.source_qa().filter(pl.col("qa_index") == qa_index).head(1).collect().to_dicts()
    if not rows:
        last = benchmark.source_qa().select(pl.max("qa_index")).collect().item()
        raise UserError(f"{benchmark.name} has no QA row {qa_index}. Its rows are qa:0 to qa:{last}.")
    facts = benchmark.facts().filter(pl.col("qa_indices").list.contains(qa_index)).collect().to_dicts()
    return OfRow(benchmark, rows[0], facts, _resting_on(benchmark, facts))


def _resting_on(benchmark: ReleasedBenchmark, facts: list[Row]) -> list[Row]:
    """Those of the balanced set first, and among them the simplest."""
    ids, causes = pl.Series([fact["fact_id"] for fact in facts], dtype=pl.String).implode(), pl.col("causal_fact_ids")
    shown = ("record_id", "classification", "in_balanced_set", "question", "answer", "causal_fact_ids")
    found = benchmark.records().select(shown).filter(causes.list.eval(pl.element().is_in(ids)).list.any())
    return found.sort(~pl.col("in_balanced_set"), causes.list.len(), "record_id").collect().to_dicts()


def _stated(benchmark: ReleasedBenchmark, facts: list[Row]) -> list[Stated]:
    evidence = [[at or {} for at in fact["evidence"] or ()] for fact in facts]
    cited = pl.Series([at.get("qa_index") for own in evidence for at in own], dtype=pl.Int64).implode()
    found = benchmark.source_qa().filter(pl.col("qa_index").is_in(cited)).collect()
    rows = {row["qa_index"]: row for row in found.to_dicts()}

    def passage(at: Row) -> Evidence:
        if None in at.values() or at.get("qa_index") not in rows or at["field"] not in ("question", "answer"):
            raise damaged(benchmark.release, "a fact's evidence is in no QA row")
        return Evidence(rows[at["qa_index"]], at["field"], at["start"], at["end"], at["method"])

    return [Stated(fact, list(map(passage, own))) for fact, own in zip(facts, evidence, strict=True)]
