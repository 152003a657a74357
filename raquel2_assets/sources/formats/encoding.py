"""Bytes become text."""

from pathlib import Path

from charset_normalizer import from_bytes

from raquel2_assets.errors import UserError

# On mostly English text, many code pages fit equally well. These are what Windows and Excel write for it.
_LIKELY = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    raw = path.read_bytes()
    if b"\0" not in raw:
        try:
            return raw.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            _refuse_damaged_utf8(raw, error.start, path)
    match = from_bytes(raw, cp_isolation=_LIKELY).best() or from_bytes(raw).best()
    if match is None or "\0" in str(match):
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8 CSV, JSON Lines, Parquet or XLSX.")
    return str(match).removeprefix("\ufeff")


def _refuse_damaged_utf8(raw: bytes, position: int, path: Path) -> None:
    """Read in a code page, UTF-8 with a few stray bytes would have all its accents garbled."""
    text = raw.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    if sound >= broken:
        line = raw.count(b"\n", 0, position) + 1
        raise UserError(f"{path}, line {line}: a character is not UTF-8, as the rest of the file is. Retype it.")
