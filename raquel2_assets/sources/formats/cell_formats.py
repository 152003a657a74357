"""A spreadsheet's cell, as its author saw it. One who types 19% or 00417 has stored 0.19 or 417."""

import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal

_CURRENCY = re.compile(r"\[\$([^\]-]*)[^\]]*\]")
# Colours and conditions, padding, and the marks that only quote what stands beside them.
_UNSEEN = re.compile(r'\[[^\]]*\]|[_*].|["\\]')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")
"""How a workbook stores a control character, such as the CR of a pasted line break."""
_NUMBER = re.compile(r"([^0#?]*)([#,0]*0|#[#,]*#|#)(?:\.([0#]+))?([^0#?,][^0#?]*|)")
_DIGIT_MASK = re.compile(r"[0#+() -]+")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
# calendar.month_name would follow the locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def as_shown(value: object, number_format: str) -> str:
    """Dates alone are rewritten, in the ISO form: 3/4/19 would be ambiguous where the stored date is not."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        # Excel keeps 15 digits, and so never shows the 4 of 0.30000000000000004.
        return _number(Decimal(value if isinstance(value, int) else f"{value:.15g}"), number_format)
    if isinstance(value, datetime) and value.time() == time():
        return _date(value.date(), number_format)
    if isinstance(value, time) and not value.second:
        return value.isoformat("minutes")
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(value))


def _date(day: date, number_format: str) -> str:
    """Typed as "March 2019" or "21 March", a date is stored with a day or a year that its author never gave."""
    parts = set(_UNSEEN.sub("", number_format).lower()) & set("dmy")
    month = _MONTHS[day.month - 1]
    if parts == {"m", "y"}:
        return f"{month} {day.year}"
    if parts == {"d", "m"}:
        return f"{day.day} {month}"
    return str(day.year) if parts == {"y"} else day.isoformat()


def _number(number: Decimal, number_format: str) -> str:
    sections = number_format.split(";")
    # A telephone format's first section is a condition for short numbers.
    section = sections[-1] if re.match(r"\[[<>=]", sections[0]) else sections[0]
    shape = _UNSEEN.sub("", _CURRENCY.sub(r"\1", section)).strip()
    if found := _NUMBER.fullmatch(shape):
        before, whole, decimals, after = found.groups("")
        scaled = abs(number) * (100 if "%" in _LITERAL.sub("", section) else 1)
        rounded = scaled.quantize(Decimal(10) ** -len(decimals), context=_EXACT)
        integer, _, fraction = f"{rounded:{',' * (',' in whole)}f}".partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        digits = integer.zfill(whole.count("0")) + (f".{fraction}" if fraction else "")
        return f"{'-' * (number < 0)}{before}{digits}{after}"
    plain = f"{number:f}"
    if _DIGIT_MASK.fullmatch(shape) and plain.isdigit() and len(plain) <= (places := len(re.findall("[0#]", shape))):
        padded = iter(plain.zfill(shape.count("0")).rjust(places))
        return " ".join(re.sub("[0#]", lambda _: next(padded), shape).split())
    return plain
