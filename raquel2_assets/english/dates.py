"""Dates, years and other times, as English text writes them."""

import datetime
import re

from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.numbers import ORDINALS

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH_NUMBERS = {month[:3].lower(): number for number, month in enumerate(MONTHS, 1)}
_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:Sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?)"
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|{'|'.join(sorted(ORDINALS, key=len, reverse=True))})"
_OF_YEAR = r",? (?:(?:in|of) (?:the year (?:of )?)?)?\d{4}"
DATE = re.compile(
    rf"\b(?:{_MONTH} (?:the )?{_DAY}{_OF_YEAR}|{_DAY} (?:day )?(?:of )?{_MONTH}{_OF_YEAR}"
    rf"|\d\d?-{_MONTH}-\d{{4}}"
    r"|\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?!\d)",
    re.IGNORECASE,
)
YEAR_WITH_ERA = re.compile(r"(?<![\w,.])(?:\d{1,4} ?(?:BCE?|AD|CE)\b|AD \d{1,4}\b)")
YEAR = re.compile(r"(?<![\w.$£€])(?:1\d|2[01])\d\d(?!\w|[.,]\d)")
_CAPITAL_MONTH = rf"(?-i:(?=[A-Z]))(?:{'|'.join(sorted(listed('months'), reverse=True))})\b"
_DAY_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
_TIMES = {
    "date": DATE.pattern,
    "month": rf"{_CAPITAL_MONTH},? (?:of )?\d{{4}}",
    "day": rf"{_DAY_NUMBER} (?:of )?{_CAPITAL_MONTH}|{_CAPITAL_MONTH} {_DAY_NUMBER}\b",
    "time_of_day": r"\d\d?(?::\d\d)? ?[ap]\.?m\b\.?|\d\d?:\d\d(?: (?-i:[A-Z]{3,4})\b)?",
    "period": r"(?:(?:early|mid|late)[ -])?(?:\d{3}0s|\d\d?(?:st|nd|rd|th) century(?: BCE?)?)"
    r"|\d{4}(?:[-–/]| to )\d{2,4}|\d[\d,]{0,20} ?(?:BCE?|AD|CE)\b|AD \d+",
    "year": r"(?:1\d|2[01])\d\d(?![.,]\d)",
}
TIME = re.compile(
    rf"(?<![\w$£€.-])(?:{'|'.join(f'(?P<{name}>{pattern})' for name, pattern in _TIMES.items())})(?!\w)", re.IGNORECASE
)
SEASON = re.compile(
    rf"\b(?:(?:early|mid|late)[ -])?(?:(?i:{_CAPITAL_MONTH})|spring|summer|autumn|winter)\b(?! to | and |-)"
)


def date_readings(text: str) -> list[str]:
    """Each ISO date that the text may mean: two for 05/11/1991, none where it holds no whole, real date."""
    found = DATE.search(text)
    if not found:
        return []
    written = found[0].lower()
    numbers = [int(digits) for digits in re.findall(r"\d+", written)]
    tokens = re.findall(r"[a-z]+(?:-[a-z]+)?", written)
    if month := next((_MONTH_NUMBERS[token[:3]] for token in tokens if token[:3] in _MONTH_NUMBERS), None):
        day = next((ORDINALS[token] for token in tokens if token in ORDINALS), numbers[0])
        candidates = [(numbers[-1], month, day)]
    elif written[:4].isdigit():
        candidates = [(numbers[0], numbers[1], numbers[2])]
    else:
        candidates = [(numbers[2], numbers[0], numbers[1]), (numbers[2], numbers[1], numbers[0])]
    return sorted({date for candidate in candidates if (date := _iso(*candidate))})


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return datetime.date(year, month, day).isoformat()
    except ValueError:
        return None


def read_year(text: str) -> str | None:
    """The one year that the text holds: "1020", or "1250 BC"."""
    if len(with_era := YEAR_WITH_ERA.findall(text)) == 1:
        return re.sub(r"\D", "", with_era[0]) + (" BC" if "BC" in with_era[0] else "")
    if re.fullmatch(r"\d{1,4}", text.strip()):
        return str(int(text))
    years = set(YEAR.findall(text))
    return years.pop() if len(years) == 1 else None


def year_number(year: str) -> int:
    """There was no year 0, so 1 BC counts as 0, and differences come out right."""
    return 1 - int(year.removesuffix(" BC")) if year.endswith(" BC") else int(year)
