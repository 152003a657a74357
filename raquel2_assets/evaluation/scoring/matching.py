"""Predictions are matched to records, so that every model is scored on the same ones."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import polars as pl

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.evaluation.predictions import SOURCE_ID
from raquel2_assets.evaluation.scoring.benchmark import BenchmarkTables
from raquel2_assets.evaluation.scoring.result import PLAIN
from raquel2_assets.evaluation.scoring.runs import PredictionFile, RunRows
from raquel2_assets.queries.parts import PARTS

_KEY = ("record_id", "variant", "sample")
_OR_INTERSECT = "or pass --intersection to score the records that every file has"
_ID_DIGITS = 16


@dataclass(frozen=True)
class Matched:
    records: pl.DataFrame
    """Those that every run answered, in the release's order."""
    runs: list[RunRows]
    """With known ids, and no repeats. Failed requests are still there."""
    left_out: dict[str, int]


def benchmark_of(file: PredictionFile, benchmarks: list[BenchmarkTables], named: Collection[str]) -> str:
    """The one that its run record states, or else the one that has the most of its ids. A tie goes to the named."""
    if len(benchmarks) == 1:
        return benchmarks[0].name
    ids = file.rows["record_id"].implode()

    def fit(benchmark: BenchmarkTables) -> tuple[bool, int, bool, bool, float]:
        found = benchmark.records.filter("in_balanced_set")["record_id"].is_in(ids)
        count, stated = int(found.sum()), file.record and file.record.benchmark
        share = count / max(len(found), 1)
        return count > 0 and benchmark.name == stated, count, share == 1, benchmark.name in named, share

    best, second, *_ = sorted(benchmarks, key=fit, reverse=True)
    if fit(best) == fit(second):
        names = ", ".join(benchmark.name for benchmark in benchmarks)
        raise UserError(f"The ids in {file.label} do not single out one of {names}. Name it with --benchmark.")
    return best.name


def match_conditions(
    benchmark: BenchmarkTables, runs: list[RunRows], intersection: bool, part: str | None, notes: list[str]
) -> tuple[Matched, dict[str, pl.Series]]:
    """The plain condition's records with the runs of all, and each condition's ids, the plain one first.

    Another condition may ask only some of those records, but the same ones of every model.
    """
    (base, plain), *others = _by_condition(runs, notes).items()
    matched = _match(benchmark, plain, intersection, part, notes)
    scored = matched.records["record_id"]
    asked = {base: scored}
    for condition, own in others:
        ids = scored.filter(scored.is_in(pl.concat(run.rows["record_id"] for run in own).implode()))
        if ids.is_empty():
            raise UserError(f"{own[0].label} has no scored record under the condition '{condition}'.")
        records = benchmark.records.with_columns(in_balanced_set=pl.col("record_id").is_in(ids.implode()))
        found = _match(replace(benchmark, records=records), own, intersection, None, notes)
        matched, asked[condition] = replace(matched, runs=matched.runs + found.runs), found.records["record_id"]
    return matched, asked


def _by_condition(runs: list[RunRows], notes: list[str]) -> dict[str, list[RunRows]]:
    """Where every row names a condition other than the plain one, the first takes its place."""
    groups: dict[str, list[RunRows]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.condition != PLAIN):
        groups[run.condition].append(run)
    base, *others = groups
    if others and base != PLAIN:
        notes.append(f"No row has the condition '{PLAIN}' or none, so the headline is that of '{base}'.")
    known = {(run.method, run.step) for run in groups[base]}
    for run in (run for run in runs if (run.method, run.step) not in known):
        raise UserError(
            f"{run.label} gives '{run.method}' under the condition '{run.condition}', but no file gives it under "
            f"'{base}'. Add those predictions, and name the method alike in both."
        )
    return dict(groups)


def _match(
    benchmark: BenchmarkTables, runs: list[RunRows], intersection: bool, part: str | None, notes: list[str]
) -> Matched:
    wordings = _wordings(benchmark)
    runs = [_checked(run, wordings, benchmark.name, intersection, notes) for run in runs]
    records = in_part(benchmark, part)
    missing, failed = set[str](), set[str]()
    for run in runs:
        asked = set(run.rows["record_id"])
        absent = [record_id for record_id in records["record_id"] if record_id not in asked]
        if absent and not intersection:
            raise UserError(
                f"{run.label} has missing ids: it lacks {len(absent):,} of the {records.height:,} records of "
                f"{benchmark.name} ({_some(absent)}). Ask them too, {_OR_INTERSECT}."
            )
        missing.update(absent)
        failed.update(asked.difference(run.rows.drop_nulls("prediction")["record_id"]))
    failed = failed.intersection(records["record_id"]) - missing
    records = records.filter(~pl.col("record_id").is_in(sorted(missing | failed)))
    if records.is_empty():
        error = next((text for run in runs for text in run.rows["error"].drop_nulls()), None)
        cause = f" (the column `error` says {error[:60]!r})" if error else ""
        raise UserError(
            f"No record of {benchmark.name} has an answer in every file: {len(missing):,} are missing from one, and "
            f"the requests for {len(failed):,} failed{cause}. Ask them again, or check that this is the right release."
        )
    left_out = {"missing from a file": len(missing), "every request failed": len(failed)}
    return Matched(records, runs, {reason: count for reason, count in left_out.items() if count})


