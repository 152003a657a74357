"""A release is data. Every file here, and all that a query is pointed at, is made by the test."""

import json
import os
import shutil
import signal

import duckdb
import polars as pl
import pytest

from raquel2_assets import progress
from raquel2_assets.errors import UserError
from raquel2_assets.release import resource_limits, table_files
from raquel2_assets.release.paths import MOST_DATA_BYTES, MOST_TEXT_BYTES
from raquel2_assets.release.reader import open_benchmark, open_release
from raquel2_assets.release.resource_limits import Stopped, run_with_limits
from raquel2_assets.release.verify import run, verify_release
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.release.stored import edit_manifest, forge, table_of

ALIGNED = "databases/town/aligned.duckdb"
PATHS = ["manifest.json", "README.md", ALIGNED, "a table"]


def located(release, path):
    return table_of(release, "affected") if path == "a table" else release / path


def verdict(release):
    verified = raquel2("verify", release)
    assert verified.status in (1, 2)
    return verified.out + verified.err


@pytest.fixture
def files_only(monkeypatch, without_limits):
    """Leaves out the slow checks, on the tables' content."""
    monkeypatch.setattr(run, "_content_findings", lambda benchmark: ())


@pytest.mark.parametrize("path", PATHS)
def test_no_link_is_followed_out_and_no_pipe_or_huge_file_is_read(town_release, tmp_path, path, files_only):
    file = located(town_release, path)
    file.rename(tmp_path / "outside")
    file.symlink_to(tmp_path / "outside")
    assert "leads out of the release" in verdict(town_release)
    file.unlink()
    os.mkfifo(file)
    assert "is not a plain file" in verdict(town_release)
    file.unlink()
    with file.open("wb") as sparse:
        sparse.truncate((MOST_TEXT_BYTES if file.parent == town_release else MOST_DATA_BYTES) + 1)
    assert "and at most" in verdict(town_release)
    file.unlink()
    file.symlink_to(file.name)
    assert file.name in verdict(town_release)


def test_the_hubs_cache_is_refused_with_what_to_do(town_release, tmp_path):
    snapshot = tmp_path / "datasets--someone--town" / "snapshots" / "0123abcd"
    shutil.copytree(town_release, snapshot, copy_function=os.symlink)
    assert "--local-dir" in verdict(snapshot)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"path": "../outside.parquet"}, "leads out of the release"),
        ({"path": "a\0b"}, "path: String should match"),
        ({"path": "x" * 1000}, "File name too long"),
        ({"split": "../../x"}, "split: String should match"),
        ({"split": "unaffected"}, "unknown or repeated split"),
        ({"rows": "many"}, "rows: Input should be a valid integer"),
    ],
)
def test_a_manifest_cannot_name_what_it_likes(town_release, change, problem):
    edit_manifest(town_release, lambda entry: entry["files"][0].update(change))
    with pytest.raises(UserError, match=problem):
        open_release(town_release)["town"].records()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "[" * 100_000,
        '{"generator": "raquel2", "format": 2}',
        '{"generator": "raquel2", "format": 1, "benchmarks": 3}',
        '{"generator": "raquel2", "format": 1, "note": "\\ud800"}',
    ],
    ids=lambda text: text[-20:],
)
def test_a_broken_manifest_gives_one_message(tmp_path, text):
    (tmp_path / "manifest.json").write_text(text)
    verified = raquel2("verify", tmp_path)
    assert (verified.status, verified.err.count("\n")) == (2, 1)
    assert "manifest.json" in verified.err


def test_a_benchmarks_name_is_no_path(town_release):
    manifest = json.loads((town_release / "manifest.json").read_bytes())
    manifest["benchmarks"]["../town"] = manifest["benchmarks"].pop("town")
    (town_release / "manifest.json").write_text(json.dumps(manifest))
    assert "should match pattern" in verdict(town_release)


@pytest.mark.parametrize(
    "sql",
    [
        "ALTER TABLE facts RENAME TO hidden; CREATE VIEW facts AS FROM hidden",
        "CREATE MACRO bool_or(x) AS true",
        "CREATE MACRO duckdb_functions() AS TABLE SELECT 'x' AS function_name, true AS internal",
        "CREATE INDEX by_subject ON facts (subject)",
        "CREATE SCHEMA other; CREATE TABLE other.facts (value VARCHAR)",
        "DROP TABLE facts; CREATE TABLE facts (fact_id VARCHAR, subject VARCHAR, relation VARCHAR, "
        "value VARCHAR AS (subject), number DOUBLE, qa_indices BIGINT[])",
    ],
)
def test_no_query_is_run_on_a_database_that_holds_more_than_rows(town_release, sql, without_limits):
    with duckdb.connect(town_release / ALIGNED) as connection:
        connection.execute(sql)
    with pytest.raises(UserError, match="build writes"):
        open_benchmark(town_release).run("SELECT 1")


def test_a_log_beside_a_database_or_another_kind_of_file_is_refused(town_release, without_limits):
    (town_release / f"{ALIGNED}.wal").touch()
    assert "holds changes to the database" in verdict(town_release)
    (town_release / f"{ALIGNED}.wal").unlink()
    (town_release / ALIGNED).write_bytes(b"SQLite format 3\0" + bytes(5000))
    assert "is not a DuckDB database" in verdict(town_release)


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.head(1).sample(50_000, with_replacement=True, seed=0),
        lambda rows: rows.with_columns(question=pl.lit("long " * 40_000)),
    ],
    ids=["many rows", "one long text in every row"],
)
def test_a_table_that_unpacks_to_too_much_is_refused(town_release, monkeypatch, change):
    monkeypatch.setattr(table_files, "FREE_BYTES", 10**6)
    forge(town_release, "affected", change)
    with pytest.raises(UserError, match="unpacks to more than"):
        open_benchmark(town_release).records()


def test_a_table_with_a_changed_byte_is_not_scored(town_release):
    table = table_of(town_release, "affected")
    table.write_bytes(table.read_bytes()[:50] + b"?" + table.read_bytes()[51:])
    with pytest.raises(UserError, match="has changed since it was built"):
        open_benchmark(town_release)


def test_a_query_that_takes_too_much_memory_is_stopped(town_release, monkeypatch):
    monkeypatch.setattr(resource_limits, "MEMORY_BYTES", 400 * 10**6)
    results = open_benchmark(town_release).run("SELECT length(reverse(repeat('x', 2000000000)))")
    assert all("GB of memory" in result for result in results.values())


def test_a_limit_that_stops_verify_is_a_finding(town_release, monkeypatch):
    monkeypatch.setattr(resource_limits, "SILENT_SECONDS", -1.0)
    finding = verify_release(town_release)[-1]
    assert (finding.check, finding.outcome.passed) == ("limits", False)


def test_work_that_crashes_or_hangs_is_stopped(monkeypatch):
    with pytest.raises(Stopped, match=r"crashed \(status -9\)"):
        list(run_with_limits(signal.raise_signal, signal.SIGKILL, size=0))
    with pytest.raises(Stopped, match="failed with ValueError"):
        list(run_with_limits(int, "x", size=0))
    monkeypatch.setattr(resource_limits, "SILENT_SECONDS", 0.5)
    with pytest.raises(Stopped, match="without progress"):
        list(run_with_limits(signal.pause, size=0))


def test_confined_work_reports_progress_and_imports_nothing_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "psutil.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend("")
    reports = []
    with progress.listening(lambda *report: reports.append(report)):
        assert list(run_with_limits(progress.track, "ab", "Letters", 2, size=0)) == ["a", "b"]
    assert reports == [("Letters", done, 2) for done in range(3)]
