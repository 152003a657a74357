"""Finding a value in its row."""

import re

from raquel2_assets.benchmarks.relations import ValueType
from raquel2_assets.english.dates import DATE, date_readings, read_year
from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.numbers import NUMBER, read_matched_number, read_number
from raquel2_assets.english.sentences import Span
from raquel2_assets.english.text import WRITTEN_WORD, fold, words
from raquel2_assets.facts.candidates import Candidate, Row

_GRADE_LETTERS = 2
"""A dash after so short a word is a sign, as in "A-", and not punctuation."""
_SIGNS = re.compile(r"^-(?=\d)|(?<=\w)[+#]+|-$")
_SIGN_BEFORE = re.compile(r"(?<![\w-])[-−]$")
_SIGNS_AFTER = re.compile(r"[+#]+|-(?![\w-])")
MAX_ROWS_SEARCHED = 200
"""For one fact. Where more rows have both its subject and its value, it is doubtful at the least."""


def with_span(candidate: Candidate, value_type: ValueType, row: Row) -> Candidate:
    """With the span that its proposer gave, if the value begins with that text, or else one that is found."""
    span, value = candidate.span, candidate.value.lower()
    written = getattr(row, span.field)[span.start : span.end].lower() if span else ""
    # "Edric", of "Edric and Maud Quorne", stands for "Edric Quorne".
    holds = written == value or (
        written and value.startswith(f"{written} ") and value[len(written) :] in row.answer.lower()
    )
    return candidate if holds else candidate._replace(span=locate(candidate.value, value_type, row))


def locate(value: str, value_type: ValueType, row: Row) -> Span | None:
    """Where the row has the value, however it writes a date or a number, and whatever its case and accents."""
    for field, text in row.fields:
        if found := _find(value, value_type, text):
            return Span(field, *found)
    return None


def _find(value: str, value_type: ValueType, text: str) -> tuple[int, int] | None:
    if value_type == "date" and (dates := set(date_readings(value))):
        return next((found.span() for found in DATE.finditer(text) if dates & set(date_readings(found[0]))), None)
    if value_type == "number" and (number := read_number(value)):
        return next((found.span() for found in NUMBER.finditer(text) if read_matched_number(found[0]) == number), None)
    if value_type in ("date", "year"):
        value = read_year(value) or value
    for spelling in (value, *other_names(value)):
        # "US" is a country and "us" is not.
        if (spelling is value or spelling in text) and (found := _find_words(spelling, text)):
            return found
    return None


def _find_words(value: str, text: str) -> tuple[int, int] | None:
    wanted = words(value)
    if not wanted or wanted[0] not in fold(text):
        return None
    tokens = list(WRITTEN_WORD.finditer(text))
    folded = [fold(token[0]) for token in tokens]
    *leading, last = wanted
    # "Both were pilots" states "pilot".
    endings = (last, f"{last}s", f"{last}es", f"{last[:-1]}ies")
    for end in range(len(leading), len(tokens)):
        matches = folded[end] in endings and folded[end - len(leading) : end] == leading
        if matches and (found := _with_signs(value, text, tokens[end - len(leading)].start(), tokens[end].end())):
            return found
    return None


def _with_signs(value: str, text: str, start: int, end: int) -> tuple[int, int] | None:
    """The span with the signs that belong to it, if they are the value's own: "C" is not in "C++", nor "-5" in "5"."""
    if text[start].isdigit() and _SIGN_BEFORE.search(text, max(0, start - 1), start):
        start -= 1
    if (after := _SIGNS_AFTER.match(text, end)) and (after[0] != "-" or end - start <= _GRADE_LETTERS):
        end = after.end()
    return (start, end) if _signs(text[start:end]) == _signs(value) else None


def _signs(text: str) -> list[str]:
    return _SIGNS.findall(text.replace("−", "-"))