def in_part(benchmark: BenchmarkTables, part: str | None) -> pl.DataFrame:
    records = benchmark.records.filter("in_balanced_set")
    if part is None:
        return records
    if part not in PARTS:
        raise UserError(f"There is no part '{part}'. {suggestion(part, PARTS)}")
    if "part" not in records.columns or part not in records["part"]:
        raise UserError(
            f"{benchmark.name} has no records in a {part} part. The published set has no parts, and in a release of "
            "version 0.1.0 every record is in test. Build it again, or leave out --part."
        )
    return records.filter(part=part)


def _wordings(benchmark: BenchmarkTables) -> pl.DataFrame:
    """Every known id, and how many wordings it has."""
    has_variants = "question_variants" in benchmark.records.columns
    count = pl.col("question_variants").list.len() if has_variants else pl.lit(1)
    known = [benchmark.records.select("record_id", wordings=count.cast(pl.Int64).fill_null(1).clip(1))]
    if benchmark.source_qa is not None:
        paraphrased = pl.col("paraphrased_question").is_not_null().cast(pl.Int64)
        known.append(benchmark.source_qa.select(record_id=SOURCE_ID, wordings=paraphrased + 1))
    return pl.concat(known)


def _checked(run: RunRows, wordings: pl.DataFrame, benchmark: str, intersection: bool, notes: list[str]) -> RunRows:
    rows = _respelled(run.rows, wordings["record_id"]).join(wordings, "record_id", "left", maintain_order="left")
    if not (unknown := rows.filter(pl.col("wordings").is_null())).is_empty():
        ids = unknown["record_id"].unique(maintain_order=True)
        if not intersection or unknown.height == rows.height:
            raise UserError(
                f"{run.label}, data row {unknown['row'][0]}: unknown id. {benchmark} has no record for {len(ids):,} of "
                f"its ids ({_some(ids)}). {_cause(run, ids)}{f', {_OR_INTERSECT}' * (unknown.height < rows.height)}."
            )
        notes.append(f"{run.label}: {len(ids):,} unknown ids are left out ({_some(ids)}).")
        rows = rows.drop_nulls("wordings")
    for row in rows.filter(pl.col("variant") >= pl.col("wordings")).head(1).iter_rows(named=True):
        raise UserError(
            f"{run.label}, data row {row['row']}: '{row['record_id']}' has no variant {row['variant']}. "
            f"Count its wordings from 0 to {row['wordings'] - 1}."
        )
    # A request that failed may have been made again.
    answered = pl.col("prediction").is_not_null()
    rows = rows.filter(answered | (~answered.any() & (pl.col("row") == pl.col("row").min())).over(_KEY))
    is_first = pl.struct(_KEY).is_first_distinct()
    if not (again := rows.filter(~is_first)).is_empty():
        if not intersection:
            raise UserError(
                f"{run.label}, data row {again['row'][0]}: the id '{again['record_id'][0]}' is repeated "
                f"({again.height:,} repeats in all). Number its rows in a column `variant` or `sample`, remove the "
                "repeats, or pass --intersection to keep the first of each."
            )
        notes.append(f"{run.label}: {again.height:,} repeated rows are left out, and the first of each is scored.")
    return replace(run, rows=rows.filter(is_first).drop("wordings"))


def _respelled(rows: pl.DataFrame, known: pl.Series) -> pl.DataFrame:
    """A spreadsheet drops the leading zeros of an id that is all digits, or changes its case."""
    given = pl.col("record_id")
    spellings = (given, given.str.to_lowercase(), given.str.strip_prefix("'"), given.str.zfill(_ID_DIGITS))
    found = (pl.when(spelling.is_in(known.implode())).then(spelling) for spelling in spellings)
    return rows.with_columns(record_id=pl.coalesce(*found, given))


def _cause(run: RunRows, unknown: pl.Series) -> str:
    if unknown.str.contains(r"(?i)^(\d[.,]?\d*e[+-]\d+|\d+\.0|\d{15}0+|inf)$").all():
        return "A program has read them as numbers. Save the file again with record_id as text"
    if run.record and run.record.build_id:
        return f"The model was asked build {run.record.build_id}. Score it against that release and benchmark"
    return "Score it against the release and benchmark that the model was asked"


def _some(ids: Iterable[str]) -> str:
    first = [repr(record_id[:40]) for record_id, _ in zip(ids, range(4), strict=False)]
    return ", ".join(first[:3] + ["..."] * (len(first) > 3))
