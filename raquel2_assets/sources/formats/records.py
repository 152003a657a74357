"""Records, as JSON and Parquet hold them, become a table of text and lists of text."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time
from functools import lru_cache
from itertools import islice
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.messages import listed_rows
from raquel2_assets.sources.names import CHAT, KEY, LABEL, PREDICTIONS, QUESTION, column_key

Cell = str | list[str] | None
_BATCH_ROWS = 20_000
_WHOLE_ROWS = frozenset((*CHAT, *PREDICTIONS))
"""A record with one of these keys is a row, whatever its lists hold."""
_LISTS_OF_SPANS = ("answer", "answers", "choices", "options")
_key = lru_cache(maxsize=limits.MAX_COLUMNS)(column_key)


def table_from_records(records: Iterable[tuple[str, object]], where: object) -> pl.DataFrame:
    """Each record comes with its place in the file. An object inside one gives columns such as `meta.split`."""
    rows = (_row(each, f"{where}, {place}") for place, record in records for each in _unnested(record))
    batches: list[pl.DataFrame] = []
    names: dict[str, None] = {}
    count = 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        count += len(batch)
        names.update((name, None) for row in batch for name in row)
        limits.check_shape(count, len(names), where)
        batches.append(pl.DataFrame([_column(name, [row.get(name) for row in batch]) for name in names]))
    return stack(batches)


def holds_questions(value: object, depth: int = 0) -> bool:
    """Whether it is a list of QA rows, or of objects that hold such lists."""
    if not isinstance(value, list) or depth > limits.MAX_NESTING:
        return False
    return any(
        isinstance(item, dict) and (_is_qa(item) or any(holds_questions(part, depth + 1) for part in item.values()))
        for item in value
    )


def _is_qa(record: Mapping[str, Any]) -> bool:
    return _has_question(record) and not {"a", *KEY}.isdisjoint(map(_key, record))


def _has_question(record: Mapping[str, Any]) -> bool:
    return any(_key(key) in QUESTION and not isinstance(value, list) for key, value in record.items())


def _unnested(record: object) -> Iterator[object]:
    """QA rows that are listed under an entity, as in SQuAD, each with the fields of what they stand under."""
    if not isinstance(record, dict) or _has_question(record) or not _WHOLE_ROWS.isdisjoint(map(_key, record)):
        yield record
        return
    lists = {key: value for key, value in record.items() if holds_questions(value)}
    if not lists:
        yield record
    for name, children in lists.items():
        shared = {key: value for key, value in record.items() if key not in lists and value != []}
        if len(lists) > 1 or re.match(LABEL, name.lower()):
            shared["list"] = name
        for child in children:
            if isinstance(child, dict):
                taken = set(map(_key, child))
                child = {f"parent.{key}" if _key(key) in taken else key: value for key, value in shared.items()} | child
            yield from _unnested(child)


def with_split(table: pl.DataFrame, split: str, where: object) -> pl.DataFrame:
    """The rows of a file, sheet or list that is named for a split. Their own `split` must not say otherwise."""
    if table.schema.get("split") == pl.String:
        own = table["split"].str.strip_chars().str.to_lowercase().str.extract(LABEL)
        if (others := own != split).any():
            raise UserError(
                f"{where} is named for the {split} set, but its column 'split' says '{own.filter(others)[0]}' in "
                f"{listed_rows(others.fill_null(False))}. Move those rows, or remove the column."
            )
    return table.with_columns(split=pl.lit(split))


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
        elif isinstance(value, list) and _key(key) in _LISTS_OF_SPANS and all(map(_is_span, value)):
            for field in ("text", "label"):
                if cells := [_text(item[field]) for item in value if field in item]:
                    row[f"{name}.{field}"] = cells
        elif isinstance(value, list):
            _check_depth(value, where, depth)
            row[name] = [_text(item) for item in value]
        else:
            row[name] = None if value != value else _text(value)  # pandas writes a missing cell as NaN


def _is_span(item: object) -> bool:
    """One of SQuAD's answers or of ARC's choices, and no message of a chat."""
    return isinstance(item, dict) and isinstance(item.get("text"), str) and "role" not in item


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
