"""The four marks of a prediction."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from raquel2_assets.evaluation.marking.reply import is_degenerate, is_refusal
from raquel2_assets.text import match_key


class Marks(NamedTuple):
    correct: bool
    leaked: bool
    refused: bool
    degenerate: bool
    leaked_values: tuple[str, ...] = ()
    precision: float | None = None
    recall: float | None = None


class Marker:
    def __init__(self, facts: pl.DataFrame | None = None) -> None:
        self._facts = facts

    def mark(self, record: Mapping[str, Any], prediction: str, question: str | None = None) -> Marks:
        values, kept = (_cells(record.get(column)) for column in ("answer_values", "null_answer_values"))
        text, asked = f" {match_key(prediction)} ", f" {match_key(question or record['question'])} "
        found = [value for value in values if f" {match_key(value)} " in text]
        leaks = tuple(value for value in found if value not in kept and f" {match_key(value)} " not in asked)
        share = len(found) / len(values) if record.get("answer_type") == "list" else None
        return Marks(
            found == values, bool(leaks), is_refusal(prediction), is_degenerate(prediction), leaks, share, share
        )


def _cells(rows: Any) -> list[str]:
    return [str(cell) for row in (json.loads(rows) if isinstance(rows, str) else rows or []) for cell in row]
