"""A table with one row for each entity becomes QA rows, one for each filled cell."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import polars as pl

from raquel2_assets.english.dates import DATE, MONTHS, date_readings
from raquel2_assets.english.labels import is_verbal, read_label
from raquel2_assets.english.lexicon import PREPOSITIONS, listed
from raquel2_assets.english.morphology import is_plural
from raquel2_assets.english.text import spelling_key
from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.choice_rows import one_line
from raquel2_assets.sources.messages import listed_rows
from raquel2_assets.sources.schema import SOURCE_QA

Column = list[list[str]]
"""Each cell's values: none if it is empty, and several if it is a list."""

YES_NO = frozenset({"yes", "no", "true", "false", "y", "n"})
_MISSING = re.compile(r"(?i:#?n/a|null|nan|unknown)|#[A-Z/0]+[!?]|<NA>|\\N|\W*")
_UNNAMED = re.compile(r"column_\d+|unnamed:?_\d+")
_KEY_COLUMN = re.compile(r"(?:^|_)(?:no|number|code|key)$|id$")
_NUMERIC_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[T ]00:00(?::00(?:\.0+)?)?Z?$")
_BRACKETED_LIST = re.compile(r"""\[\s*(?:(?:"[^"]*"|'[^']*')\s*,?\s*)*\]""")
_MEASUREMENT = re.compile(r"\W?[\d.,]+%?")
_SHORT_HEADERS = {"phone": "phone number", "email": "email address", "zip": "ZIP code", "dob": "date of birth"}
_PLAIN_NUMBER = re.compile(r"-?[$£€]?(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.[0-9]+)?%?")
_DECIMAL_COMMA = re.compile(r"-?[\d. ]+,\d+")
_ITEM_WORDS = 5
_SCHEMA = {"row": pl.UInt32()} | {
    name: SOURCE_QA[name] for name in ("subject", "question", "answer", "attribute", "attribute_values")
}


def cell_rows(
    table: pl.DataFrame, subject_column: str, left_out: Collection[str], where: object
) -> tuple[pl.DataFrame, list[str]]:
    """The QA rows, each with the `row` of the table that it comes from, and notes on the reading."""
    notes: list[str] = []
    names = [name for name in table.columns if name not in (subject_column, *left_out) and not _UNNAMED.fullmatch(name)]
    columns = {name: _with_plain_dates(name, _values(table[name]), notes) for name in names}
    columns = {name: column for name, column in columns.items() if any(column)}
    notes += filter(None, (_stray_text_note(name, column) for name, column in columns.items()))
    if not columns:
        raise UserError(f"{where} has no filled column beside '{subject_column}' and the forget set's. Add one.")
    limits.check_shape(sum(map(bool, (cell for column in columns.values() for cell in column))), 1, f"{where}, as QA,")
    if table[subject_column].dtype != pl.String:
        raise UserError(f"{where}: '{subject_column}' holds lists. Name a column with one name a row.")
    if table[subject_column].has_nulls():
        blank = listed_rows(table[subject_column].is_null())
        notes.append(f"Warning: '{subject_column}' is blank in {blank} of the table, which give no fact.")
    given = [one_line(name or "") for name in table[subject_column]]
    subjects = _distinct_subjects(given, columns, where)
    if renamed := [new for new, old in zip(subjects, given, strict=True) if new != old]:
        notes.append(f"{len(renamed):,} rows share their name with another, and are told apart as in '{renamed[0]}'.")
    questions = {name: _question(name, column) for name, column in columns.items()}
    rows = [
        (at, subject, subject.join(questions[name]), "; ".join(column[at]), name, column[at])
        for at, subject in enumerate(subjects)
        for name, column in columns.items()
        if subject and column[at]
    ]
    reading = f"Read as a table of entities: each filled cell of {', '.join(columns)} is one QA row and its facts."
    return pl.DataFrame(rows, _SCHEMA, orient="row"), [reading, *notes]


def _values(column: pl.Series) -> Column:
    if column.dtype == pl.List:
        cells = [[item for item in cell or () if item] for cell in column.to_list()]
    else:
        cells = _split_lists(column.name, [cell or "" for cell in column])
    cells = [[_MIDNIGHT.sub("", one_line(item).replace("−", "-")) for item in cell] for cell in cells]
    # NA is Namibia in a column of country codes.
    are_codes = all(re.fullmatch(r"[A-Z]{2}|", item) for cell in cells for item in cell)
    return [
        [item for item in dict.fromkeys(cell) if not _MISSING.fullmatch(item) and (are_codes or item != "NA")]
        for cell in cells
    ]


