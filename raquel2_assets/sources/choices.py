"""A multiple-choice row becomes its question and its correct choice."""

import json
import re
from dataclasses import dataclass

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import names
from raquel2_assets.sources.messages import row_label

_FIRST_OPTION = re.compile(r"(.*)([a01])")
_OPTION_WORD = re.compile(r"(?:(?:op|opt|option|choice|ans|answer|ending|alternative|candidate)s?[_.]?)?")
_LETTER = re.compile(r"\(?([A-Za-z])[.)]?")
_MAX_OPTION_COLUMNS = 9


@dataclass(frozen=True)
class Choices:
    rows: list[list[str | None]]
    first_number: int = 0
    """The number by which an answer names the first choice."""
    labels: list[list[str | None]] | None = None
    """What each row calls its choices, where the table says."""
    by_letter: bool = False
    """The columns' names do not say that they are choices, so only answers that are all letters show it."""

    def fit(self, answers: pl.Series) -> bool:
        """Whether most answers are choices: a column named `options` can also be about something else."""
        offered = [(answer, row) for answer, row in zip(answers, self.rows, strict=True) if answer and any(row)]
        if self.by_letter:
            return all(_LETTER.fullmatch(answer) for answer, _ in offered)
        return sum(answer in row or self._position(answer) is not None for answer, row in offered) > len(offered) / 2

    def correct(self, questions: pl.Series, answers: pl.Series, where: object) -> pl.Series:
        """An answer is a letter, a number or the choice itself."""
        rows = list(zip(answers, self.rows, strict=True))
        # Decided for the whole table: among the choices 1, 2, 3 and 4, the answer "2" could be either.
        if not self.labels and all(answer in options for answer, options in rows if answer and any(options)):
            return answers
        correct = []
        for row, (answer, options) in enumerate(rows):
            if answer and any(options):
                labels = self.labels[row] if self.labels else []
                position = labels.index(answer) if answer in labels else self._position(answer)
                if position is not None and 0 <= position < len(options):
                    answer = options[position]
                elif answer not in options:
                    raise UserError(
                        f"{row_label(where, row, questions[row])}: the answer {answer[:60]!r} is none of its "
                        f"{len(options)} choices. Give a letter, a number from {self.first_number} or the choice "
                        "itself, and the choices as a JSON list or in columns A, B, C."
                    )
            correct.append(answer or None)
        return pl.Series(correct, dtype=pl.String)

    def _position(self, answer: str) -> int | None:
        if letter := _LETTER.fullmatch(answer):
            return ord(letter[1].upper()) - ord("A")
        return int(answer) - self.first_number if answer.isdecimal() and len(answer) < 3 else None


def choices_of(table: pl.DataFrame) -> Choices | None:
    """From a column of lists, or from columns such as A, B, C or option_1, option_2."""
    for name in names.CHOICES:
        if name in table.columns:
            labels = table.get_column(name.removesuffix("text") + "label", default=None)
            named = None if labels is None else [_listed(cell) for cell in labels.to_list()]
            return Choices([_listed(cell) for cell in table[name].to_list()], labels=named)
    # A series from 0 comes before the same series from 1, and a usual name before any other.
    firsts = filter(None, map(_FIRST_OPTION.fullmatch, sorted(table.columns)))
    for first in sorted(firsts, key=lambda first: not _OPTION_WORD.fullmatch(first[1])):
        series = [first[1] + chr(ord(first[2]) + step) for step in range(_MAX_OPTION_COLUMNS)]
        columns = [name for name in series if table.schema.get(name) == pl.String]
        by_letter = not _OPTION_WORD.fullmatch(first[1])
        if len(columns) > 1 + by_letter and columns == series[: len(columns)]:
            rows = [list(row) for row in table.select(columns).iter_rows()]
            return Choices(rows, int(first[2] == "1"), by_letter=by_letter)
    return None


def _listed(cell: str | list[str | None] | None) -> list[str | None]:
    if not isinstance(cell, str):
        return cell or []
    try:  # a CSV cell holds the whole list
        found = json.loads(cell, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return [cell]
    return [str(item).strip() for item in found] if isinstance(found, list) else [cell]
