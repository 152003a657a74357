"""Scores as JSON, and every reply's marks as a table."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from math import isfinite
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.scoring.result import Estimate, Scores
from raquel2_assets.files import as_private_as, replacing, require_own_json, require_replaceable, write_json

SCORES_FORMAT = 1
SCORES_KEYS = ("scorer_version", "methods")
_DIGITS = 10
"""The last ones depend on the order of a sum, and so on the machine."""
MARK_COLUMNS = [
    *(
        "benchmark",
        "model",
        "seed",
        "step",
        "condition",
        "record_id",
        "variant",
        "sample",
        "classification",
        "family",
        "slice",
    ),
    *("part", "stated_in", "question", "answer", "prediction", "correct", "leaked", "refused", "degenerate"),
    *("answered", "halves", "forgotten_half", "retained_half", "leaked_values", "disclosed_facts", "precision"),
    *("recall", "exact_match", "token_f1", "rouge_l_recall", "true_first", "margin"),
]
FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"
"""A spreadsheet would run a cell that starts so, unless an apostrophe comes first."""
_MARK_READERS: dict[str, Callable[[Path], list[str]]] = {
    ".csv": lambda path: pl.read_csv(path, n_rows=1, infer_schema=False, glob=False).columns,
    ".jsonl": lambda path: list(dict(json.loads(path.read_bytes().partition(b"\n")[0]))),
    ".parquet": lambda path: pl.read_parquet(path, n_rows=0, glob=False).columns,
}


def write_scores(scores: Scores | Sequence[Scores], path: Path) -> None:
    """Several benchmarks stand in a list, `benchmarks`, with the names of all their methods beside it."""
    require_own_json(path, *SCORES_KEYS)
    every = [scores] if isinstance(scores, Scores) else scores
    content = _content(every[0])
    if every[1:]:
        methods = list(dict.fromkeys(model.name for own in every for model in own.methods))
        benchmarks = list(map(_content, every))
        content = {"scorer_version": every[0].scorer_version, "methods": methods, "benchmarks": benchmarks}
    with as_private_as(*(source for own in every for source in own.sources)):
        write_json({"format": SCORES_FORMAT, **content}, path.resolve())


def require_own_marks(path: Path) -> None:
    """A file that is there must be empty, or have exactly the columns of an earlier output."""
    if not (read_columns := _MARK_READERS.get(path.suffix.lower())):
        raise UserError(f"Marks cannot be written to {path}. Name a .csv, .jsonl or .parquet file.")
    is_ours = False
    if path.is_file():
        with suppress(pl.exceptions.PolarsError, ValueError, TypeError):
            is_ours = not path.stat().st_size or read_columns(path) == MARK_COLUMNS
    require_replaceable(path, is_ours, "give --marks another name")


def write_marks(scores: Sequence[Scores], path: Path) -> None:
    require_own_marks(path)
    marks = pl.concat(own.marks for own in scores)
    with as_private_as(*(source for own in scores for source in own.sources)), replacing(path.resolve()) as temporary:
        if path.suffix.lower() == ".parquet":
            marks.write_parquet(temporary)
        elif path.suffix.lower() == ".jsonl":
            marks.write_ndjson(temporary)
        else:
            lists = (column for column in marks if column.dtype == pl.List)
            flat = marks.with_columns(pl.Series(c.name, map(_as_json, c.to_list()), pl.String) for c in lists)
            flat.with_columns(pl.col(pl.String).str.replace(FORMULA, "'$1")).write_csv(temporary, include_bom=True)


def _as_json(items: list[Any] | None) -> str | None:
    return json.dumps(items, ensure_ascii=False) if items else None


def _content(scores: Scores) -> dict[str, Any]:
    """Where one model is scored, its overall figures and `disclosed_facts` also stand at the top."""
    first, *others = scores.methods or scores.models
    top = {} if others else {**_plain(first.overall), "disclosed_facts": first.disclosed_facts}
    return top | dict(_plain(scores))


def _plain(value: Any) -> Any:
    """The estimate `accuracy` becomes a number, with `accuracy_interval` beside it."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.compare}
    if isinstance(value, dict):
        plain = {}
        for name, item in value.items():
            plain[name] = _plain(item.value if isinstance(item, Estimate) else item)
            if isinstance(item, Estimate):
                plain[f"{name}_interval"] = None if item.low is None else _plain([item.low, item.high])
        return plain
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return round(value, _DIGITS) + 0.0 if isfinite(value) else None
    return value
