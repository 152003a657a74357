"""A release is whole at every moment of a build, and whatever stops the build."""

import errno
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, groupby
from pathlib import Path

import datasets
import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.release.commit import LOCK, WORK, commit, locked, staging
from raquel2_assets.release.manifest import read_manifest
from raquel2_assets.release.reader import open_release
from raquel2_assets.release.verify import folder as folder_checks
from raquel2_assets.release.verify import verify_release
from raquel2_assets_tests.release.stored import contents, write_copy

NEED_SPACE = ("open", "os.mkdir", "os.link", "os.symlink")
CHANGES = (*NEED_SPACE, "os.rename", "os.remove", "os.rmdir")
OLD = {"README.md": b"old card", "data/a/gone": b"gone", "databases/a/fixed": b"old rows", "notes": b"mine"}
NEW = {"README.md": b"new card", "data/b/come": b"come", "databases/a/fixed": b"new rows", "notes": b"mine"}

watching = threading.local()


def _audit(event, arguments):
    if event in CHANGES and (call := getattr(watching, "call", None)):
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        watching.call = None
        try:
            call(event)
        finally:
            watching.call = call


sys.addaudithook(_audit)


@contextmanager
def before_each_file_operation(call):
    watching.call = call
    try:
        yield
    finally:
        watching.call = None


def remains(folder, copies, action):
    """A copy of all that SIGKILL would leave, before each file operation of the action."""
    found, last = [], None

    def copy(event):
        nonlocal last
        if last != (last := (contents(folder), folder.exists())) and folder.exists():
            found.append(shutil.copytree(folder, copies / str(len(found)), symlinks=True))

    with before_each_file_operation(copy):
        action()
    return found


def visible(folder):
    """What any reader finds, which follows links and knows nothing of ours."""
    paths = [path for path in contents(folder) if not path.startswith((WORK, LOCK))]
    return {path: (folder / path).read_bytes() for path in paths if (folder / path).is_file()}


def settled(folder):
    with locked(folder):
        pass
    return contents(folder)


def fill(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def change(folder):
    with staging(folder) as staged:
        fill(staged, {path: content for path, content in NEW.items() if path != "notes"})
        commit(folder, removed=["data/a/gone"])


def refuse(monkeypatch, function):
    def refused(*arguments, **options):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, function, refused)


def files_of(found):
    return {path: content for path, content in found.items() if path != "data/a"}


@pytest.mark.parametrize("is_first", [False, True], ids=["rebuild", "first build"])
def test_a_kill_at_any_file_operation_leaves_the_old_release_or_the_new(
    first_town, second_town, tmp_path, is_first, without_limits
):
    release = tmp_path / "release"
    fill(release if is_first else shutil.copytree(first_town, release), {".git/HEAD": b"ref", "data/notes": b"mine"})
    old = contents(release)
    killed = remains(release, tmp_path / "killed", lambda: write_copy(second_town, release))
    new = contents(release)
    assert new == contents(second_town) | {".git/HEAD": b"ref", "data/notes": b"mine"}

    seen = [[old, new].index(visible(folder)) for folder in killed]
    assert [state for state, _ in groupby(seen)] == [0, 1]
    assert len(seen) > 40

    # Just before and after the change, every changed file is a link.
    turn = seen.index(1)
    for folder in killed[turn : turn + 1] if is_first else killed[turn - 1 : turn + 1]:
        assert (folder / "README.md").is_symlink() and (folder / "databases/town/null.duckdb").is_symlink()
        assert [finding for finding in verify_release(folder) if not finding.outcome.passed] == []
        facts = datasets.load_dataset(str(folder), "facts", split="town", cache_dir=str(tmp_path / "cache"))
        assert facts.num_rows == 27 + (folder == killed[turn])

    # The next build begins from one of two folders, and from either ends as if nothing had happened.
    write_copy(second_town, killed[turn - 1])
    write_copy(second_town, killed[turn])
    assert contents(killed.pop(turn)) == contents(killed.pop(turn - 1)) == new
    assert all(settled(folder) in (old, new) for folder in killed)


