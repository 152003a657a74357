"""XLSX workbooks."""

import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.cell_formats import as_shown
from raquel2_assets.sources.formats.grid import HEADER_SEARCH_ROWS, Line, table_from_grid, usual_names
from raquel2_assets.sources.formats.records import stack, with_split
from raquel2_assets.sources.names import LABEL, SPLITS, column_key

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def read_workbook(path: Path, notes: list[str]) -> pl.DataFrame:
    """The sheet with the table and those that continue it, or the sheets Forget and Retain. `notes` names the rest."""
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions that it would not save
            archive = zipfile.ZipFile(file)
            limits.check_bytes(sum(member.file_size for member in archive.infolist()), path)
            workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets = [_Sheet(sheet, archive, path) for sheet in workbook.worksheets]
            return _table([sheet for sheet in sheets if sheet.top], path, notes)
    except UserError:
        raise
    except Exception as error:  # openpyxl has no one error for a damaged file
        problem = str(error).partition("\n")[0][:100]
        raise UserError(f"{path} is not a readable workbook ({problem}). Save it again as XLSX or CSV.") from None


@dataclass(eq=False)
class _Sheet:
    sheet: Any
    archive: zipfile.ZipFile
    path: Path

    def __str__(self) -> str:
        return f"{self.path}, sheet '{self.sheet.title}'"

    @property
    def split(self) -> str:
        """The split that its title names, if any."""
        return found[1] if (found := re.match(LABEL, column_key(self.sheet.title))) else ""

    @cached_property
    def top(self) -> list[Line]:
        return list(islice(self.lines(), HEADER_SEARCH_ROWS))

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return Counter(_shape(cells) for _, cells in self.top[::-1]).most_common(1)[0][0]

    @cached_property
    def merged(self) -> dict[int, list[tuple[int, int]]]:
        """By its first row, the column and the last row of each merged cell. Read-only openpyxl does not give them."""
        from openpyxl.utils import range_boundaries

        found: dict[int, list[tuple[int, int]]] = {}
        for cells in _MERGED.findall(self.archive.read(self.sheet._worksheet_path)):
            column, first, _, last = (bound or 0 for bound in range_boundaries(cells.decode()))
            found.setdefault(first, []).append((column - 1, last))
        return found

    def lines(self) -> Iterator[Line]:
        """A cell that is merged down a column stands in each of its rows."""
        self.sheet.reset_dimensions()  # some programs write a wrong size, which would cut the table short
        count = 0
        spanning: dict[int, tuple[str, int]] = {}
        for number, row in enumerate(self.sheet.iter_rows(), 1):
            count += len(row) + len(spanning)
            limits.check_lines(number, self.path)
            limits.check_cells(count, self.path)
            cells = ["" if cell.value is None else as_shown(cell.value, cell.number_format) for cell in row]
            if not "".join(cells).strip():
                continue
            spanning = {column: span for column, span in spanning.items() if span[1] >= number}
            spanning |= {at: (cells[at], last) for at, last in self.merged.get(number, ()) if at < len(cells)}
            for column, (text, _) in spanning.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
            while cells and not cells[-1].strip():
                cells.pop()
            yield number, cells + [""] * (len(cells) < 2)


def _shape(cells: Sequence[str]) -> tuple[int, ...]:
    """Which cells of a row are questions (1) and split labels (2)."""
    return tuple(cell.rstrip().endswith("?") + 2 * bool(re.match(LABEL, cell.strip().lower())) for cell in cells)


def _table(sheets: list[_Sheet], path: Path, notes: list[str]) -> pl.DataFrame:
    visible = [sheet for sheet in sheets if sheet.sheet.sheet_state == "visible"]
    labelled = [sheet for sheet in visible if sheet.split]
    with_header = [sheet for sheet in visible if any(usual_names(cells) > 1 for _, cells in sheet.top)]
    found = with_header or labelled or visible
    if len(found) == len(SPLITS) and found == labelled:
        table = stack([with_split(table_from_grid(each.lines(), f"{each}, row"), each.split, each) for each in found])
    elif len(found) > 1:
        raise UserError(
            f"{path} has tables on several sheets ({', '.join(each.sheet.title for each in found)}). "
            "Put all the rows on one sheet, or on two named Forget and Retain."
        )
    elif found:
        first = found[0]
        later = [sheet for sheet in visible[visible.index(first) + 1 :] if not labelled]
        more = [sheet for sheet in later if sheet.shape == first.shape and any(first.shape)]
        notes += [f"{path.name}: the sheet '{each.sheet.title}' is read as more rows of the table." for each in more]
        # A first row with no question and no label is the sheet's own header.
        rest = (islice(sheet.lines(), int(not any(_shape(sheet.top[0][1]))), None) for sheet in more)
        table, found = table_from_grid(chain(first.lines(), *rest), f"{first}, row"), [first, *more]
    else:
        table = pl.DataFrame()
    if left_out := [f"'{sheet.sheet.title}'" for sheet in sheets if sheet not in found]:
        notes.append(f"{path.name}: not read, as it is hidden or has no such table: the sheet {', '.join(left_out)}.")
    return table
