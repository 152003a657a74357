"""What sort of thing a value is, and the items of a value that is a list."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from raquel2_assets.benchmarks.relations import ValueType
from raquel2_assets.english.dates import SEASON, TIME, YEAR_WITH_ERA, date_readings
from raquel2_assets.english.identifiers import CONTACT, STREET_ADDRESS, is_identifier
from raquel2_assets.english.lexicon import (
    AUXILIARIES,
    FUNCTION_WORDS,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION_WORDS,
    listed,
    word_list,
)
from raquel2_assets.english.morphology import can_be, in_dictionary, is_finite, is_only_verb, is_plural
from raquel2_assets.english.numbers import MEASURES, read_amount
from raquel2_assets.english.text import match_key
from raquel2_assets.facts.questions.asked import Asked, Want

_FAMILIES: dict[str, Want] = {
    "person": "person",
    "place": "place",
    "country": "place",
    "organisation": "name",
    "name": "name",
    "code": "identifier",
    "email_address": "identifier",
    "phone_number": "identifier",
    "web_address": "identifier",
}
_SEPARATOR = re.compile(
    r"[\"”]?(?:[,;]?[\"”]? (?:and|&|plus(?: some)?|as well as|along with) "
    r"|[,;][\"”]? |\s*\n\s*(?:[-*•] )?)(?:the |an? )?[\"“]?"
)
_SHARED_NOUN = re.compile(r"\b[a-z]+s [A-Z\d]\w? and [A-Z\d]\w{0,2}$")
_KEEPS_ORDER = frozenset({"order", "respectively", "sequence", "address", "between"})
_MAX_ITEM_WORDS = 5


class Form(NamedTuple):
    type: ValueType
    sort: str
    """Finer than the type: "percentage", "place". A value's false alternatives are of its own sort."""
    unit: str | None = None

    @property
    def family(self) -> Want:
        """What to look for in an answer to find another like it."""
        if self.type in ("year", "date") or self.sort in ("numeric_date", "month", "day"):
            return "time"
        if self.type == "number" or self.sort.startswith("rough_"):
            return "number"
        return _FAMILIES.get(self.sort, "anything")


@lru_cache(maxsize=100_000)
def read_form(value: str, asked: Asked) -> tuple[Form, str]:
    """The form, and the part of the value to propose: the figure alone, where the form holds its unit."""
    if (asked.want != "number" or value[0] in "+(0") and (contact := CONTACT.fullmatch(value)):
        return Form("name", str(contact.lastgroup)), value
    # No one writes an amount with a leading zero, and few write a long one without separators.
    if (
        asked.want == "identifier"
        or (is_identifier(value) and not (read_amount(value) or TIME.fullmatch(value)))
        or re.fullmatch(r"0\d+" if asked.want == "number" else r"0\d+|\d{7,}", value)
    ):
        return Form("name", "code"), value
    if YEAR_WITH_ERA.fullmatch(value):
        return Form("year", "year"), value
    if (time := TIME.fullmatch(value)) and (asked.want in ("year", "time") or time.lastgroup not in ("year", "period")):
        if time.lastgroup == "date":
            # 02-09-2019 cannot be put in order, but is certain as written.
            return Form("date", "date") if len(date_readings(value)) == 1 else Form("text", "numeric_date"), value
        return Form("year" if time.lastgroup == "year" else "text", str(time.lastgroup)), value
    if asked.want == "year" and re.fullmatch(r"[1-9]\d\d", value):
        return Form("year", "year"), value
    if time and asked.want != "number":
        return Form("year", "year") if time.lastgroup == "year" else Form("text", "period"), value
    if amount := read_amount(value):
        unit = amount.unit or asked.unit
        measure = MEASURES[unit] if unit and not amount.unit else amount.measure
        if amount.number:
            return Form("number", measure, unit), amount.number
        return Form("text", f"rough_{measure}"), value
    figure, _, noun = value.rpartition(" ")
    counts_it = asked.want == "number" or (asked.want == "anything" and is_plural(noun))
    counted = read_amount(figure) if counts_it and noun.islower() and is_unit_noun(noun) else None
    if counted and counted.number and not counted.unit:
        return Form("number", "measure", noun), counted.number
    return _worded_form(value, asked), value


def is_unit_noun(word: str) -> bool:
    """Whether a word after a figure may be a unit that the list lacks: "tablespoons", "lux"."""
    return word.isalpha() and word not in listed("anyone") and (is_plural(word) or not in_dictionary(word))


