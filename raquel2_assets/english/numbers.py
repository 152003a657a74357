"""Numbers, and amounts with their units, as English text writes them."""

import re
from decimal import Decimal
from typing import NamedTuple

from raquel2_assets.english.lexicon import LISTS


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
ORDINALS = _numbered(
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth",
    "twentieth thirtieth",
    limit=32,
)
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_MONEY_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9, "tn": 10**12}


_WORD = "|".join(sorted(_CARDINALS, key=len, reverse=True))
_SCALE = "|".join(_SCALES)
NUMBER = re.compile(
    rf"(?<![\w.,-])(?:(?<=[$£€])\d+(?:\.\d+)?(?:{'|'.join(_MONEY_SCALES)})\b"
    rf"|-?(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?(?: (?:{_SCALE})\b)?(?!\d)"
    rf"|(?:{_WORD}|a(?= (?:{_SCALE})))(?: (?:{_SCALE})(?:(?: and)? (?:{_WORD}))?)*\b)",
    re.IGNORECASE,
)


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


_ENTRIES = [
    (measure, [spelling.replace("_", " ") for spelling in entry.split()])
    for measure, entries in LISTS["units"].items()
    for entry in entries
]
_UNITS = {spelling.lower(): spellings[0] for _, spellings in _ENTRIES for spelling in spellings}
MEASURES = {spellings[0]: measure for measure, spellings in _ENTRIES}

_UNIT = "|".join(map(re.escape, sorted([*_UNITS, "k"], key=lambda spelling: (-len(spelling), spelling))))
_CURRENCY = r"(?:[A-Z]{0,2}[$£€¥₠-₿] ?|(?-i:USD|EUR|GBP|CHF|JPY|INR|DKK|SEK|NOK|CAD|AUD|NZD|CNY|RUB|KRW|BRL|PLN) )"
_ROUGHLY = r"(?:about|around|approximately|approx\.?|roughly|some|exactly|just|only|circa|an estimated) |[~≈] ?"
_BOUND = (
    r"(?:(?:just |well )?(?:over|under)|(?:no )?(?:more|less|fewer) than|up to|at least|at most|nearly|almost|below"
    r"|above|between) |[<>≤≥] ?"
)
_AMOUNT = (
    rf"(?P<sign>{_CURRENCY})?(?:[−–](?=\d))?(?:{NUMBER.pattern})"
    r"(?:(?:bn|(?-i:[kM])|(?(sign)[mkb]|(?!)))\b| bn\b)?"
)
_FURTHER = (
    rf"(?: ?[-–] ?|['’′] ?| to | (?:in|out of) (?!(?:1\d|20)\d\d\b)|(?(bound) and |(?!))| ?[x×] ?)"
    rf"(?(sign){_CURRENCY}?)\d+(?:,\d{{3}})*(?:\.\d+)?(?: [mb]illion)?"
)
_WITH_UNIT = rf"[ -]?(?P<unit>{_UNIT})(?![\w/]|\.[a-z]\.)"
QUANTITY = re.compile(
    rf"(?<![\w.,/:-])(?:{_ROUGHLY})?(?P<value>(?P<bound>{_BOUND})?(?P<amount>{_AMOUNT})"
    rf"(?P<range> \d+/\d+| ?[½¼¾⅓⅔]| and a (?:half|quarter)| dozen|%?(?:{_FURTHER})+)?"
    rf"(?:{_WITH_UNIT}(?P<more>(?:,| and)? \d+ ?(?:{_UNIT}|in(?= tall|\W*$))\b)?"
    r"|(?P<other> ?[a-zµ°]+/[\w²³]+))?(?![\w@]|[-/:.]\d|-[A-Z])"
    r"(?P<rate>(?: per |/)[a-z]+| an? (?:year|month|week|day|hour)\b| (?:BCE?|ago)\b)?)",
    re.IGNORECASE,
)

COUNTED_SAMPLE = re.compile(
    rf"(?:{NUMBER.pattern}) (?:[a-z-]+ ){{0,2}}[a-z]+s,? (?:including|such as|among them|among which)\b", re.IGNORECASE
)
"""A list that gives only some of a stated number: "five languages, including"."""
FREQUENCY = re.compile(
    r"\b(?:every (?:[\w-]+ ){0,3}?|(?:once(?: or twice)?|twice|\w+ times) (?:an?|per|every) (?:\w+ )?)"
    r"(?:hour|day|week|month|year)s?\b",
    re.IGNORECASE,
)


class Amount(NamedTuple):
    number: str | None
    """The figure as written, where the text gives exactly one."""
    unit: str | None
    measure: str


def unit_named(text: str) -> str | None:
    return _UNITS.get(text.lower().strip())


def read_amount(value: str) -> Amount | None:
    """None unless the whole value is a quantity."""
    found = QUANTITY.fullmatch(value)
    if not found:
        return None
    sign = found["sign"] or ""
    figure = found["amount"].removeprefix(sign)
    written = sign or found["unit"] or found["other"] or ""
    unit = "kelvin" if written == "K" else unit_named(written) or written.strip() or None
    measure = "money" if sign else MEASURES.get(unit or "", "measure" if unit else "count")
    if abbreviated := bool(sign and re.fullmatch(r"[\d.,]+(?:bn|[mk])", figure, re.IGNORECASE)):
        figure = found["amount"]  # "650M" is read as millions only after its sign.
    exact = (abbreviated or NUMBER.fullmatch(figure)) and read_number(figure) and not re.match(r"0\d", figure)
    if not exact or any(found[part] for part in ("bound", "range", "more")) or (sign and found["unit"]):
        return Amount(None, unit, measure)
    if rate := found["rate"]:
        if not (unit and (period := re.fullmatch(r"(?: per |/| an? )(\w+)", rate))):
            return Amount(None, unit, measure)
        unit = f"{unit} per {period[1].replace('annum', 'year')}"
    return Amount(figure, unit, measure)
