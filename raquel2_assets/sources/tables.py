"""Any user's table, read as text."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.delimited import read_delimited
from raquel2_assets.sources.formats.encoding import read_text
from raquel2_assets.sources.formats.json_text import read_json
from raquel2_assets.sources.formats.parquet import read_arrow, read_parquet
from raquel2_assets.sources.formats.spreadsheet import read_workbook

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".txt", *_JSON_SUFFIXES, ".parquet", ".arrow", ".xlsx", ".xlsm")
"""By which a table is found in a folder. A file that is named outright is judged by its content."""

_JSON_START = re.compile(r'\s*(\[\s*)*\{\s*"')
_CODE_FENCE = re.compile(r"\s*```\w*(.*)```\s*", re.DOTALL)
# A terminal's colour codes, NUL, soft hyphens, zero-width spaces and byte-order marks.
_UNSEEN = r"\x1b\[[0-9;]*m|[\x00\u00ad\u200b\u2060\ufeff]"
_UNREAD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as XLSX or CSV",
    b"%PDF": "a PDF. Give a table of questions and answers",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull` in its folder",
}


def read_table(path: Path, header: Sequence[str] | None = None, notes: list[str] | None = None) -> pl.DataFrame:
    """Read CSV, TSV, JSON, JSON Lines, Parquet, Arrow or XLSX.

    Every column is String or List(String), and is named as `names.column_key` spells it. Cells are cleaned, a blank
    one is null, and empty rows are left out. `header` names the columns of a CSV file that has no header.
    `notes` receives what the user should know of the reading.
    """
    return tidy(read_cells(path, header, notes), path)


def read_cells(path: Path, header: Sequence[str] | None = None, notes: list[str] | None = None) -> pl.DataFrame:
    """As `read_table`, with the cells as they were saved, so that an empty text differs from a null."""
    try:
        if path.is_dir():
            raise UserError(f"{path} is a folder. Name a file in it.")
        limits.check_bytes(path.stat().st_size, path)
        return _read(path, header, [] if notes is None else notes)
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: Path, error: OSError) -> UserError:
    if isinstance(error, FileNotFoundError):
        return UserError(f"{path} does not exist. Check the path.")
    return UserError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.")


def _read(path: Path, header: Sequence[str] | None, notes: list[str]) -> pl.DataFrame:
    if not path.is_file():
        raise UserError(f"{path} is not a regular file. Save the table to a file first.")
    with path.open("rb") as file:
        start = file.read(32)
    for signature, problem in _UNREAD_FORMATS.items():
        if start.startswith(signature):
            raise UserError(f"{path} is {problem}.")
    if start.startswith(b"PAR1"):
        return read_parquet(path)
    if start.startswith(b"\xff\xff\xff\xff"):
        return read_arrow(path)
    if start.startswith(b"PK\x03\x04"):
        return read_workbook(path, notes)
    text = read_text(path, notes)
    if fenced := _CODE_FENCE.fullmatch(text):
        text = fenced[1]
    if path.suffix.lower() in _JSON_SUFFIXES or _JSON_START.match(text):
        return read_json(text, path)
    return read_delimited(text, path, header, notes)


def cleaned(text: pl.Expr) -> pl.Expr:
    """The same text to a reader, in one spelling for a program."""
    spaced = text.str.replace_all(_UNSEEN, "").str.replace_all("[\u00a0\u202f]", " ").str.replace_all(r"\r\n?", "\n")
    return spaced.str.normalize("NFC").str.strip_chars()


def tidy(table: pl.DataFrame, where: object) -> pl.DataFrame:
    """Trim the cells, drop the empty rows, and refuse a table with no row or an overlong one."""
    if table.is_empty():
        raise UserError(f"{where} has no rows. It needs column names and at least one row of data.")
    lists = pl.col(pl.List(pl.String))
    table = table.with_columns(cleaned(pl.col(pl.String)).replace("", None), lists.list.eval(cleaned(pl.element())))
    lengths = table.with_columns(lists.list.join(" ")).select(pl.sum_horizontal(pl.all().str.len_chars())).to_series()
    table, lengths = table.filter(lengths > 0), lengths.filter(lengths > 0)
    if too_long := (lengths > limits.MAX_ROW_CHARACTERS).arg_true().head(1).to_list():
        raise limits.row_too_long(f"{where}, row {too_long[0]} (counting from 0)")
    return tidy(table, where) if table.is_empty() else table
