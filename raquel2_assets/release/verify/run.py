"""The checks of `verify`, in their order."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from raquel2_assets.checks import facts as fact_checks
from raquel2_assets.checks import labels as label_checks
from raquel2_assets.checks import records as record_checks
from raquel2_assets.checks.check import Outcome
from raquel2_assets.errors import UserError, user_message
from raquel2_assets.facts.databases import SIDES, read_database
from raquel2_assets.release.manifest import MANIFEST, read_manifest
from raquel2_assets.release.reader import ReleasedBenchmark, open_release
from raquel2_assets.release.resource_limits import Stopped, run_with_limits
from raquel2_assets.release.verify import folder, tables, wording

WHOLE_RELEASE = "release"

_ATTEMPTS = 3
_LONGEST_FINDING = 1000


class Finding(NamedTuple):
    benchmark: str
    """WHOLE_RELEASE for a check on the files that the benchmarks share."""
    check: str
    outcome: Outcome


def verify_release(release: Path) -> list[Finding]:
    """Damage gives failed findings. Only a manifest that cannot be read raises."""
    for _ in range(_ATTEMPTS):
        size = sum(benchmark.size() for benchmark in open_release(release).values())
        before, findings = _stamp(release), []
        try:
            for finding in run_with_limits(_findings, release, size=size):
                findings.append(finding)
        except Stopped as stop:
            findings.append(Finding(WHOLE_RELEASE, "limits", Outcome(False, str(stop))))
        # A build that replaced files under us would look like damage.
        if all(finding.outcome.passed for finding in findings) or _stamp(release) == before:
            return findings
    raise UserError(f"{release} keeps changing. Verify it when the builds into it have ended.")


def _stamp(release: Path) -> tuple[int, ...]:
    return release.stat().st_mtime_ns, (release / MANIFEST).stat().st_ino


def _findings(release: Path) -> Iterator[Finding]:
    manifest = read_manifest(release)
    for check in (folder.manifest_hash, folder.card, folder.stray_files):
        yield _finding(WHOLE_RELEASE, check.__name__, partial(check, release, manifest))
    for name, entry in manifest.benchmarks.items():
        benchmark = ReleasedBenchmark(release, name, entry)
        yield _finding(name, folder.file_hashes.name, partial(folder.file_hashes.run, benchmark))
        try:
            yield from _content_findings(benchmark)
        except (UserError, OSError) as error:
            yield Finding(name, "readable", _failure(error))


def _content_findings(benchmark: ReleasedBenchmark) -> Iterator[Finding]:
    qa, facts, records = benchmark.source_qa().collect(), benchmark.facts().collect(), benchmark.records().collect()
    aligned, null = (benchmark.database(side) for side in SIDES)
    for database in (aligned, null):
        read_database(database, foreign=True)
    kept = records.filter("in_balanced_set")
    checks: dict[str, Callable[[], Outcome]] = {
        "source_rows": partial(tables.source_rows, qa),
        "fact_ids": partial(tables.fact_ids, facts),
        "evidence": partial(tables.evidence, facts, qa),
        "grounding": partial(fact_checks.grounding.run, facts, qa),
        "fact_splits": partial(fact_checks.fact_splits.run, facts, qa),
        "aligned_db": partial(fact_checks.database_rows.run, aligned, "aligned", facts),
        "null_db": partial(fact_checks.database_rows.run, null, "null", facts),
        "answers": partial(wording.answers, records, benchmark.entry.definition),
        "questions": partial(wording.questions, records),
        "derived_columns": partial(tables.derived_columns, records, facts, benchmark.entry),
        "splits": partial(tables.splits, benchmark),
        "one_answer": partial(record_checks.one_answer.run, records),
        "both_classes": partial(record_checks.both_classes.run, kept),
        "exact_balance": partial(record_checks.exact_balance.run, kept),
        "figures": partial(tables.figures, qa, facts, records, benchmark.entry),
        "labels": partial(label_checks.labels.run, records, aligned, null, most=None),
        "causal_facts": partial(label_checks.causal_facts.run, records, facts, aligned),
    }
    for name, check in checks.items():
        yield _finding(benchmark.name, name, check)


def _finding(benchmark: str, name: str, check: Callable[[], Outcome]) -> Finding:
    try:
        outcome = check()
    # The checks assume well-formed tables, so a damaged one can raise anything.
    except (Exception, pl.exceptions.PanicException) as error:
        outcome = _failure(error)
    return Finding(benchmark, name, Outcome(bool(outcome.passed), outcome.figures[:_LONGEST_FINDING]))


def _failure(error: BaseException) -> Outcome:
    problem = user_message(error) if isinstance(error, OSError) else str(error).partition("\n")[0]
    is_clear = isinstance(error, UserError | OSError)
    return Outcome(False, problem if is_clear else f"it could not be run on these tables: {problem}")
