"""Atomic updates of several files in a folder, under a lock.

1. Write the new files to WORK/new, and keep those that they replace in WORK/old.
2. Replace each path that changes with a symlink through WORK/current, which points to `old`.
3. Point `current` to `new`, with one rename. This is the commit.
4. Replace each symlink with the file that it points to.

If the writer dies, any reader still sees all of the old files or all of the new, and the next writer does step 4.
The folder itself never moves, so it may be a mount point, the working directory or on NFS.
"""

import errno
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from raquel2_assets import progress
from raquel2_assets.errors import UserError
from raquel2_assets.files import closed_bits, flush, restrict
from raquel2_assets.release.paths import inside

WORK = ".raquel2-partial"
LOCK = ".raquel2-lock"

_OLD, _NEW, _CURRENT = "old", "new", "current"
_BY_RENAMING = "by-renaming"
"""On a file system without symlinks, this file marks the commit, and `old` holds the files to remove."""
_NO_LINKS = (errno.EPERM, errno.EACCES, errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """A reentrant lock on the folder. Taking it also cleans up after a killed build."""
    folder.mkdir(parents=True, exist_ok=True)
    # The lock file is in the folder, since two machines may share nothing else.
    path = folder.resolve() / LOCK
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.announce(f"Waiting for another build into {folder}")
        lock.acquire()
    is_outermost = lock.lock_counter == 1
    try:
        if is_outermost:
            _settle(folder)
        yield
    finally:
        if is_outermost:
            # A process that is waiting on this file notices that it was deleted, and creates a new one.
            with suppress(OSError):
                path.unlink()
        lock.release()


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Where to write the new files, under the paths that they are to have. Nothing changes without `commit`."""
    with locked(folder):
        try:
            for side in (_OLD, _NEW):
                (folder / WORK / side).mkdir(parents=True)
            yield folder / WORK / _NEW
        finally:
            _settle(folder)


def commit(folder: Path, removed: Collection[str]) -> None:
    """Put the staged files in place and take `removed` away. Call it inside `staging`."""
    work = folder / WORK
    changed = [*_files_in(work / _NEW), *removed]
    for path in changed:
        restrict(work / _NEW / path, closed_bits([inside(folder, path)]))
        inside(folder, path).parent.mkdir(parents=True, exist_ok=True)
    try:
        (work / _CURRENT).symlink_to(_OLD)
    except OSError as error:
        if error.errno not in _NO_LINKS:
            raise
        for path in removed:
            duplicate(folder / path, work / _OLD / path)
        _flush_all(work)
        (work / _BY_RENAMING).touch()
        return
    for path in changed:
        if (folder / path).exists():
            duplicate(folder / path, work / _OLD / path)
    _flush_all(work)
    for path in changed:
        _point(folder / path, _link_target(folder, path), work)
    _flush_parents(folder, changed)
    _point(work / _CURRENT, _NEW, work)
    flush(work)


def duplicate(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        copy.hardlink_to(file)
    except OSError:
        # Some file systems have no hard links, and Linux refuses one to another user's file.
        shutil.copy(file, copy)


def remove_empty_parents(folder: Path, paths: Collection[str]) -> None:
    for parent in sorted({parent for path in paths for parent in Path(path).parents[:-1]}, reverse=True):
        with suppress(OSError, UserError):
            inside(folder, str(parent)).rmdir()


def is_half_renamed(folder: Path) -> bool:
    return (folder / WORK / _BY_RENAMING).exists()


def _point(link: Path, target: str, work: Path) -> None:
    (work / "link").symlink_to(target)
    (work / "link").replace(link)


def _link_target(folder: Path, path: str) -> str:
    return os.path.relpath(folder.resolve() / WORK / _CURRENT / path, (folder / path).parent.resolve())


def _settle(folder: Path) -> None:
    """Finishes or rolls back an update, leaving plain files. It needs no free space, and is safe to interrupt."""
    work = folder / WORK
    if not os.path.lexists(work):
        return
    if any(path.is_symlink() for path in (work, work / _OLD, work / _NEW)) or not work.is_dir():
        raise UserError(f"{work} was not made by a build, which needs that name. Move it away.")
    new, old = _files_in(work / _NEW), _files_in(work / _OLD)
    if is_half_renamed(folder):
        for path in new:
            (work / _NEW / path).replace(inside(folder, path))
        for path in old:
            inside(folder, path).unlink(missing_ok=True)
    elif (work / _CURRENT).is_symlink():
        side = work / (_NEW if (work / _CURRENT).readlink().name == _NEW else _OLD)
        for path in dict.fromkeys(new + old):
            if (link := folder / path).is_symlink() and str(link.readlink()) == _link_target(folder, path):
                if inside(folder, path).exists():
                    (side / path).replace(link)
                else:
                    link.unlink()
    _flush_parents(folder, new + old)
    # A failed first build leaves empty folders.
    remove_empty_parents(folder, new)
    shutil.rmtree(work)


def _files_in(folder: Path) -> list[str]:
    """The deepest first, so that data is in place before the files at the top that name it, and README.md last."""
    paths = [Path(parent, name).relative_to(folder) for parent, _, names in os.walk(folder) for name in names]
    return [path.as_posix() for path in sorted(paths, key=lambda path: (len(path.parts), path), reverse=True)]


def _flush_all(work: Path) -> None:
    for parent, _, names in os.walk(work):
        for path in (*(Path(parent, name) for name in names), Path(parent)):
            flush(path)


def _flush_parents(folder: Path, paths: list[str]) -> None:
    for parent in sorted({(folder / path).parent for path in paths}):
        if parent.is_dir():
            flush(parent)
