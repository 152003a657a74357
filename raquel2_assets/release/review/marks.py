"""Reading a marked sheet. Facts are found by id, since a spreadsheet may sort the rows and change the values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import polars as pl

from raquel2_assets.benchmarks.corrections import Correction, Replacement
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.relations import ValueType
from raquel2_assets.benchmarks.review import Review
from raquel2_assets.english.dates import date_readings
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.text import match_key
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.facts.candidates import Row, read_rows
from raquel2_assets.facts.grounding import locate
from raquel2_assets.release.reader import ReleasedBenchmark
from raquel2_assets.release.review.sample import named_fact, sort_key
from raquel2_assets.release.review.sheet import RANDOM
from raquel2_assets.sources.tables import read_table

REASONS = {"wrong": "Marked wrong in review.", "corrected": "Corrected in review."}
"""Of a correction whose row has no note."""

_PARTS = ("subject", "relation", "value")
_ID = re.compile(r"(?:fact:)?\s*([0-9a-f]{16})")
_SEED = re.compile(rf"{RANDOM}\W+seed\s*(-?\d+)", re.IGNORECASE)
# "x" is left out: it is a tick to some people and a cross to others.
_VERDICTS = {
    **dict.fromkeys(("right", "correct", "ok", "yes", "y", "true", "1", "✓", "✔"), "right"),
    **dict.fromkeys(("wrong", "incorrect", "no", "n", "false", "0", "✗", "✘"), "wrong"),
    **dict.fromkeys(("corrected", "fixed"), "corrected"),
    **dict.fromkeys(("", "?", "unsure", "skip"), ""),
}
_PROBLEMS_SHOWN = 10


@dataclass
class SheetMarks:
    facts: dict[str, Correction | None] = field(default_factory=dict)
    """By the id of each marked fact, its correction, or None if it is right."""
    sampled: dict[str, int] = field(default_factory=dict)
    """The seed that drew each marked fact of the random part."""
    unmarked: int = 0
    gone: int = 0
    """Marked facts that the release no longer has."""

    def added_to(self, earlier: Review | None) -> Review:
        """The sample ends at its last marked fact, so one who stops early has a smaller random sample."""
        earlier = earlier or Review()
        seed = earlier.seed if earlier.sample_through else min(self.sampled.values(), default=earlier.seed)
        ends = [fact_id for fact_id, own in self.sampled.items() if own == seed]
        end = max(filter(None, (*ends, earlier.sample_through)), key=lambda own: sort_key(seed, own), default=None)
        right = {fact_id for fact_id in (*earlier.right, *self.facts) if self.facts.get(fact_id) is None}
        return Review(seed=seed, sample_through=end, right=tuple(sorted(right)))


def read_marks(path: Path, benchmark: ReleasedBenchmark, definition: Definition) -> SheetMarks:
    """Nothing is returned unless every row makes sense."""
    table = read_table(path).select(pl.col(pl.String)).fill_null("")
    if missing := [name for name in ("id", "part", "verdict") if name not in table.columns]:
        raise UserError(f"{path} has no column '{missing[0]}'. Keep the columns that `raquel2 review --out` wrote.")
    reader, marks, problems = _RowReader(benchmark, definition), SheetMarks(), []
    for cells in table.iter_rows(named=True):
        try:
            reader.add({name: cell.strip() for name, cell in cells.items()}, marks)
        except UserError as error:
            fact = " | ".join(filter(None, (cells.get(name, "")[:60] for name in ("id", *_PARTS))))
            problems.append(f"\n  {fact}: {error}")
    if problems:
        more = f"\n  ... and {len(problems) - _PROBLEMS_SHOWN:,} more" * (len(problems) > _PROBLEMS_SHOWN)
        raise UserError(f"{path} was not applied. Fix these rows:{''.join(problems[:_PROBLEMS_SHOWN])}{more}")
    if marks.gone and not marks.facts:
        raise UserError(f"No fact marked in {path} is in {benchmark.name}. Name the release that the sheet came from.")
    if not marks.facts:
        raise UserError(f"Nothing is marked in {path}. Write right, wrong or corrected under `verdict`, and save it.")
    return marks


class _RowReader:
    def __init__(self, benchmark: ReleasedBenchmark, definition: Definition) -> None:
        facts = benchmark.facts().select("fact_id", *_PARTS, "qa_indices").collect()
        # After a build, a fact marked wrong is left in its correction alone.
        self._facts: dict[str, dict[str, Any]] = {named_fact(own): dict(own) for own in definition.corrections}
        self._facts |= facts.rows_by_key("fact_id", named=True, unique=True)
        self._rows = read_rows(benchmark.source_qa().collect())
        self._relations = {*facts["relation"], *definition.relations}
        self._types = _value_types(benchmark.entry.definition.get("relations"))

    def add(self, cells: dict[str, str], marks: SheetMarks) -> None:
        written = cells["verdict"].lstrip("'").rstrip(".!\ufe0f").casefold()
        if (verdict := _VERDICTS.get(written)) is None:
            raise UserError(f"'{cells['verdict'][:60]}' is no verdict. Write right, wrong or corrected, or nothing.")
        new = {part: cell for part in _PARTS if (cell := cells.get(f"corrected_{part}"))}
        found = _ID.fullmatch(cells["id"].lstrip("'").lower())
        if found is None or (fact := self._facts.get(found[1])) is None:
            if found is None and (verdict or new):
                raise UserError("its id is missing or changed. Restore it from a new sheet.")
            marks.gone += bool(verdict or new)
            marks.unmarked += bool(found and not verdict and not new)
            return
        cited = fact.get("qa_indices") or map(int, re.findall(r"qa:(\d{1,9})", cells.get("rows", "")))
        rows = [self._rows[qa_index] for qa_index in cited if qa_index in self._rows]
        new = {
            part: cells[part] for part in ("subject", "value") if _is_retyped(cells.get(part, ""), fact[part], rows)
        } | new
        replacement = self._replacement(new, fact, rows)
        if replacement and verdict == "right":
            raise UserError("it is marked right, but its fact is changed. Mark it corrected, or undo the change.")
        if not replacement and verdict == "corrected":
            raise UserError("it is marked corrected, but nothing is new. Fill in `corrected_value`, or mark it wrong.")
        if not (verdict or replacement):
            marks.unmarked += 1
            return
        fact_id, correction = found[1], None
        if verdict != "right":
            reason = cells.get("note") or REASONS["corrected" if replacement else "wrong"]
            triple = {part: fact[part] for part in _PARTS}
            correction = Correction.checked(**triple, reason=reason, replacement=replacement, fact_id=fact_id)
        if marks.facts.setdefault(fact_id, correction) != correction:
            raise UserError("another row marks this fact differently. Keep one of the two.")
        if seed := _SEED.match(cells["part"]):
            marks.sampled[fact_id] = int(seed[1])

    def _replacement(self, new: dict[str, str], fact: dict[str, Any], rows: list[Row]) -> Replacement | None:
        new = {part: text for part, cell in new.items() if (text := _unguarded(cell)) and text != fact[part]}
        relation = new.get("relation", fact["relation"])
        if "relation" in new and relation not in self._relations:
            raise UserError(f"there is no relation '{relation}'. {suggestion(relation, self._relations)}")
        if "value" in new and rows:
            new["value"] = _as_in_rows(new["value"], self._types.get(relation, "text"), rows)
        changed = {part: text for part, text in new.items() if text != fact[part]}
        return Replacement.checked(**changed) if changed else None


def _value_types(relations: object) -> dict[str, ValueType]:
    known = relations.items() if isinstance(relations, Mapping) else ()
    return {
        name: own["type"] for name, own in known if isinstance(own, dict) and own.get("type") in get_args(ValueType)
    }


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a cell as text."""
    return " ".join(cell.removeprefix("'").split())


