"""Bytes become text."""

import gzip
import io
import re
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits

# On mostly English text, many code pages fit equally well. These are what Windows and Excel write for it.
_LIKELY = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\w{0,20}")
_NUL_RARITY = 20
"""UTF-16 has a NUL in most characters of English, where a database's export has a stray one."""


def read_text(path: Path, notes: list[str]) -> str:
    """A code page can only be guessed, so the guess is added to `notes`."""
    raw = _unpacked(path)
    if raw.count(b"\0") * _NUL_RARITY <= len(raw):
        try:
            return raw.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            _refuse_damaged_utf8(raw, error.start, path)
    match = from_bytes(raw, cp_isolation=_LIKELY).best() or from_bytes(raw).best()
    if match is None or "\0" in str(match):
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8 CSV, JSON Lines, Parquet or XLSX.")
    text = str(match).removeprefix("\ufeff")
    if not match.encoding.startswith("utf") and (sample := _ACCENTED_WORD.search(text)):
        notes.append(f"{path.name} is read as {match.encoding}. If {sample[0]!r} looks wrong, save it as UTF-8.")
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


def _refuse_damaged_utf8(raw: bytes, position: int, path: Path) -> None:
    """Read in a code page, UTF-8 with a few stray bytes would have all its accents garbled."""
    text = raw.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    if sound >= broken:
        line = raw.count(b"\n", 0, position) + 1
        raise UserError(f"{path}, line {line}: a character is not UTF-8, as the rest of the file is. Retype it.")