def _worded_form(value: str, asked: Asked) -> Form:
    words = value.split()
    lowered = [word.lower().strip(".,") for word in words]
    if STREET_ADDRESS.match(value) or (
        asked.want == "place" and re.match(r"\d+\w? [A-Z]|[^\d,]+ \d+\w?(?:,|$)", value)
    ):
        return Form("name", "address")
    if SEASON.fullmatch(value):
        return Form("text", "season")
    if listed("era_words").intersection(lowered) and len(words) <= _MAX_ITEM_WORDS + 1:
        return Form("text", "period")
    small = FUNCTION_WORDS | listed("name_particles")
    capitals = all(word != word.lower() or not word[0].isalpha() or word in small for word in words)
    if capitals and any(word != word.lower() for word in words) and not value[0].isdigit():
        if match_key(value) in word_list("countries"):
            return Form("name", "country")
        if listed("organisation_marks").intersection(lowered) or asked.head in listed("organisation_nouns"):
            return Form("name", "organisation")
        if asked.want == "place":
            return Form("name", "place")
        if asked.want == "person" and (asked.concepts & listed("acts_of_firms") or asked.concepts == {"make"}):
            return Form("name", "organisation")
        if asked.want == "person" and (looks_like_person(value) or (len(words) == 2 and not is_plural(lowered[1]))):
            return Form("person", "person")
        # The first word of an answer has a capital anyway.
        if len(words) > 1 or not in_dictionary(lowered[0]):
            return Form("name", "name") if len(words) > 1 or asked.want != "anything" else Form("text", "term")
    if any(character.isdigit() for character in value) and asked.want in ("number", "time", "year"):
        return Form("text", "rough_count" if asked.want == "number" else "period")
    return Form("text", _sort_of_text(value, lowered, asked))


def _sort_of_text(value: str, words: list[str], asked: Asked) -> str:
    """By grammar alone, so that a false value fits the question's sentence as well as the true one."""
    if ";" in value and asked.completion:
        return "pair"
    if words[0] == "because" or asked.open_ended:
        return "explanation"
    if AUXILIARIES.intersection(words[1:]) or words[0] in ("it", "they"):
        return "statement"
    if words[1:] and (words[0] == "to" or (is_only_verb(words[0]) and not words[0].endswith(("ed", "ing")))):
        return "action"
    if words[0] in PREPOSITIONS:
        return "circumstance"
    if re.search(r"(?<![\w-])\d", value) and not value[0].isalpha():
        return "figure"
    if len(words) > _MAX_ITEM_WORDS:
        return "statement" if any(is_finite(word) and is_only_verb(word) for word in words) else "description"
    if PREPOSITIONS.intersection(words) or len(words) > 3:
        return "phrase"
    return "quality" if in_dictionary(words[-1]) and not can_be(words[-1], "NOUN") else "term"


def looks_like_person(name: str) -> bool:
    words = [word.lower().strip(".,") for word in name.split()]
    if words[0] in listed("styles") and len(words) > 1:
        return True
    if not 2 <= len(words) <= 5 or listed("organisation_marks", "determiners").intersection(words):
        return False
    return not any(character.isdigit() for character in name) and not all(map(in_dictionary, words))


def are_plain_words(names: Collection[str]) -> bool:
    """Whether most are made of everyday words, as the names of boats, bands and animals are, and few people's."""
    plain = sum(" " in name and all(map(in_dictionary, re.findall(r"\w\w+", name.lower()))) for name in names)
    return plain >= max(3, 0.6 * len(names))


def _opens_clause(word: str) -> bool:
    return word in FUNCTION_WORDS or word.lower() in QUESTION_WORDS | PRONOUNS - {"it", "us"} or is_only_verb(word)


def list_items(value: str, asked: Asked) -> list[tuple[int, int]]:
    """The span of each item, where the value reads as a list; otherwise its own."""
    whole = [(0, len(value))]
    marks = list(_SEPARATOR.finditer(value))
    figures = asked.want in ("number", "time", "year") and any(character.isdigit() for character in value)
    is_place = asked.want == "place" and not asked.plural and not re.search(r";|\n| and ", value)
    if not marks or figures or is_place or asked.open_ended or "(" in value or _KEEPS_ORDER & asked.concepts:
        return whole
    if len(marks) == 1 and "and" not in marks[0][0] and not asked.plural and "," in marks[0][0]:
        halves = (value[: marks[0].start()], value[marks[0].end() :])
        if asked.want != "person" or not all(half.istitle() and looks_like_person(half) for half in halves):
            return whole
    edges = [0, *(edge for mark in marks for edge in mark.span()), len(value)]
    spans = list(zip(edges[::2], edges[1::2], strict=True))
    items = [value[start:end].split() for start, end in spans]
    if not all(0 < len(item) <= _MAX_ITEM_WORDS and not _opens_clause(item[0]) for item in items):
        return whole
    # A clause, or items that share a noun: "vitamins B6 and B12".
    if any(AUXILIARIES.intersection(item) for item in items) or _SHARED_NOUN.search(value):
        return whole
    if any(item[0].lower().strip(".") in listed("organisation_marks") | {"sons", "jr"} for item in items[1:]):
        return whole
    return spans
