"""How a stored subject or value is written for a reader.

A style is plain, name (with "the" where English has it), definite, quoted, delimited (a name, in quotes where a comma
or an "or" would blur its end), date, or unit:UNIT.
"""

import re

from raquel2_assets.english.dates import MONTHS
from raquel2_assets.english.lexicon import takes_article
from raquel2_assets.phrasing.grammar import singular, with_the

_ISO_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
_LONG_NUMBER = re.compile(r"^-?[1-9]\d{4,}")
_SEPARATOR = re.compile(r", | or | and ")
_UNIT = "unit:"


def unit_style(unit: str | None) -> str:
    return _UNIT + (unit or "")


def quoted(text: str) -> str:
    if len(text) > 1 and text[0] + text[-1] in ('""', "“”"):
        return text
    return f"“{text}”" if '"' in text else f'"{text}"'


def bare(text: str, style: str) -> str:
    """As it stands alone in an answer."""
    if style == "date" and (date := _ISO_DATE.fullmatch(text)):
        return f"{int(date[3])} {MONTHS[int(date[2]) - 1]} {date[1]}"
    if style.startswith(_UNIT) and (unit := style.removeprefix(_UNIT)):
        return f"{text}%" if unit == "%" else f"{text} {singular(unit) if text in ('1', 'one') else unit}"
    return text


def in_sentence(text: str, style: str) -> str:
    if style == "plain":
        return text
    if style == "quoted" or (style == "delimited" and _SEPARATOR.search(text)):
        return quoted(text)
    if style == "definite" or (style in ("name", "delimited") and takes_article(text)):
        return with_the(text)
    if style.startswith(_UNIT):
        return _LONG_NUMBER.sub(lambda digits: f"{int(digits[0]):,}", bare(text, style))
    return bare(text, style)
