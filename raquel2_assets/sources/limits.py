"""How large an input may be. The limits lie far above real corpora, and stop a wrong file before it fills memory."""

from raquel2_assets.errors import UserError

MAX_FILE_BYTES = 500_000_000
"""Of a text file, and of what a gzip, Parquet or XLSX file unpacks to."""
MAX_ROWS = 1_000_000
MAX_LINES = 3_000_000
"""Of a CSV file or a sheet, blank ones too."""
MAX_COLUMNS = 1_000
MAX_CELLS = 30_000_000
MAX_JSON_OBJECTS = 5_000_000
MAX_ROW_CHARACTERS = 1_000_000
MAX_NESTING = 20
MAX_DOCUMENTS = 200_000


def check_bytes(size: int, where: object) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(
            f"{where} is over the limit of {MAX_FILE_BYTES:,} bytes of data. "
            "Remove the columns or rows that you do not need."
        )


def check_shape(rows: int, columns: int, where: object) -> None:
    _check_count(rows, MAX_ROWS, "rows", where)
    _check_count(columns, MAX_COLUMNS, "columns", where)
    check_cells(rows * columns, where)


def check_cells(count: int, where: object) -> None:
    _check_count(count, MAX_CELLS, "cells", where)


def check_lines(count: int, where: object) -> None:
    _check_count(count, MAX_LINES, "lines", where)


def check_objects(count: int, where: object) -> None:
    _check_count(count, MAX_JSON_OBJECTS, "objects and arrays", where)


def _check_count(count: int, limit: int, unit: str, where: object) -> None:
    if count > limit:
        raise UserError(f"{where} is over the limit of {limit:,} {unit}. Remove those that you do not need.")


def row_too_long(where: str) -> UserError:
    return UserError(f"{where} is over the limit of {MAX_ROW_CHARACTERS:,} characters a row. Shorten or split it.")


def nested_too_deeply(where: object) -> UserError:
    return UserError(f"{where} is nested over the limit of {MAX_NESTING} levels. Give each row as one flat object.")
