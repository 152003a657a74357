"""Stretches of text whose form shows where they begin and end: titles, identifiers, times, amounts and names."""

import re
from typing import Literal, NamedTuple

from raquel2_assets.english.dates import TIME
from raquel2_assets.english.identifiers import CONTACT, STREET_ADDRESS, find_codes, is_identifier
from raquel2_assets.english.names import find_names
from raquel2_assets.english.numbers import FREQUENCY, QUANTITY
from raquel2_assets.english.sentences import quoted_spans
from raquel2_assets.english.tokens import Token

EntityType = Literal["title", "identifier", "address", "time", "name", "amount", "code"]

_ONE_OF = re.compile(r"[Oo]ne of\b")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")


class Entity(NamedTuple):
    start: int
    end: int
    type: EntityType


def find_entities(text: str, tokens: list[Token]) -> list[Entity]:
    """Those among these tokens of the text, in order. Where two overlap, the surer type stands."""
    if not tokens:
        return []
    start, end = tokens[0].start, tokens[-1].end
    codes = list(find_codes(text, start, end))
    identifiers = [span for span in codes if is_identifier(text[slice(*span)])]
    names = [(tokens[name.first].start, tokens[name.stop - 1].end) for name in find_names(tokens) if not name.quoted]
    times = [found.span() for found in TIME.finditer(text, start, end)]
    amounts = [
        found.span("value") for found in QUANTITY.finditer(text, start, end) if not _ONE_OF.match(text, found.start())
    ]
    with_unit = [span for span in amounts if not text[slice(*span)].replace(",", "").isdigit() and text[span[0]] != "0"]
    by_type: tuple[tuple[EntityType, list[tuple[int, int]]], ...] = (
        ("identifier", [found.span(1) for found in _CODE_SPAN.finditer(text, start, end)]),
        ("title", [inner for _, inner in quoted_spans(text, start, end) if inner not in identifiers]),
        ("time", [span for span in times if span[1] - span[0] > 4 and not _in(span, identifiers)]),
        ("identifier", [found.span() for found in CONTACT.finditer(text, start, end) if not _in(found.span(), codes)]),
        (
            "identifier",
            [span for span in identifiers if not _in(span, amounts + names * (not text[slice(*span)].isdigit()))],
        ),
        ("address", [found.span() for found in STREET_ADDRESS.finditer(text, start, end)]),
        ("amount", [found.span() for found in FREQUENCY.finditer(text, start, end)]),
        ("name", [span for span in names if not _in(span, with_unit)]),
        ("amount", with_unit),
        ("time", times),
        ("code", [span for span in codes if span not in amounts and not _in(span, amounts)]),
        ("amount", amounts),
    )
    found: list[Entity] = []
    for entity_type, spans in by_type:
        for low, high in spans:
            if not any(low < other.end and other.start < high for other in found):
                found.append(Entity(low, high, entity_type))
    return sorted(found)


def _in(span: tuple[int, int], others: list[tuple[int, int]]) -> bool:
    """Whether it is part of a longer one."""
    return any(low <= span[0] and span[1] <= high and (low, high) != span for low, high in others)
