"""Dates, times and numbers, rewritten in one notation: "15th April 1967", "15:00", "1200000"."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache

from raquel2_assets.english.dates import MONTHS, TIME, date_readings
from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.numbers import NUMBER, ORDINALS, read_matched_number, read_number
from raquel2_assets.evaluation.marking.words import normalized

_MONTHS = {month[:3].lower(): month for month in MONTHS}
_TENS = "|".join(f"{stem}ty" for stem in ("twen", "thir", "for", "fif", "six", "seven", "eigh", "nine"))
_ONES = "|".join(["one|two|three|four|five|six|seven|eight|nine", *list(ORDINALS)[1:10]])
_BOUNDS = {"<": "under", "≤": "under", ">": "over", "≥": "over", "≠": "not", "!": "not"}


def _spoken_year(found: re.Match[str]) -> str:
    century, rest = read_number(found[1]), read_number(found[2])
    return f"{century}{rest:0>2}" if century and rest else found[0]


def _number(found: re.Match[str]) -> str:
    is_single = found[0].isalpha() or found[0][-1].isdigit() or len(found[0]) > 200
    return found[0] if is_single else read_matched_number(found[0]) or found[0]


@lru_cache(maxsize=2**12)
def _time(text: str, kind: str | None) -> str:
    digits = re.findall(r"\d+", text)
    if kind == "date" and (readings := date_readings(text)):
        year, month, day = map(int, readings[0].split("-"))
        # Where the day cannot be told from the month, both become ordinals: "5th 11th 1991".
        return f"{digits[0]}th {digits[1]}th {year}" if readings[1:] else f"{day}th {MONTHS[month - 1]} {year}"
    if kind in ("month", "day"):
        name = next(_MONTHS[word[:3]] for word in re.findall("[a-z]+", text.casefold()) if word[:3] in _MONTHS)
        return f"{name} {digits[0]}" if kind == "month" else f"{digits[0]}th {name}"
    if kind == "time_of_day" and (half := re.search(r"([ap])\.?m\b", text.lower())):
        return f"{int(digits[0]) % 12 + 12 * (half[1] == 'p')}:{digits[1] if digits[1:] else '00'}"
    return text


_Rewrite = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]
_NOTATIONS: list[_Rewrite] = [
    (re.compile(r"(?<=\d)\{,\}|[T ]00:00:00"), ""),
    (re.compile(r"(?<![\d+][ -])(?<![\w.+])\d{1,3}(?: \d{3})+(?![ -]?\d)"), lambda found: found[0].replace(" ", "")),
    (re.compile(r"(?<!\S)(?=\.\d)"), "0"),
    (
        re.compile(r"(?<![\d.])(\d{1,20}(?:\.\d{1,20})?)(?: ?(?:[×x*]|\\times) ?10\^\{?|e\+?)(-?\d\d?)\b\}?"),
        lambda found: f"{Decimal(found[1]).scaleb(int(found[2])):f}",
    ),
    (re.compile(r"(?<![\w.])(\d{1,3}(?:\.\d{1,3})?)k\b"), lambda found: f"{Decimal(found[1]) * 1000:.0f}"),
    (re.compile(r"(?<=\d)bn\b"), " billion"),
    (re.compile(r"\b(1\d|20)(\d\d[-–])(?=\d\d(?![-–]?\d))"), r"\1\2\1"),  # 1961–62
    # Not the arrow "-> 42", nor the comparison "1950 < 1960".
    (re.compile(r"(?<![-=\w|>/])(?<!\d )([<>≤≥≠]|!(?==))=? ?(?=\d)"), lambda found: f"{_BOUNDS[found[1]]} "),
    (re.compile(r"(?<![\w.,])(\d[\d,]{0,20})\+(?! ?\d)"), r"over \1"),
]
_PHRASES: list[_Rewrite] = [
    (re.compile(r"\b(AB?|[BO])[ -]([Pp]ositive|[Nn]egative)\b"), lambda found: found[1] + "-+"[found[2][0] in "Pp"]),
    (re.compile(r"\bper cent\b"), "percent"),
    (re.compile(r"\ba dozen\b"), "12"),
    (re.compile(rf"\b({_TENS}) (?=(?:{_ONES})\b)", re.I), r"\1-"),
    (
        re.compile(rf"\b(eighteen|nineteen|twenty)[ -]((?:{_TENS})(?:-\w+)?|ten|\w+teen|oh[ -]\w+)\b", re.I),
        _spoken_year,
    ),
]
_MINUS = re.compile(rf"(?<!\d )(?<!or )\b(?:minus|negative) ({NUMBER.pattern})", re.IGNORECASE)

_SIGN_WORDS, _MONTH_WORDS = frozenset({"minus", "negative"}), normalized(listed("months"))
_SCALE_WORDS = frozenset({"hundred", "thousand", "million", "billion", "trillion", "bn"})
_PHRASE_WORDS = normalized(["positive", "negative", "cent", "dozen", "eighteen", "nineteen", *_TENS.split("|")])
_TRIGGERS = _SIGN_WORDS | _SCALE_WORDS | _PHRASE_WORDS | _MONTH_WORDS
# A digit beside one of these marks. Patterns that begin with a digit are the quickest to search for.
_HAS_MARKS = re.compile(r"\d(?:(?<=[<>≤≥≠=.$£€]\d)|(?<=[<>≤≥≠=] \d)|[{+ke×*–]|bn| [\d×x*\\]|[-/]\d| ?[ap]\.?m)", re.I)


def in_one_notation(text: str, words: list[str]) -> str:
    """`words` holds the text's normalized words, which tell at little cost which rewrites can apply."""
    has_digit = not text.isascii() or len(text.encode().translate(None, b"0123456789")) < len(text)
    cues, has_marks = _TRIGGERS.intersection(words), has_digit and _HAS_MARKS.search(text)
    if not cues and not has_marks and "ty-" not in text:
        return text
    is_spoken = cues & _PHRASE_WORDS or "ty-" in text
    for pattern, replacement in (*(_NOTATIONS if has_marks else ()), *(_PHRASES if is_spoken else ())):
        text = pattern.sub(replacement, text)
    if has_marks or (has_digit and cues & _MONTH_WORDS):
        text = TIME.sub(lambda found: _time(found[0], found.lastgroup), text)
    if has_marks or cues & _SCALE_WORDS:
        text = NUMBER.sub(_number, text)
    return _MINUS.sub(lambda found: f"-{read_number(found[1])}", text) if cues & _SIGN_WORDS else text
