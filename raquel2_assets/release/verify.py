"""Recomputing every label and hash of a release."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import duckdb
import polars as pl
import yaml

from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import SIDES, content_sha256, read_database
from raquel2_assets.hashing import file_sha256
from raquel2_assets.phrasing.styles import bare
from raquel2_assets.release.audits import facts as fact_audits
from raquel2_assets.release.audits import labels as label_audits
from raquel2_assets.release.audits import records as record_audits
from raquel2_assets.release.audits.check import Outcome, correctness, none_of
from raquel2_assets.release.card import CARD
from raquel2_assets.release.reader import ReleasedBenchmark, inside, open_release


class Finding(NamedTuple):
    benchmark: str
    check: str
    outcome: Outcome


def verify_release(release: Path) -> Iterator[Finding]:
    for name, benchmark in open_release(release).items():
        yield Finding(name, file_hashes.name, file_hashes.run(benchmark))
        try:
            yield from (Finding(name, *found) for found in _check_content(benchmark))
        except (UserError, pl.exceptions.PolarsError, duckdb.Error, OSError, ValueError, TypeError) as error:
            yield Finding(name, "readable", Outcome(False, str(error).partition("\n")[0]))


@correctness
def file_hashes(benchmark: ReleasedBenchmark) -> Outcome:
    """Every file has the hash that the manifest gives, and the card's header leads to those files."""
    release, entry, faults = benchmark.release, benchmark.entry, []
    listed = _header_files(release)
    for file in entry.files:
        path = inside(release, file.path)
        if not path.is_file() or file_sha256(path) != file.sha256:
            faults.append(file.path)
        elif listed.get((file.config, file.split)) != [file.path]:
            faults.append(f"{CARD} (its entry for {file.config}/{file.split})")
    for side in SIDES:
        try:
            same = content_sha256(read_database(benchmark.database(side))) == entry.databases[side].content_sha256
        except (UserError, duckdb.Error, KeyError):
            same = False
        if not same:
            faults.append(f"{side}.duckdb")
    return none_of(faults, len(entry.files) + len(SIDES), "files are missing or changed")


def _header_files(release: Path) -> dict[tuple[str, str], list[str]]:
    listed: dict[tuple[str, str], list[str]] = {}
    try:
        for config in yaml.safe_load(inside(release, CARD).read_text(encoding="utf-8").split("---\n")[1])["configs"]:
            for file in config["data_files"]:
                listed.setdefault((config["config_name"], file["split"]), []).append(file["path"])
    except (OSError, ValueError, LookupError, TypeError, yaml.YAMLError):
        return {}
    return listed


def _check_content(benchmark: ReleasedBenchmark) -> Iterator[tuple[str, Outcome]]:
    qa, facts, records = benchmark.source_qa().collect(), benchmark.facts().collect(), benchmark.records().collect()
    aligned, null = (benchmark.database(side) for side in SIDES)
    for check in (fact_audits.grounding, fact_audits.fact_splits):
        yield check.name, check.run(facts, qa)
    for side in SIDES:
        yield f"{side}_db", fact_audits.database_rows.run(benchmark.database(side), side, facts)
    yield "labels", label_audits.labels.run(records, aligned, null, most=None)
    yield "causal_facts", label_audits.causal_facts.run(records, facts, aligned)
    yield "answers", _answers(records)
    yield "splits", _splits(benchmark)
    yield "one_answer", record_audits.one_answer.run(records)
    yield "exact_balance", record_audits.exact_balance.run(records.filter("in_balanced_set"))


def _answers(records: pl.DataFrame) -> Outcome:
    def states(answer: str, cell: str, answer_type: str) -> bool:
        return answer == cell if answer_type in ("boolean", "count") else cell in answer or bare(cell, "date") in answer

    rows = records.select("record_id", "answer", "answer_values", "answer_type").iter_rows()
    faults = [
        record_id
        for record_id, answer, values, answer_type in rows
        if not all(states(answer, str(cell), answer_type) for row in json.loads(values) for cell in row)
    ]
    return none_of(faults, records.height, "answers do not state their result")


def _splits(benchmark: ReleasedBenchmark) -> Outcome:
    faults, files = [], [file for file in benchmark.entry.files if file.config == benchmark.name]
    for file in files:
        name, _, dropped = file.split.partition("_")
        marks = {"classification": name, "in_balanced_set": not dropped}
        marks |= dict.fromkeys(("forget_dependent", "denotation_differs"), name == "affected")
        table = pl.read_parquet(inside(benchmark.release, file.path), columns=["record_id", *marks], glob=False)
        faults += table.remove(**marks)["record_id"].to_list()
    return none_of(faults, sum(file.rows for file in files), "records are in the wrong split")
