"""Numbers and users' text, as a reader sees them."""

import re
from typing import Literal, NamedTuple

from raquel2_assets.evaluation.scoring.result import Estimate

Unit = Literal["text", "count", "percent", "points", "nats"]
"""A percent and a number of points are both stored from 0 to 1."""

# XML forbids most of these, and UTF-8 cannot hold half a surrogate pair.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CONTEXT, _LONGEST_REPLY = 160, 2000  # in characters


class Excerpt(NamedTuple):
    before: str
    value: str
    after: str


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def number(value: float, unit: Unit) -> str:
    """A rate reads 0% only if it is 0, since one leak in a thousand is not none."""
    if unit == "count":
        return f"{value:,}"
    if unit == "nats":
        return f"{value:z.2f}".replace("-", "\N{MINUS SIGN}")
    whole = round(value * 100)
    if unit == "percent" and whole in (0, 100) and 1e-9 < value < 1 - 1e-9:
        return ">99%" if whole else "<1%"
    return f"{whole:,}{'%' if unit == 'percent' else ''}".replace("-", "\N{MINUS SIGN}")


def interval(estimate: Estimate, unit: Unit) -> str:
    """Empty where it has none."""
    if estimate.low is None or estimate.high is None:
        return ""
    ends: Unit = "points" if unit == "percent" else unit
    return f"{number(estimate.low, ends)} to {number(estimate.high, ends)}"


def excerpt(text: str, start: int = 0, end: int = 0) -> Excerpt:
    """The text around a span, cut between words where it is long."""
    before, after = text[:start], text[end:]
    if len(before) > _CONTEXT:
        before = "… " + before[-_CONTEXT:].split(" ", 1)[-1]
    if len(after) > (room := 2 * _CONTEXT - len(before)):
        after = after[:room].rsplit(" ", 1)[0] + " …"
    return Excerpt(before, text[start:end], after)


def excerpt_around(text: str, values: list[str]) -> Excerpt:
    """A value that the text spells another way is not marked, and then more is kept, lest it be cut off."""
    for value in values:
        if found := re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE):
            return excerpt(text, *found.span())
    return Excerpt(text if len(text) <= _LONGEST_REPLY else f"{text[:_LONGEST_REPLY]} …", "", "")
