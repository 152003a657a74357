"""Bytes become text."""

import gzip
import io
import re
import zlib
from pathlib import Path

from raquel2_assets.errors import UserError
from raquel2_assets.files import decoded
from raquel2_assets.sources import limits

_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\w{0,20}")


def read_text(path: Path, notes: list[str]) -> str:
    """A code page can only be guessed, so the guess is added to `notes`."""
    text, encoding = decoded(_unpacked(path), path)
    if encoding == "cp1252" and (sample := _ACCENTED_WORD.search(text)):
        notes.append(f"{path.name} is read as {encoding}. If {sample[0]!r} looks wrong, save it as UTF-8.")
    return text


def _unpacked(path: Path) -> bytes:
    raw = path.read_bytes()
    if raw.startswith(b"\x1f\x8b"):
        try:
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(limits.MAX_FILE_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise UserError(f"{path} is a damaged gzip file. Copy it again.") from None
        limits.check_bytes(len(raw), path)
    return raw
