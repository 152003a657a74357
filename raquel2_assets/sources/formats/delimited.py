"""CSV, with any usual separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.grid import HEADER_SEARCH_ROWS, Line, table_from_grid, usual_names

_SEPARATORS = ("\t", ",", ";", "|")
_SAMPLE_CHARACTERS = 100_000
_HEADER_BYTES = 2_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)


def read_delimited(text: str, path: Path, header: Sequence[str] | None, notes: list[str]) -> pl.DataFrame:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_CHARACTERS))
    limits.check_lines(max(text.count("\n"), text.count("\r")), path)
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() - 1 :]
    else:
        sample = text[:_SAMPLE_CHARACTERS]
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
    try:
        table = table_from_grid(_lines(text, separator, path, quoted=True), f"{path}, line", header)
    except _BadQuotes:
        if separator != "\t":
            raise
    else:
        if not (swallowed := _swallowed_rows(table, separator)):
            return table
        if separator != "\t" or len({line.count("\t") for line in text.splitlines() if line.strip()}) > 1:
            notes.append(
                f"Warning: in {path.name}, the quoted cell that begins {swallowed[:40]!r} holds what look like "
                "further rows. If they are, close its quotes."
            )
            return table
    # Many programs write TSV with no quoting, so that a cell may begin with a quotation mark.
    return table_from_grid(_lines(text, separator, path, quoted=False), f"{path}, line", header)


def _swallowed_rows(table: pl.DataFrame, separator: str) -> str | None:
    """A cell that runs from one row's stray quotation mark to a later row's."""
    mark = re.escape(separator)
    row = r"\n[^\n]*\w[^\n]*\t" if separator == "\t" else rf"\n[^\n]*\?{mark}\S|(?i){mark}(forget|retain)\n"
    return next((cell for column in table for cell in column.filter(column.str.contains(row)).head(1)), None)


def has_header(path: Path) -> bool:
    """Whether a .txt file is a table with usual column names, and not running text."""
    try:
        with path.open("rb") as file:
            start = file.read(_HEADER_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    except OSError:
        return False
    return any(_fit(start, separator)[0] for separator in _SEPARATORS)


class _BadQuotes(UserError):
    pass


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """How well the separator splits the sample: usual names in a header, then rows of equal width."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [cells for cells in islice(filter(None, reader), HEADER_SEARCH_ROWS) if len(cells) > 1]
    names = max(map(usual_names, rows), default=0)
    return names if names > 1 else 0, max(Counter(map(len, rows)).values(), default=0)


def _physical_lines(text: str, path: Path) -> Iterator[str]:
    # Unlike str.splitlines, this leaves form feeds and Unicode separators inside their cell.
    file = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=None)
    for number, line in enumerate(iter(lambda: file.readline(limits.MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > limits.MAX_ROW_CHARACTERS:
            raise limits.row_too_long(f"{path}, line {number}")
        yield line


def _lines(text: str, separator: str, path: Path, *, quoted: bool) -> Iterator[Line]:
    reader = csv.reader(
        _physical_lines(text, path),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise _BadQuotes(
            f"{path}, line {number}: a quoted cell does not end where it should. "
            'Close its quotes, and write a quotation mark inside it as "".'
        ) from None