def _as_in_rows(value: str, value_type: ValueType, rows: list[Row]) -> str:
    """A spreadsheet turns a typed "June 4, 1934" into 1934-06-04 and 00417 into 417, so the row's spelling is taken."""
    readings: list[ValueType] = [value_type, "date"]
    if re.fullmatch(r"[\d.,]+", value):
        readings.append("number")
    for reading in readings:
        for row in rows:
            if (reading != "date" or date_readings(value) or value_type == "date") and (
                span := locate(value, reading, row)
            ):
                written = getattr(row, span.field)[span.start : span.end]
                return value if reading == value_type not in ("date", "number") else " ".join(written.split())
    raise UserError(
        f"its text does not contain '{value[:60]}'. Write the value as the text does (after an apostrophe, if the "
        "spreadsheet changes it), or mark the fact wrong."
    )


def _is_retyped(cell: str, stored: str, rows: list[Row]) -> bool:
    """Whether the user wrote other words of the text over the cell. What a spreadsheet does to one is not that."""
    typed = _unguarded(cell)
    if not match_key(typed) or match_key(typed) == match_key(stored) or "?" in typed:
        return False
    if re.fullmatch(r"[\W\d]+", typed) and read_number(typed) and read_number(typed) == read_number(stored):
        return False
    if set(date_readings(typed)) & set(date_readings(stored)):
        return False
    return any(locate(typed, "text", row) for row in rows)
