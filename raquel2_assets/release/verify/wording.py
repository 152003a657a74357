"""Checks that a record's English goes with its SQL, as far as a program can tell."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from raquel2_assets.checks.check import Outcome, none_of
from raquel2_assets.english.numbers import read_matched_number
from raquel2_assets.phrasing.grammar import singular
from raquel2_assets.phrasing.styles import bare, in_sentence, unit_style

_LITERAL = re.compile(r"([^']*)'((?:[^']|'')*)'")
# What stands before a literal that the question names. The others are relations and constants.
_BEFORE_A_NAME = ("subject = ", "value = ", "regexp_replace(", "starts_with(value, ")
_BEFORE_NAMES = ("value IN (", "VALUES (")
_BETWEEN_NAMES = (", ", "), (")
_DIFFERENCE_UNITS = ("years", "percentage points")
_EXACT_TYPES = ("boolean", "count")


def answers(records: pl.DataFrame, definition: dict[str, Any]) -> Outcome:
    units = {name: relation.get("unit") for name, relation in definition.get("relations", {}).items()}
    columns = ("record_id", "answer", "verbose_answer", "answer_values", "answer_type", "options", "template_id")
    faults = []
    for record in records.select(columns).iter_rows(named=True):
        cells = [str(cell) for row in json.loads(record["answer_values"]) for cell in row]
        if not _is_concise_form(record, cells, units):
            faults.append(f"{record['record_id']}: answer")
        elif not _is_sentence_form(record, cells):
            faults.append(f"{record['record_id']}: verbose_answer")
        elif record["answer_type"] == "choice" and record["answer"] not in record["options"]:
            faults.append(f"{record['record_id']}: options")
    return none_of(faults, records.height, "answers do not state their result, or state more")


def _is_concise_form(record: dict[str, Any], cells: list[str], units: dict[str, str | None]) -> bool:
    """The cells in their order and nothing else, but that a date is in words and a number may have its unit."""
    answer = record["answer"]
    if answer in (", ".join(cells), "; ".join(cells)):
        return True
    if record["answer_type"] in _EXACT_TYPES:
        return False
    relations = record["template_id"].split(":")[1:]
    if all(name in units for name in relations):
        known = [
            unit for name in (*_DIFFERENCE_UNITS, *map(units.get, relations)) if name for unit in _numbers_of(name)
        ]
        unit = "|".join(map(re.escape, known))
    else:
        # The manifest leaves out a relation that was found in one row alone.
        unit = r"\D.*?"
    forms = (
        f"(?:{re.escape(cell)}|{re.escape(bare(cell, 'date'))})" + (f"(?: ?(?:{unit}))?" if _is_number(cell) else "")
        for cell in cells
    )
    return re.fullmatch("[,;] ".join(forms), answer) is not None


def _numbers_of(unit: str) -> tuple[str, str]:
    return unit, singular(unit)


def _is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) or read_matched_number(cell) is not None


def _is_sentence_form(record: dict[str, Any], cells: list[str]) -> bool:
    if record["answer_type"] == "boolean":
        return bool(record["verbose_answer"].startswith(f"{record['answer']},"))
    return all(_names(record["verbose_answer"], cell) for cell in cells)


def questions(records: pl.DataFrame) -> Outcome:
    faults = []
    rows = records.select("record_id", "question", "question_variants", "sql_query").iter_rows()
    for record_id, question, variants, sql in rows:
        named = list(_named_in(sql))
        if question not in variants or not all(_names(variant, text) for variant in variants for text in named):
            faults.append(record_id)
    return none_of(faults, records.height, "questions are not among their wordings, or lack a name that their SQL has")


def _named_in(sql: str) -> Iterator[str]:
    is_listed = False
    for before, literal in _LITERAL.findall(sql):
        is_listed = before.endswith(_BEFORE_NAMES) or (is_listed and before in _BETWEEN_NAMES)
        if is_listed or before.endswith(_BEFORE_A_NAME):
            yield literal.replace("''", "'")


def _names(sentence: str, text: str) -> bool:
    if text in sentence:
        return True
    # A sentence may begin with it, and does not end in two full stops.
    forms = (text.rstrip("."), bare(text, "date"), in_sentence(text, unit_style(None)))
    return any(form.upper() in sentence.upper() for form in forms)
