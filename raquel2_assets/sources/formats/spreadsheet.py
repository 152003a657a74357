"""XLSX workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.cell_formats import as_shown
from raquel2_assets.sources.formats.grid import HEADER_SEARCH_ROWS, Line, table_from_grid, usual_names
from raquel2_assets.sources.formats.records import stack
from raquel2_assets.sources.names import SPLITS, column_key


def read_workbook(path: Path) -> pl.DataFrame:
    """The one sheet that holds a table, or the sheets Forget and Retain. Sheets of notes are passed over."""
    from openpyxl import load_workbook

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions that it would not save
            limits.check_bytes(sum(member.file_size for member in zipfile.ZipFile(file).infolist()), path)
            workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            return _table([sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"], path)
    except UserError:
        raise
    except Exception as error:  # openpyxl has no one error for a damaged file
        problem = str(error).partition("\n")[0][:100]
        raise UserError(f"{path} is not a readable workbook ({problem}). Save it again as XLSX or CSV.") from None


def _table(sheets: list[Any], path: Path) -> pl.DataFrame:
    def read(sheet: Any) -> pl.DataFrame:
        return table_from_grid(_lines(sheet, path), f"{path}, sheet '{sheet.title}', row")

    tops = {sheet: top for sheet in sheets if (top := list(islice(_lines(sheet, path), HEADER_SEARCH_ROWS)))}
    labelled = [sheet for sheet in tops if column_key(sheet.title) in SPLITS]
    with_header = [sheet for sheet, top in tops.items() if any(usual_names(cells) > 1 for _, cells in top)]
    found = with_header or labelled or list(tops)
    if len(found) == len(SPLITS) and found == labelled:
        return stack([read(sheet).with_columns(split=pl.lit(column_key(sheet.title))) for sheet in found])
    if len(found) > 1:
        raise UserError(
            f"{path} has tables on several sheets ({', '.join(sheet.title for sheet in found)}). "
            "Put all the rows on one sheet, or on two named Forget and Retain."
        )
    return read(found[0]) if found else pl.DataFrame()


def _lines(sheet: Any, path: Path) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the table short
    count = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        count += len(row)
        limits.check_lines(number, path)
        limits.check_cells(count, path)
        cells = ["" if cell.value is None else as_shown(cell.value, cell.number_format) for cell in row]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells + [""] * (len(cells) < 2)