@pytest.mark.parametrize("lacking", [None, "link"], ids=["hard links", "no hard links"])
def test_a_kill_while_clearing_up_after_a_kill_changes_nothing(tmp_path, monkeypatch, lacking):
    if lacking:
        refuse(monkeypatch, lacking)
    folder = fill(tmp_path / "folder", OLD)
    for killed in remains(folder, tmp_path / "once", lambda: change(folder)):
        shown = visible(killed)
        assert shown in (OLD, NEW)
        if sum(path.is_symlink() for path in map(killed.joinpath, OLD | NEW)) == 4 and not lacking:
            for twice in remains(killed, tmp_path / "twice" / killed.name, lambda: settled(killed)):  # noqa: B023
                assert visible(twice) == files_of(settled(twice)) == shown
        assert files_of(settled(killed)) == shown


def test_with_no_links_at_all_the_next_build_completes_the_change(tmp_path, monkeypatch):
    folder = fill(tmp_path / "folder", OLD)
    refuse(monkeypatch, "link")
    refuse(monkeypatch, "symlink")
    killed = remains(folder, tmp_path / "killed", lambda: change(folder))
    mixed = [folder for folder in killed if visible(folder) not in (OLD, NEW)]
    assert mixed
    for folder in mixed:
        assert "cut short" in folder_checks.manifest_hash(folder, None).figures
        # `datasets` needs only the card and the tables that it names.
        assert ("data/b/come" if visible(folder)["README.md"] == b"new card" else "data/a/gone") in visible(folder)
    assert all(files_of(settled(folder)) in ([NEW] if folder in mixed else [OLD, NEW]) for folder in killed)


def test_a_disk_that_fills_at_any_file_operation_leaves_the_folder_as_it_was(tmp_path):
    for room in count():
        folder, used = fill(tmp_path / str(room), OLD), count()

        def use_space(event, used=used, room=room):
            if event in NEED_SPACE and next(used) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        try:
            with before_each_file_operation(use_space):
                change(folder)
            break
        except OSError as error:
            assert error.errno == errno.ENOSPC
        assert contents(folder) == OLD
    assert room > 15
    assert files_of(contents(folder)) == NEW


def test_the_folder_itself_stays_so_a_shell_may_stand_in_it_or_a_link_lead_to_it(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(fill(tmp_path / "folder", OLD))
    change(tmp_path / "link")
    assert files_of(contents(tmp_path / "folder")) == NEW
    monkeypatch.chdir(fill(tmp_path / "here", OLD))
    change(Path())
    assert files_of(contents(Path())) == NEW
    assert sorted(path.name for path in tmp_path.iterdir()) == ["folder", "here", "link"]


def test_a_work_folder_that_is_a_link_is_not_followed(tmp_path):
    mine = fill(tmp_path / "mine", {"new/notes": b"mine", "by-renaming": b""})
    (fill(tmp_path / "folder", OLD) / WORK).symlink_to(mine)
    with pytest.raises(UserError, match="not made by a build"):
        change(tmp_path / "folder")
    assert contents(mine) == {"new/notes": b"mine", "by-renaming": b""}


def test_builds_at_once_take_turns(first_town, second_town, tmp_path):
    release = tmp_path / "release"
    (tmp_path / "other-mount").symlink_to(tmp_path)
    builds = [
        (first_town, release, "town"),
        (second_town, tmp_path / "other-mount" / "release", "town"),
        (first_town, release, "other"),
        (second_town, release, "third"),
    ]
    with ThreadPoolExecutor(len(builds)) as pool:
        list(pool.map(write_copy, *zip(*builds, strict=True)))
    benchmarks = open_release(release)
    assert list(benchmarks) == ["other", "third", "town"]
    assert all(folder_checks.file_hashes.run(benchmark).passed for benchmark in benchmarks.values())
    assert folder_checks.card(release, read_manifest(release)).passed
    listed = {path for benchmark in benchmarks.values() for path in benchmark.entry.paths}
    assert set(contents(release)) == {"README.md", "manifest.json", *listed}


def test_the_lock_holds_although_each_holder_removes_its_file(tmp_path):
    def add_one(_):
        with locked(tmp_path):
            before = (tmp_path / "count").read_text()
            threading.Event().wait(0.002)
            (tmp_path / "count").write_text(str(int(before) + 1))

    (tmp_path / "count").write_text("0")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add_one, range(60)))
    assert contents(tmp_path) == {"count": b"60"}
