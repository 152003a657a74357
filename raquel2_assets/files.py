"""Decoding users' files, and writing ours: atomically, over nothing of theirs, and as privately as the source."""

import errno
import glob
import json
import math
import os
import socket
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from raquel2_assets.errors import UserError
from raquel2_assets.hashing import content_id

if TYPE_CHECKING:
    import polars as pl

_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# The second is what SQLite says when it cannot grow the index of its log.
_SQLITE_NO_SPACE = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
_ROWS_A_GROUP = 20_000
# On mostly English text, many code pages fit equally well. These are what Windows and Excel write for it.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decoded(raw: bytes, path: Path) -> tuple[str, str]:
    """A user's file as text, and its encoding."""
    from charset_normalizer import from_bytes

    matches = from_bytes(raw, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=math.inf)
    # The library ranks by how much like prose a text looks, but valid multi-byte UTF-8 is no accident.
    match = min(matches, key=lambda each: each.encoding != "utf_8" or raw.isascii(), default=None)
    if match is None:
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return str(match).removeprefix("\ufeff"), match.encoding


def require_replaceable(
    path: Path, is_ours: bool, remedy: str, problem: str = "exists, and was edited or not written for this purpose"
) -> None:
    """The guard of every output: a command replaces only a file that it wrote for the same purpose."""
    if os.path.lexists(path) and not is_ours:
        raise UserError(f"{path} {problem}. Move it away, or {remedy}.")


def require_own_json(path: Path, *keys: str) -> None:
    """For --json: a file that is there must be empty, or an earlier output, which has these keys."""
    is_ours = False
    if path.is_file():
        with path.open("rb") as file, suppress(ValueError, RecursionError):
            # Our JSON begins with its format, so a large file of another kind is not read.
            start = file.read(16)
            is_ours = not start or (b'"format"' in start and json.loads(start + file.read()).keys() >= set(keys))
    require_replaceable(path, is_ours, "give --json another name")


def closed_bits(paths: Iterable[Path]) -> int:
    """The permissions of group and others that a copy of these files must not have."""
    closed = 0
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            if not status.st_mode & stat.S_IROTH:
                # A new file gets our group, which may be larger than the source's.
                is_for_our_group = status.st_mode & stat.S_IRGRP and status.st_gid == os.getegid()
                closed |= stat.S_IRWXO | (0 if is_for_our_group else stat.S_IRWXG)
    return closed


def restrict(path: Path, closed: int) -> None:
    # Some file systems have no modes, and a file in a shared folder may be another user's.
    with suppress(OSError):
        if closed and (mode := path.lstat().st_mode) & closed and not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode) & ~closed)


@contextmanager
def as_private_as(*sources: Path) -> Iterator[int]:
    """Sets the umask so that no new file is more readable than the sources. Yields their `closed_bits`."""
    if not (closed := closed_bits(sources)):
        yield closed
        return
    before = os.umask(0o077)
    os.umask(before | closed)
    try:
        yield closed
    finally:
        os.umask(before)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name beside `path`, which takes its place if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    start = f".{path.name}.{content_id(socket.gethostname())[:4]}-"
    _remove_abandoned(path.parent, start)
    temporary = path.with_name(f"{start}{os.getpid()}-{uuid.uuid4().hex[:4]}.partial")
    try:
        with reporting_no_space(path):
            yield temporary
            restrict(temporary, closed_bits([path]))
            flush(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def reporting_no_space(place: Path) -> Iterator[None]:
    """Turns any library's "disk full" error into an OSError that names `place`, a path that the user knows."""
    try:
        yield
    except Exception as error:
        if (code := _lack_of_space(error)) is None:
            raise
        raise OSError(code, os.strerror(code), str(place)) from None


def _lack_of_space(error: BaseException) -> int | None:
    if isinstance(error, UserError):
        return None
    for code in _NO_SPACE:
        if getattr(error, "errno", None) == code or os.strerror(code) in str(error):
            return code
    if getattr(error, "sqlite_errorname", None) in _SQLITE_NO_SPACE:
        return errno.ENOSPC
    cause = error.__cause__ or error.__context__
    return _lack_of_space(cause) if cause else None


def _remove_abandoned(folder: Path, start: str) -> None:
    """Deletes the temporary files that dead processes on this machine left."""
    for path in folder.glob(f"{glob.escape(start)}*.partial*"):
        import psutil

        process = path.name.removeprefix(start).partition("-")[0]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            path.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """fsync a file or a folder. A network disk may report only now that it is full."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.EOPNOTSUPP):
            raise
    finally:
        os.close(descriptor)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def write_json(content: Any, path: Path) -> None:
    write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", path)


def write_parquet(table: "pl.DataFrame", path: Path) -> None:
    """The same rows give the same bytes, in plain Arrow types that old versions of `datasets` read too."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def plain(given: pa.DataType) -> pa.DataType:
        if pa.types.is_large_list(given):
            return pa.list_(plain(given.value_type))
        if pa.types.is_struct(given):
            return pa.struct([(field.name, plain(field.type)) for field in given])
        return pa.string() if pa.types.is_large_string(given) else given

    schema = pa.schema([(field.name, plain(field.type)) for field in table.clear().to_arrow().schema])
    with replacing(path) as temporary, pq.ParquetWriter(temporary, schema, compression="zstd") as writer:
        for rows in table.iter_slices(_ROWS_A_GROUP):
            writer.write_table(rows.rechunk().to_arrow().cast(schema).combine_chunks())