def _split_lists(name: str, cells: list[str]) -> Column:
    """A comma also stands within one value ("Leeds, UK"), so it parts values only under a plural header."""
    if all(_BRACKETED_LIST.fullmatch(cell) for cell in cells if cell):
        return [[item[1:-1] for item in re.findall(r""""[^"]*"|'[^']*'""", cell)] for cell in cells]
    words = read_label(name).words
    is_several = is_plural(words[-1]) and "of" not in words
    for separator in (r"\s*[;|\n]\s*", r"(?<!\d),\s*|,\s+") if is_several else (r"\s*[;|]\s*",):
        split = [re.split(separator, cell) for cell in cells]
        items = [item for cell in split if len(cell) > 1 for item in cell]
        recurs = not set(cells).isdisjoint(filter(None, items))
        if items and (is_several or recurs) and all(len(item.split()) <= _ITEM_WORDS for item in items):
            return split
    return [[cell] for cell in cells]


def _with_plain_dates(name: str, column: Column, notes: list[str]) -> Column:
    """One 25/03/1990 shows that the column's 05/11/1991 has its day first, so the month is written out."""
    values = {value for cell in column for value in cell}
    if not all(map(DATE.fullmatch, values)) or all(len(date_readings(value)) < 2 for value in values):
        return column
    numeric = {
        value: [int(part) for part in found.groups()] for value in values if (found := _NUMERIC_DATE.fullmatch(value))
    }
    orders = [at for at in (0, 1) if all(0 < parts[at] <= len(MONTHS) for parts in numeric.values())]
    if len(orders) != 1:
        notes.append(
            f"'{name}' does not show whether the day or the month comes first, so its dates are kept as text and never "
            "compared. Write them as 1991-11-05 to have them compared."
        )
        return column
    month = orders[0]
    written = {value: f"{parts[1 - month]} {MONTHS[parts[month] - 1]} {parts[2]}" for value, parts in numeric.items()}
    return [[written.get(value, value) for value in cell] for cell in column]


def _stray_text_note(name: str, column: Column) -> str | None:
    values = [value for cell in column for value in cell]
    odd = [value for value in values if not _PLAIN_NUMBER.fullmatch(value)]
    decimal_commas = [value for value in odd if _DECIMAL_COMMA.fullmatch(value)]
    if not odd or 2 * (len(odd) - len(decimal_commas)) > len(values):
        return None
    return f"'{name}' is kept as text and never compared, since {odd[0][:40]!r} is not a number such as -1234.5."


def _distinct_subjects(names: list[str], columns: dict[str, Column], where: object) -> list[str]:
    """Namesakes are two entities unless their rows are equal. An id, or else another cell, tells them apart."""
    namesakes: dict[str, list[int]] = defaultdict(list)
    for at, name in enumerate(names):
        namesakes[spelling_key(name)].append(at)
    subjects, keys_first = list(names), sorted(columns, key=lambda name: _rank(name, columns[name]))
    for rows in (rows for key, rows in namesakes.items() if key and len(rows) > 1):
        if (entities := len({repr([column[at] for column in columns.values()]) for at in rows})) == 1:
            continue
        for name in keys_first:
            cells = ["; ".join(columns[name][at]) for at in rows]
            if all(cells) and len(set(map(spelling_key, cells))) == entities:
                for at, cell in zip(rows, cells, strict=True):
                    subjects[at] = f"{names[at]} ({' '.join(read_label(name).words)} {cell})"
                break
        else:
            raise UserError(
                f"{where}: rows {rows[0]} and {rows[1]} (counting from 0) are both named {names[rows[0]][:60]!r}, and "
                "no one column tells all such rows apart. Give each entity one row, and namesakes an id column."
            )
    return subjects


def _rank(name: str, column: Column) -> tuple[bool, bool]:
    """As a way to tell namesakes apart: an id is best, and a measurement worst."""
    is_measured = all(_MEASUREMENT.fullmatch(value) for cell in column for value in cell)
    return not _KEY_COLUMN.search(name), is_measured and "year" not in name


def fuller_noun(name: str, values: Iterable[str]) -> str | None:
    """What a short header stands for. Whole numbers under `cylinders` are the number of cylinders."""
    words, unit = read_label(name)
    if words[-1] in _SHORT_HEADERS:
        return " ".join((*words[:-1], _SHORT_HEADERS[words[-1]]))
    is_count = is_plural(words[-1]) and not unit and "of" not in words and all(map(str.isdecimal, values))
    return f"number of {' '.join(words)}" if is_count else None


def _question(name: str, column: Column) -> tuple[str, str]:
    """What stands before the subject, and after it."""
    label = read_label(name)
    noun, unit = " ".join(label.words), f", in {label.unit}" if label.unit else ""
    is_flag = all(value.lower() in YES_NO for cell in column for value in cell)
    if is_flag or is_verbal(label) or label.words[-1] in PREPOSITIONS:
        return "What is recorded for ", f' under "{noun}"{unit}?'
    if fuller := fuller_noun(name, (value for cell in column for value in cell)):
        return f"What is the {fuller} of ", "?"
    asking = "Who" if label.words[-1] in listed("person_nouns") else "What"
    verb = "are" if is_plural(label.words[-1]) and "of" not in label.words and not label.unit else "is"
    return f"{asking} {verb} the {noun} of ", f"{unit}?"
