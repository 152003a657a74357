"""Dates, years and numbers, as English text writes them."""

import datetime
import re
from decimal import Decimal

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH_NUMBERS = {month[:3].lower(): number for number, month in enumerate(MONTHS, 1)}


def _numbered(below_twenty: str, tens: str, limit: int) -> dict[str, int]:
    """`inflect` could spell these, but takes seconds to import."""
    small, round_numbers = below_twenty.split(), tens.split()
    numbers = {word: number for number, word in enumerate(small)}
    for number in range(20, limit):
        ten, unit = round_numbers[number // 10 - 2], number % 10
        numbers[f"{ten.replace('ieth', 'y')}-{small[unit]}" if unit else ten] = number
    return numbers


_CARDINALS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen",
    "twenty thirty forty fifty sixty seventy eighty ninety",
    limit=100,
)
_ORDINALS = _numbered(
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth",
    "twentieth thirtieth",
    limit=32,
)
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}

_MONEY_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9, "tn": 10**12}

_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:Sept|{'|'.join(month[:3] for month in MONTHS)})\b\.?)"
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|{'|'.join(sorted(_ORDINALS, key=len, reverse=True))})"
_OF_YEAR = r",? (?:(?:in|of) (?:the year (?:of )?)?)?\d{4}"
DATE = re.compile(
    rf"\b(?:{_MONTH} (?:the )?{_DAY}{_OF_YEAR}|{_DAY} (?:day )?(?:of )?{_MONTH}{_OF_YEAR}"
    r"|\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?!\d)",
    re.IGNORECASE,
)
YEAR = re.compile(r"(?<![\w.$£€])(?:1\d|2[01])\d\d(?!\w|[.,]\d)")

_WORD = "|".join(sorted(_CARDINALS, key=len, reverse=True))
_SCALE = "|".join(_SCALES)
NUMBER = re.compile(
    rf"(?<![\w.,-])(?:(?<=[$£€])\d+(?:\.\d+)?(?:{'|'.join(_MONEY_SCALES)})\b"
    rf"|-?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?(?: (?:{_SCALE})\b)?(?!\d)"
    rf"|(?:{_WORD}|a(?= (?:{_SCALE})))(?: (?:{_SCALE})(?:(?: and)? (?:{_WORD}))?)*\b)",
    re.IGNORECASE,
)


def date_readings(text: str) -> list[str]:
    """Each ISO date that the text may mean: two for 05/11/1991, none where it holds no whole, real date."""
    found = DATE.search(text)
    if not found:
        return []
    written = found[0].lower()
    numbers = [int(digits) for digits in re.findall(r"\d+", written)]
    tokens = re.findall(r"[a-z-]+", written)
    if month := next((_MONTH_NUMBERS[token[:3]] for token in tokens if token[:3] in _MONTH_NUMBERS), None):
        day = next((_ORDINALS[token] for token in tokens if token in _ORDINALS), numbers[0])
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
    """The one year that the text holds."""
    if re.fullmatch(r"\d{1,4}", text.strip()):
        return str(int(text))
    years = set(YEAR.findall(text))
    return years.pop() if len(years) == 1 else None


def read_matched_number(written: str) -> str | None:
    """Of text that NUMBER has matched. That leaves out the currency sign, which makes the "m" of "£1.2m" a million."""
    return read_number(f"${written}")


def read_number(text: str) -> str | None:
    """The one number that the text holds, in plain digits: "1,200.50 metres" is 1200.5."""
    found = NUMBER.findall(text)
    if len(found) != 1:
        return None
    if money := re.fullmatch(r"([\d.]+)([a-z]+)", found[0].lower()):
        return f"{(Decimal(money[1]) * _MONEY_SCALES[money[2]]).normalize():f}"
    total = group = Decimal(0)
    for token in found[0].lower().replace(",", "").split():
        if token == "hundred":
            group *= 100
        elif token in _SCALES:
            total, group = total + group * _SCALES[token], Decimal(0)
        elif token != "and":
            group += Decimal(1 if token == "a" else _CARDINALS.get(token, token))
    return f"{(total + group).normalize():f}"
