"""Amounts, times and identifiers as answers write them."""

import re
from typing import NamedTuple

from raquel2_assets.facts.discovery.grammar import LISTS, listed
from raquel2_assets.facts.literals import DATE, NUMBER, read_number

_ENTRIES = [
    (measure, [spelling.replace("_", " ") for spelling in entry.split()])
    for measure, entries in LISTS["units"].items()
    for entry in entries
]
_UNITS = {spelling.lower(): spellings[0] for _, spellings in _ENTRIES for spelling in spellings}
MEASURES = {spellings[0]: measure for measure, spellings in _ENTRIES}

_UNIT = "|".join(map(re.escape, sorted([*_UNITS, "k"], key=lambda spelling: (-len(spelling), spelling))))
_CURRENCY = r"(?:[A-Z]{0,2}[$£€¥₹]|(?:USD|EUR|GBP|CHF|JPY|INR) )"
_ROUGHLY = r"(?:about|around|approximately|approx\.?|roughly|some|exactly|just|only|circa|an estimated) |[~≈] ?"
_BOUND = (
    r"(?:(?:just |well )?(?:over|under)|(?:no )?(?:more|less|fewer) than|up to|at least|at most|nearly|almost|below"
    r"|above|between) |[<>≤≥] ?"
)
_AMOUNT = (
    rf"(?P<sign>{_CURRENCY})?(?:[−–](?=\d))?(?:{NUMBER.pattern})"
    r"(?:(?:bn|(?-i:[kM])|(?(sign)[mkb]|(?!)))\b| (?:trillion|bn)\b)?"
)
_FURTHER = (
    rf"(?: ?[-–] ?|['’′] ?| to | (?:in|out of) (?!(?:1\d|20)\d\d\b)|(?(bound) and |(?!))| ?[x×] ?)"
    rf"(?(sign){_CURRENCY}?)\d[\d,]*(?:\.\d+)?(?: [mb]illion)?"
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

_MONTH = rf"(?-i:(?=[A-Z]))(?:{'|'.join(sorted(listed('months'), reverse=True))})\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIMES = {
    "date": DATE.pattern,
    "month": rf"{_MONTH},? (?:of )?\d{{4}}",
    "day": rf"{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}\b",
    "time_of_day": r"\d\d?(?::\d\d)? ?[ap]\.?m\b\.?|\d\d?:\d\d(?: (?-i:[A-Z]{3,4})\b)?",
    "period": r"(?:(?:early|mid|late)[ -])?(?:\d{3}0s|\d\d?(?:st|nd|rd|th) century(?: BCE?)?)"
    r"|\d{4}(?:[-–/]| to )\d{2,4}|\d[\d,]* ?(?:BCE?|AD|CE)\b|AD \d+",
    "year": r"(?:1\d|2[01])\d\d(?![.,]\d)",
}
TIME = re.compile(
    rf"(?<![\w$£€.-])(?:{'|'.join(f'(?P<{name}>{pattern})' for name, pattern in _TIMES.items())})(?!\w)", re.IGNORECASE
)
SEASON = re.compile(rf"\b(?:(?:early|mid|late)[ -])?(?:(?i:{_MONTH})|spring|summer|autumn|winter)\b(?! to | and |-)")
FREQUENCY = re.compile(
    r"\b(?:every (?:[\w-]+ ){0,3}?|(?:once(?: or twice)?|twice|\w+ times) (?:an?|per|every) (?:\w+ )?)"
    r"(?:hour|day|week|month|year)s?\b",
    re.IGNORECASE,
)

CONTACT = re.compile(
    r"(?P<email_address>(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+)|(?P<web_address>(?:https?://|www\.)\S*[\w/])"
    r"|(?P<phone_number>(?<![\w.,-])(?!\d{4}-\d\d-\d\d\b|\d\d[-.]\d\d[-.]\d{4}\b|\d{4}-\d{4}\b)"
    r"(?=(?:[ ().+-]{0,2}\d){7})(?:\+\d+|\(\d+\)|\d{2,5}(?=[ -]|\.\d+\.))"
    r"(?:[ .-]?\(\d+\)|[ .-]?\d)+(?: ?(?:x|ext\.? ?)\d+)?(?![\w-]))"
)
CODE = re.compile(r"(?<![\w-])(?=[^\s,;]{0,40}\d)[#(\[]?\w(?:[\w./:+#·()\[\]-]{0,60}[\w+])?")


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
