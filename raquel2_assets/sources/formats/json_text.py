"""JSON: an array of objects, one object a line, or an object that wraps the rows."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.records import holds_questions, table_from_records, with_split
from raquel2_assets.sources.names import CHAT, SPLITS, column_key

_TURNS = (*CHAT, "prompt", "completion")
_SPACE = re.compile(r"[\s\ufeff]*")


class _RepeatedKey(Exception):
    pass


def read_json(text: str, path: Path) -> pl.DataFrame:
    try:
        # Counted first, since an array is parsed whole.
        limits.check_shape(text.count("\n{"), 1, path)
        limits.check_objects(text.count("{") + text.count("["), path)
        return table_from_records(_records(text, path), path)
    except json.JSONDecodeError as error:
        found = text[max(0, error.pos - 20) : error.pos + 20]
        raise UserError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON near {found!r} "
            f"({error.msg.removesuffix(' at')}). Give an array of objects, or one object a line, "
            "with double quotes, no comments and no comma after a last item."
        ) from None
    except RecursionError:
        raise limits.nested_too_deeply(path) from None
    except UnicodeEncodeError as error:
        raise UserError(
            f"{path}: {error.object[max(0, error.start - 30) : error.end]!a} ends in half a character. Remove it."
        ) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):  # json would keep the last value, silently
        keys = sorted(key for key, _ in pairs)
        raise _RepeatedKey(next(key for key, after in pairwise(keys) if key == after))
    return record


# Numbers stay as written: 1.50 and a 20-digit identifier would not survive a float.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_object, strict=False)


def _records(text: str, path: Path) -> Iterator[tuple[str, object]]:
    line, start, end = 1, 0, 0
    while (position := _skip_space(text, end)) < len(text):
        line += text.count("\n", start, position)
        start, is_first = position, end == 0
        try:
            value, end = _DECODER.raw_decode(text, start)
        except _RepeatedKey as error:
            raise UserError(f"{path}, from line {line}: an object has the key '{error}' twice. Remove one.") from None
        if is_first and _skip_space(text, end) == len(text):
            value = _unwrapped(value, path)
        if isinstance(value, list) and not (value and isinstance(value[0], dict) and "role" in value[0]):
            limits.check_shape(len(value), 1, path)
            yield from ((f"item {number}", item) for number, item in enumerate(value, 1) if item is not None)
        else:
            yield f"line {line}", {"messages": value} if isinstance(value, list) else value


def _skip_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _unwrapped(document: object, path: Path) -> object:
    """The rows of {"data": [...]}, of {"forget": [...], "retain": [...]}, or of a table stored by column."""
    if not isinstance(document, dict) or not document:
        return document
    lists = {key: rows for key, rows in document.items() if isinstance(rows, list) and column_key(key) not in _TURNS}
    tables = {key: rows for key, rows in lists.items() if rows and all(isinstance(row, dict) for row in rows)}
    if sorted(map(column_key, tables)) == list(SPLITS):
        for key, rows in tables.items():
            own = [str(value) for row in rows for name, value in row.items() if column_key(name) == "split"]
            with_split(pl.DataFrame({"split": own}), column_key(key), f"{path}, the list '{key}'")
        return [{**row, "split": key} for key, rows in tables.items() for row in rows]
    if len(tables) > 1 and any(map(holds_questions, tables.values())):
        # Each key is a column's value, which `--forget list=KEY` and `--forget-subject` can find.
        return {key: value for key, value in document.items() if holds_questions(value)}
    if len(tables) > 1:
        raise UserError(f"{path} holds several lists of rows ({', '.join(tables)}). Join them into one array.")
    if tables:
        return next(iter(tables.values()))
    values = list(document.values())
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and len(values) > 1:
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    if all(isinstance(value, dict) for value in values):
        if all(key.isdigit() and value.keys() == values[0].keys() for value in values for key in list(value)[:1]):
            return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
        return [{"key": key} | value for key, value in document.items()]
    return document
