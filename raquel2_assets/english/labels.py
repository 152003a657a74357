"""The words of a label, such as a column's name: `birth_city`, `directed_by`, `worksAt`."""

import re
from typing import NamedTuple

from raquel2_assets.english.lexicon import PREPOSITIONS, listed
from raquel2_assets.english.morphology import base_verb, can_be, is_plural, verb_tags
from raquel2_assets.english.numbers import unit_named

_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W_A-Z]+")
TIME_WORDS = ("year", "date")


class Label(NamedTuple):
    words: tuple[str, ...]
    unit: str | None
    """The one that ended the label: `height_cm`."""


def read_label(name: str) -> Label:
    local = re.split(r"[:/#]", name)[-1] or name
    words = [word.upper() if word.lower() in listed("initialisms") else word.lower() for word in _WORD.findall(local)]
    if len(words) > 1 and words[0] in ("has", "is", "was"):
        words = words[1 + (words[1] in ("a", "an", "the") and len(words) > 2) :]
    unit = unit_named(words[-1]) if len(words) > 1 and words[-1] not in listed("time_nouns") | {"year"} else None
    if unit and words[-2] != "of":
        return Label(tuple(words[: -1 - (words[-2] == "in" and len(words) > 2)]), unit)
    if len(words) > 1 and words[0] in ("num", "n", "no") and is_plural(words[-1]):
        words[: 1 + (words[1] == "of")] = ["number", "of"]
    return Label(tuple(words) or ("value",), None)


def is_verbal(label: Label) -> bool:
    """Whether the label is a verb with at most a preposition or a word for time, rather than a noun."""
    return verb_and_link(label) is not None


def verb_and_link(label: Label) -> tuple[str, str] | None:
    words = [word for word in label.words if word not in TIME_WORDS]
    if not words or words[2:] or not PREPOSITIONS.issuperset(words[1:]):
        return None
    verb, link = words[0], "".join(words[1:])
    tags = verb_tags(verb)
    past = bool(tags & {"VBN", "VBD"}) and (verb != base_verb(verb) or not can_be(verb, "NOUN"))
    present = (
        "VBZ" in tags and link != "of" and (bool(link) or not can_be(verb, "NOUN") or verb in listed("active_labels"))
    )
    return (verb, link) if past or present or verb in ("born", "headquartered") else None
