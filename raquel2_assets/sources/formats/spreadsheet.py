"""XLSX workbooks."""

import re
import zipfile
import zlib
from pathlib import Path

import fastexcel
import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.grid import HEADER_SEARCH_ROWS, Line, table_from_grid, usual_names

# The reference of a cell that holds something: its tag does not close itself.
_FILLED_CELL = re.compile(rb"""c\s[^<>]*?\br=["']([A-Z]+)(\d{1,10})["'][^<>/]*>""")
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


def read_workbook(path: Path) -> pl.DataFrame:
    """The one sheet that holds a table. Sheets of notes beside it are passed over."""
    try:
        _check_size(path)
        workbook = fastexcel.read_excel(path.read_bytes())
        sheets = {name: lines for name in workbook.sheet_names if (lines := _lines(workbook, name))}
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        problem = str(error).partition("\n")[0]
        raise UserError(f"{path} is not a readable workbook ({problem}). Save it again as XLSX or CSV.") from None
    with_header = [
        name for name, lines in sheets.items() if any(usual_names(row) > 1 for _, row in lines[:HEADER_SEARCH_ROWS])
    ]
    names = with_header or list(sheets)
    if len(names) > 1:
        raise UserError(f"{path} has tables on several sheets ({', '.join(names)}). Put all the rows on one sheet.")
    return table_from_grid(sheets[names[0]], f"{path}, sheet '{names[0]}', row") if names else pl.DataFrame()


def _lines(workbook: fastexcel.ExcelReader, name: str) -> list[Line]:
    cells = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    # Excel stores a date as its midnight.
    cells = cells.select(pl.all().fill_null("").str.replace(_MIDNIGHT, "$1"))
    return [(number, row) for number, row in enumerate(cells.iter_rows(), 1) if any(row)]


def _check_size(path: Path) -> None:
    """The reader allocates a sheet's whole rectangle, so one far cell in a tiny file could exhaust memory."""
    with zipfile.ZipFile(path) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()), path)
        for name in archive.namelist():
            if "worksheets/" in name:
                rows, letters = 0, {b"A"}
                for cell in _FILLED_CELL.finditer(archive.read(name)):
                    rows = max(rows, int(cell[2]))
                    letters.add(cell[1])
                limits.check_shape(rows, max(map(_column_number, letters)), path)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * pow(26, place) for place, letter in enumerate(reversed(letters[:4])))
