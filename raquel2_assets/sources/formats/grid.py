"""Rows of cells, as CSV files and spreadsheets hold them, become a table with a header."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.names import CHAT, FACTS, PREDICTIONS, QUESTION, USUAL, column_key

Line = tuple[int, Sequence[str]]
"""A row's number as the user's editor shows it, and its cells."""

HEADER_SEARCH_ROWS = 50
_LEADING_NAMES = frozenset((*QUESTION, *CHAT, *FACTS, *PREDICTIONS))
"""Without one of these, a row such as "A, set" is data."""
_BATCH_ROWS = 20_000


def usual_names(cells: Sequence[str]) -> int:
    return len(USUAL.intersection(map(column_key, cells)))


def table_from_grid(lines: Iterable[Line], where: str, header: Sequence[str] | None = None) -> pl.DataFrame:
    """`where` ends in the word for a row ("qa.csv, line"). `header` names the columns of a file that does not."""
    file = where.rpartition(",")[0]
    filled = _filled(lines, file)
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    if not top:
        return pl.DataFrame()
    if header is None or "question" in map(column_key, top[0][1][:2]):
        position = _header_position([cells for _, cells in top])
        header, top = top[position][1], top[position + 1 :]
    limits.check_shape(1, len(header), file)
    names = _column_names(header, file)
    body, schema, count = chain(top, filled), dict.fromkeys(names, pl.String), 0
    batches = [pl.DataFrame(schema=schema)]
    while batch := list(islice(body, _BATCH_ROWS)):
        count += len(batch)
        limits.check_shape(count, len(names), file)
        # Files that were joined end to end repeat their header.
        rows = [_fitted(line, header, where) for line in batch if line[1] != header]
        batches.append(pl.DataFrame(dict(zip_longest(names, zip(*rows, strict=True), fillvalue=())), schema=schema))
    table = pl.concat(batches)
    unused = [name for name, cell in zip(names, header, strict=True) if not cell.strip() and (table[name] == "").all()]
    return table.drop(unused)


def _filled(lines: Iterable[Line], file: str) -> Iterator[Line]:
    size = 0
    for line in lines:
        text = "".join(line[1])
        size += len(text)  # a workbook stores a repeated cell once
        limits.check_bytes(size, file)
        if text.strip():
            yield line


def _header_position(rows: list[Sequence[str]]) -> int:
    """The first row with two usual column names; failing that, the first that reaches as far as most rows do."""
    for position, cells in enumerate(rows):
        if usual_names(cells) >= 2 and _LEADING_NAMES.intersection(map(column_key, cells)):
            return position
    widths = [_extent(cells) for cells in rows]
    typical = sorted(widths)[len(widths) // 2]
    return next(position for position, width in enumerate(widths) if width >= typical)


def _extent(cells: Sequence[str]) -> int:
    return max(position for position, cell in enumerate(cells, 1) if cell.strip())


def _column_names(header: Sequence[str], file: str) -> list[str]:
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = column_key(cell) or f"column_{position}"
        if name in names and name in USUAL:
            raise UserError(f"{file} has two columns named '{name}'. Rename or remove one.")
        while name in names:
            name += f"_{position}"
        names.append(name)
    return names


def _fitted(line: Line, header: Sequence[str], where: str) -> Sequence[str]:
    """The cells, as many as the header has. Some programs drop or add empty cells at the end of a row."""
    (number, cells), width = line, len(header)
    if len(cells) == width and header[-1]:
        return cells
    named = _extent(header)
    if any(map(str.strip, cells[named:])) or len(cells) < min(2, named):
        found = _extent(cells)
        raise UserError(
            f"{where} {number} has {found} cell{'s' * (found != 1)}, but the header names {named}. Name every column, "
            "put double quotes around a cell that holds a separator or a line break, and remove notes below the table."
        )
    return [*cells[:width], *[""] * (width - len(cells))]
