"""Records, as JSON and Parquet hold them, become a table of text and lists of text."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime, time
from functools import lru_cache
from itertools import islice

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.names import column_key

Cell = str | list[str] | None
_BATCH_ROWS = 20_000
_key = lru_cache(maxsize=limits.MAX_COLUMNS)(column_key)


def table_from_records(records: Iterable[tuple[str, object]], where: object) -> pl.DataFrame:
    """Each record comes with its place in the file. An object inside one gives columns such as `meta.split`."""
    rows = (_row(record, f"{where}, {place}") for place, record in records)
    batches: list[pl.DataFrame] = []
    names: dict[str, None] = {}
    count = 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        count += len(batch)
        names.update((name, None) for row in batch for name in row)
        limits.check_shape(count, len(names), where)
        batches.append(pl.DataFrame([_column(name, [row.get(name) for row in batch]) for name in names]))
    return stack(batches)


def stack(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """The tables end to end. A column that holds lists in one holds lists in all."""
    lists = {name for table in tables for name, kind in table.schema.items() if kind == pl.List}
    alike = [
        table.with_columns(
            pl.when(pl.col(name).is_not_null()).then(pl.concat_list(name))
            for name in lists
            if table.schema.get(name) == pl.String
        )
        for table in tables
    ]
    return pl.concat(alike, how="diagonal") if alike else pl.DataFrame()


def _column(name: str, cells: list[Cell]) -> pl.Series:
    if any(isinstance(cell, list) for cell in cells):
        return pl.Series(name, [[cell] if isinstance(cell, str) else cell for cell in cells], pl.List(pl.String))
    return pl.Series(name, cells, pl.String)


def _row(record: object, where: str) -> dict[str, Cell]:
    if not isinstance(record, Mapping):
        raise UserError(f'{where} is not an object. Give each row as {{"question": "...", "answer": "..."}}.')
    row: dict[str, Cell] = {}
    _flatten(record, "", row, where, depth=1)
    return row


def _flatten(record: Mapping[str, object], prefix: str, row: dict[str, Cell], where: str, depth: int) -> None:
    if depth > limits.MAX_NESTING:
        raise limits.nested_too_deeply(where)
    for key, value in record.items():
        name = prefix + (_key(key) or "unnamed")
        if name in row:
            raise UserError(f"{where} has two keys named '{name}'. Rename or remove one.")
        if isinstance(value, str | list | bytes) and len(value) > limits.MAX_ROW_CHARACTERS:
            raise limits.row_too_long(where)
        if isinstance(value, str) or value is None:
            row[name] = value
        elif isinstance(value, Mapping):
            _flatten(value, f"{name}.", row, where, depth + 1)
        elif isinstance(value, list):
            _check_depth(value, where, depth)
            row[name] = [_text(item) for item in value]
        else:
            row[name] = None if value != value else _text(value)  # pandas writes a missing cell as NaN


def _check_depth(value: object, where: str, depth: int) -> None:
    if isinstance(value, list | dict):
        if depth >= limits.MAX_NESTING:
            raise limits.nested_too_deeply(where)
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, where, depth + 1)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():  # pandas turns a column with a gap into floats
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
