"""How large an input may be. The limits lie far above real corpora, and stop a wrong file before it fills memory."""

from raquel2_assets.errors import UserError

MAX_FILE_BYTES = 500_000_000
"""Of a text file, and of what a Parquet or XLSX file unpacks to."""
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 30_000_000
MAX_ROW_CHARACTERS = 1_000_000
MAX_NESTING = 20
MAX_DOCUMENTS = 200_000


def check_bytes(size: int, where: object) -> None:
    if size > MAX_FILE_BYTES:
        raise UserError(
            f"{where} holds {size:,} bytes of data, over the limit of {MAX_FILE_BYTES:,}. "
            "Remove the columns or rows that you do not need."
        )


def check_shape(rows: int, columns: int, where: object) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise UserError(f"{where} is over the limit of {limit:,} {unit}. Remove those that you do not need.")


def row_too_long(where: str) -> UserError:
    return UserError(f"{where} is over the limit of {MAX_ROW_CHARACTERS:,} characters a row. Shorten or split it.")


def nested_too_deeply(where: object) -> UserError:
    return UserError(f"{where} is nested over the limit of {MAX_NESTING} levels. Give each row as one flat object.")
