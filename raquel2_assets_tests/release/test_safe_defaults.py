"""Nothing is lost or shown to others unless the user asks for it."""

import os
import shutil

import pytest

from raquel2_assets import api
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.targets import resolve_targets
from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import SIDES, read_database, storage_version, write_database
from raquel2_assets.files import write_text
from raquel2_assets.release.privacy import private_build
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets.release.replacement import check_replacement
from raquel2_assets_tests.commands import build, raquel2
from raquel2_assets_tests.release.stored import contents, write_copy
from raquel2_assets_tests.worlds import write_town

DUCKDB_1_0 = 64


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def readable(folder):
    return {path.name for path in folder.rglob("*") if path.is_file() and path.stat().st_mode & 0o077}


def test_a_release_gets_databases_that_duckdb_1_0_opens(format_1, first_town, town_data, tmp_path):
    assert storage_version(open_benchmark(town_data / "release").database("null")) == DUCKDB_1_0
    old, new = (shutil.copytree(format_1 / "release", tmp_path / name) for name in ("old", "new"))
    for database in map(open_benchmark(new).database, SIDES):
        assert storage_version(database) != DUCKDB_1_0
        write_database(read_database(database), database)
    assert write_copy(new, old).backups == {}
    assert {storage_version(open_benchmark(old).database(side)) for side in SIDES} == {DUCKDB_1_0}


@pytest.mark.parametrize("command", ["score", "diff"])
def test_json_replaces_only_its_own_earlier_output(first_town, tmp_path, command):
    records = open_benchmark(first_town).records().filter("in_balanced_set").select("record_id", prediction="answer")
    for name in ("ga.jsonl", "npo.jsonl"):
        records.collect().write_ndjson(tmp_path / name)
    (tmp_path / "ga.jsonl").chmod(0o600)
    arguments = [command, first_town, tmp_path / "ga.jsonl" if command == "score" else first_town, "--json"]
    assert [raquel2(*arguments, tmp_path / "own.json").status for _ in range(2)] == [0, 0]
    assert ("own.json" in readable(tmp_path)) == (command == "diff")
    (tmp_path / "other.json").write_text('{"format": 1}')
    before = contents(tmp_path)
    for name in ("npo.jsonl", "other.json"):
        run = raquel2(*arguments, tmp_path / name)
        assert (run.status, contents(tmp_path)) == (2, before)
        assert f"{name} exists" in run.err


def test_another_corpus_does_not_take_a_benchmarks_name(town_data, tmp_path):
    data = shutil.copytree(town_data.parent, tmp_path / "moved") / "data"
    own, other = data.parent / "town.jsonl", tmp_path / "town.jsonl"

    def check(path, data_folder=data, **overrides):
        (target,) = resolve_targets([str(path)], None, Overrides(**overrides), data_folder)
        return check_replacement(target, data_folder, data / "release")

    other.write_text(own.read_text().replace("What of", "And"))
    before = contents(data)
    run = raquel2("build", other, "--data", data)
    assert (run.status, contents(data)) == (2, before)
    assert f"of another corpus ({own})" in run.err
    with pytest.raises(UserError, match="another corpus"):
        check(other, tmp_path / "new-data")
    assert check(own, tmp_path / "new-data") == []
    own.write_text(other.read_text())
    assert check(own) == []
    (note,) = check(own, forget="answer=Lyon")
    assert "had the marked forget set; it now has the forget set answer=Lyon" in note


def test_nothing_is_more_readable_than_the_corpus(town_data, tmp_path):
    data = shutil.copytree(town_data.parent, tmp_path / "project") / "data"
    write_text("", data / "model-cache" / "replies")
    arguments = write_town(data.parent)
    (data.parent / "town.jsonl").chmod(0o600)
    build(data, *arguments, "--seed", 1, history=True)
    assert readable(data) == set()
    assert os.umask(0o022) == 0o022


def test_nothing_is_more_readable_than_the_file_that_it_replaces(town_release, second_town):
    write_text("", town_release / "notes.txt")
    for path in town_release.rglob("*.*"):
        path.chmod(0o600)
    write_copy(second_town, town_release)
    write_text("again", town_release / "notes.txt")
    assert readable(town_release) == set()


def test_in_a_folder_only_the_files_that_are_read_decide(tmp_path):
    for name in ("forget.csv", "retain.csv", "secret.key"):
        write_text("", tmp_path / "corpus" / name)
    (target,) = resolve_targets([str(tmp_path / "corpus")], None, Overrides(), tmp_path)
    for private in ("secret.key", "forget.csv"):
        (tmp_path / "corpus" / private).chmod(0o600)
        with private_build(target.definition, tmp_path, tmp_path / "release"):
            write_text("", tmp_path / "out" / f"beside {private}")
    assert readable(tmp_path / "out") == {"beside secret.key"}


def test_a_report_from_python_is_as_private_as_the_release(town_release, tmp_path):
    (town_release / "manifest.json").chmod(0o600)
    benchmark = api.load(town_release)
    page = api.report(api.score(benchmark, dict(benchmark.records["record_id", "answer"].rows())), tmp_path / "report")
    assert page.is_file()
    assert readable(page.parent) == set()
