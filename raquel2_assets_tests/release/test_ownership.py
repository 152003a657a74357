"""`--out` removes and overwrites only what a build wrote."""

import shutil

import duckdb
import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.manifest import read_manifest
from raquel2_assets_tests.release.stored import contents, edit_manifest, table_of, write_copy

ALIGNED = "databases/town/aligned.duckdb"


def without_backups(release):
    return {path: content for path, content in contents(release).items() if not path.endswith(".bak")}


@pytest.mark.parametrize("path", ["README.md", "manifest.json", ALIGNED, f"{ALIGNED}.wal", "a table"])
def test_a_users_file_at_one_of_our_paths_stops_the_build(first_town, tmp_path, path):
    path = table_of(first_town, "affected").relative_to(first_town).as_posix() if path == "a table" else path
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text("mine")
    with pytest.raises(UserError, match=path.rpartition("/")[2]):
        write_copy(first_town, tmp_path)
    assert contents(tmp_path) == {path: b"mine"}


@pytest.mark.parametrize("path", ["README.md", ALIGNED, "data"])
def test_a_users_link_is_neither_replaced_nor_written_through(town_release, second_town, tmp_path, path):
    (town_release / path).rename(tmp_path / "elsewhere")
    (town_release / path).symlink_to(tmp_path / "elsewhere")
    before = contents(tmp_path)
    with pytest.raises(UserError):
        write_copy(second_town, town_release)
    assert contents(tmp_path) == before


def test_a_users_file_that_the_manifest_lists_stays(town_release, second_town, tmp_path):
    mine = ["thesis.tex", "data/town/notes.parquet", "data/other/affected-0123456789ab.parquet", "../outside"]
    for path in mine:
        (town_release / path).parent.mkdir(exist_ok=True)
        (town_release / path).write_text("mine")
    sha256 = file_sha256(town_release / mine[0])
    edit_manifest(
        town_release,
        lambda entry: entry["files"].extend(entry["files"][0] | {"path": path, "sha256": sha256} for path in mine),
    )
    write_copy(second_town, town_release)
    assert {(town_release / path).read_text() for path in mine} == {"mine"}


def test_each_file_that_was_edited_is_kept_beside_the_new_one(town_release, second_town):
    tables = [table_of(town_release, split) for split in ("affected", "unaffected")]
    for path in (*tables, town_release / "README.md"):
        path.write_bytes(path.read_bytes() + b"mine")
    with duckdb.connect(town_release / ALIGNED) as connection:
        connection.execute("CREATE TABLE mine AS SELECT 1")
    edit_manifest(town_release, lambda entry: entry.update(note="mine"))
    before = contents(town_release)

    backups = write_copy(second_town, town_release).backups
    assert len(backups) == 5
    assert all((town_release / backup).read_bytes() == before[path] for path, backup in backups.items())
    assert without_backups(town_release) == contents(second_town)


def test_the_same_edit_twice_is_kept_once(town_release, first_town):
    for _ in range(2):
        (town_release / "README.md").write_text("mine")
        write_copy(first_town, town_release)
    assert [path.read_text() for path in town_release.glob("*.bak")] == ["mine"]


def test_a_release_of_the_first_version_is_rebuilt_without_backups(format_1, second_town, tmp_path):
    release = shutil.copytree(format_1 / "release", tmp_path / "release")
    assert write_copy(second_town, release).backups == {}
    assert without_backups(release) == contents(second_town)


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_a_lost_manifest_is_made_again_unless_that_would_drop_a_benchmark(town_release, second_town, damage):
    damage(town_release / "manifest.json")
    write_copy(second_town, town_release)
    assert without_backups(town_release) == contents(second_town)

    write_copy(second_town, town_release, "other")
    assert list(read_manifest(town_release).benchmarks) == ["other", "town"]
    damage(town_release / "manifest.json")
    with pytest.raises(UserError, match="Restore it"):
        write_copy(second_town, town_release)
