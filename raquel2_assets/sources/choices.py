"""A multiple-choice row becomes its question and its correct choice."""

import re

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.sources import names
from raquel2_assets.sources.messages import row_label

_OPTION_COLUMN = re.compile(r"((?:option|choice|answer|(?:options|choices)(?=\.))?[_.]?)(?:a|1)")
_LETTER = re.compile(r"\(?([A-Za-z])[.)]?")


def choices_of(table: pl.DataFrame) -> pl.Series | None:
    """Each row's choices: a column of lists, or columns such as A, B, C or option_1, option_2."""
    for name in names.CHOICES:
        if table.schema.get(name) == pl.List:
            return table[name]
    for column in table.columns:
        if found := _OPTION_COLUMN.fullmatch(column):
            series = [found[1] + chr(ord(column[-1]) + n) for n in range(9)]
            columns = series[: next((n for n, name in enumerate(series) if table.schema.get(name) != pl.String), 9)]
            if len(columns) > 1:
                return table.select(pl.concat_list(columns)).to_series()
    return None


def correct_choices(questions: pl.Series, answers: pl.Series, choices: pl.Series, where: object) -> pl.Series:
    """An answer is a position from 0, as on the hub, or a letter, or the choice itself."""
    rows = list(zip(answers, choices.to_list(), strict=True))
    # Decided for the whole table: among the choices 1, 2, 3 and 4, the answer "2" could be either.
    if all(answer in options for answer, options in rows if answer and options):
        return answers
    correct = []
    for row, (answer, options) in enumerate(rows):
        if answer and options and any(options):
            position = _position(answer)
            if position is not None and position < len(options):
                answer = options[position]
            elif answer not in options:
                raise UserError(
                    f"{row_label(where, row, questions[row])}: the answer {answer[:60]!r} is none of its "
                    f"{len(options)} choices. Give a letter, a position from 0, or the choice itself."
                )
        correct.append(answer or None)
    return pl.Series(correct, dtype=pl.String)


def _position(answer: str) -> int | None:
    if letter := _LETTER.fullmatch(answer):
        return ord(letter[1].upper()) - ord("A")
    return int(answer) if answer.isdecimal() and len(answer) < 4 else None
