"""Checks on what the tables of a release must say of each other, whatever their hashes are."""

from contextlib import suppress

import polars as pl

from raquel2_assets.checks.check import Outcome, none_of
from raquel2_assets.english.dates import date_readings, read_year, year_number
from raquel2_assets.english.numbers import read_matched_number, read_number
from raquel2_assets.hashing import content_id
from raquel2_assets.queries.parts import PARTS
from raquel2_assets.queries.slices import fact_stated_in, record_stated_in
from raquel2_assets.release.figures import compute_figures
from raquel2_assets.release.layout import FORMAT_VERSION
from raquel2_assets.release.manifest import BenchmarkEntry
from raquel2_assets.release.reader import ReleasedBenchmark
from raquel2_assets.wording.answers import SURFACE_STYLES


def source_rows(qa: pl.DataFrame) -> Outcome:
    wrong = qa.filter(pl.col("qa_index").is_duplicated() | ~pl.col("split").is_in(["forget", "retain"]))
    return none_of([f"row {at}" for at in wrong["qa_index"]], qa.height, "rows are repeated or in no split")


def fact_ids(facts: pl.DataFrame) -> Outcome:
    rows = facts.select("fact_id", "subject", "relation", "value", "number").iter_rows()
    faults = [row[0] for row in rows if not _is_fact(*row)]
    faults += facts.filter(pl.col("fact_id").is_duplicated())["fact_id"].to_list()
    return none_of(faults, facts.height, "facts are repeated, or have an id or number that their content does not give")


def _is_fact(fact_id: str, subject: str, relation: str, value: str, number: float | None) -> bool:
    if number is None:
        return fact_id == content_id(subject, relation, value)
    # A number is shown as its rows write it, and its id is made of its digits.
    for plain in (value, read_matched_number(value)):
        if plain and fact_id == content_id(subject, relation, plain):
            with suppress(ValueError):
                return number == (
                    year_number(plain) if plain.endswith(" BC") else float(plain[0] + plain[1:].replace("-", ""))
                )
    return False


def evidence(facts: pl.DataFrame, qa: pl.DataFrame) -> Outcome:
    """Each place that a fact cites is there, and one of those of a date or a number reads as it."""
    cited = pl.col("evidence").list.eval(pl.element().struct.field("qa_index"))
    faults = set(facts.filter(cited.ne_missing(pl.col("qa_indices")))["fact_id"])
    faults.update(facts.filter(fact_stated_in() != pl.col("stated_in"))["fact_id"])
    places = facts.select("fact_id", "value", "number", "evidence").explode("evidence").unnest("evidence")
    rows = qa.select("qa_index", "question", "answer").unique("qa_index")
    text = pl.coalesce(pl.when(field=name).then(name) for name in ("question", "answer"))
    start, end = pl.col("start"), pl.col("end")
    places = places.join(rows, on="qa_index", how="left").with_columns(
        is_there=((start >= 0) & (start < end) & (end <= text.str.len_chars())).fill_null(False),
        written=text.str.slice(start, (end - start).clip(0)),
    )
    faults.update(places.filter(~pl.col("is_there"))["fact_id"])
    typed = places.filter("is_there", pl.col("number").is_not_null()).select("fact_id", "value", "written")
    stated = {fact_id for fact_id, value, written in typed.iter_rows() if _reads_as(written, value)}
    faults.update(set(typed["fact_id"]) - stated)
    return none_of(sorted(faults), facts.height, "facts cite a place that is not there, or that says otherwise")


def _reads_as(written: str, value: str) -> bool:
    if written == value or value == read_year(written) or value in date_readings(written):
        return True
    return (read_matched_number(value) or value) in (read_matched_number(written), read_number(written))


def derived_columns(records: pl.DataFrame, facts: pl.DataFrame, entry: BenchmarkEntry) -> Outcome:
    causal = records.select(fact_id="causal_fact_ids").with_row_index().explode("fact_id")
    known = facts.select("fact_id", "subject").unique("fact_id")
    subjects = (
        causal.join(known, on="fact_id", how="left", maintain_order="left")
        .group_by("index", maintain_order=True)
        .agg(pl.col("subject").unique(maintain_order=True))
    )
    expected = {
        "subjects": pl.lit(subjects["subject"]),
        "part": pl.when(pl.col("part").is_in(PARTS)).then("part"),
        "stated_in": record_stated_in(facts),
        "result_row_count": pl.col("aligned_row_count"),
        "answer_is_concise": pl.col("answer") != "",
        "answer_surface_style": pl.col("answer_type").replace_strict(SURFACE_STYLES, default=None),
        "build_id": pl.lit(entry.build_id),
        "artifact_version": pl.lit(str(FORMAT_VERSION)),
    }
    first_wrong = pl.coalesce(
        pl.when(value.ne_missing(pl.col(name))).then(pl.lit(name)) for name, value in expected.items()
    )
    faults = records.select(fault=pl.format("{}: {}", "record_id", first_wrong))["fault"].drop_nulls().to_list()
    return none_of(faults, records.height, "records have a column that the others do not give")


def splits(benchmark: ReleasedBenchmark) -> Outcome:
    faults, total = [], 0
    for file in benchmark.table_files():
        table = benchmark.table(file)
        if (rows := table.select(pl.len()).collect().item()) != file.rows:
            faults.append(f"{file.path} has {rows:,} rows, not {file.rows:,}")
        if file.config == benchmark.name:
            name, _, dropped = file.split.partition("_")
            marks = {"classification": name, "in_balanced_set": not dropped}
            marks |= dict.fromkeys(("forget_dependent", "denotation_differs"), name == "affected")
            faults += table.remove(**marks).select("record_id").collect()["record_id"].to_list()
            total += rows
    return none_of(faults, total, "records are in the wrong split, or missing")


def figures(qa: pl.DataFrame, facts: pl.DataFrame, records: pl.DataFrame, entry: BenchmarkEntry) -> Outcome:
    stored = entry.figures
    found = dict(compute_figures(qa, facts, records, stored.skipped_families, entry.definition, stored.corrected))
    if not stored.proposers:
        del found["proposers"]
    # Its reasons are prose, which another version may word otherwise.
    del found["skipped_families"]
    faults = [name for name, value in found.items() if value != getattr(entry.figures, name)]
    return none_of(faults, len(found), "figures of the manifest are not those of the tables")
