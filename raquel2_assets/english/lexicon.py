"""Classes and lists of general English words, kept in `word_lists`.

In a text file there, a line holds entries separated by commas. `a = b = c` is one entry with several names.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from raquel2_assets.english.text import match_key

_FOLDER = Path(__file__).parent / "word_lists"
_TAKES_ARTICLE = re.compile(
    r"^(?:United (?:States|Kingdom|Arab)|(?:Netherlands|Philippines|Bahamas|Maldives|Gambia|Comoros|Seychelles|USA?|UK"
    r"|U\.S\.(?:A\.)?|U\.K\.|UAE|USSR|DRC|Soviet Union|Sorbonne)$)|^(?!The ).*\b(?:Republic|Federation|Islands"
    r"|Institute|Academy|Conservatory|Conservatoire)\b|^(?:\w+ )?(?:University|College|School) of "
)


LISTS = tomllib.loads((_FOLDER / "words.toml").read_text(encoding="utf-8"))


@cache
def listed(*names: str) -> frozenset[str]:
    """The words of the named classes in `words.toml`."""
    return frozenset(word for name in names for word in LISTS[name].split())


ARTICLES = listed("articles")
POSSESSIVES = listed("possessives")
PRONOUNS = listed("pronouns")
DETERMINERS = listed("determiners")
PREPOSITIONS = listed("prepositions")
AUXILIARIES = listed("auxiliaries")
BE = listed("be")
QUESTION_WORDS = listed("question_words")
CLAUSE_BREAKS = listed("clause_breaks")
SIDELONG = listed("sidelong")
NON_ANSWERS = listed("non_answers")
MALE_RELATIVES = listed("male_relatives")
FEMALE_RELATIVES = listed("female_relatives")
STORY_FIGURES = listed("story_figures")
HONORIFICS = listed("honorifics")
NAME_PARTICLES = listed("name_particles")
SETTLEMENTS = listed("settlements")
IMPERSONAL = listed("impersonal")
ASSOCIATES = listed("male_relatives", "female_relatives", "associates")
CALENDAR = frozenset(LISTS["months"].split()[:12]) | listed("weekdays")
FUNCTION_WORDS = listed("determiners", "pronouns", "prepositions", "conjunctions", "auxiliaries", "be", "adverbs")
STOP_WORDS = FUNCTION_WORDS | listed("possessives", "clause_breaks", "other_function_words")
"""With quantifiers and connectives: no noun phrase that is a value holds one."""


@cache
def _entries(name: str) -> tuple[tuple[str, ...], ...]:
    lines = (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    entries = (entry for line in lines if not line.startswith("#") for entry in line.split(",") if entry.strip())
    return tuple(tuple(spelling.strip() for spelling in entry.split("=")) for entry in entries)


@cache
def word_list(name: str) -> frozenset[str]:
    """The list's entries under all their names, as match keys."""
    return frozenset(match_key(spelling) for entry in _entries(name) for spelling in entry)


@cache
def _synonyms() -> dict[str, tuple[str, ...]]:
    entries = (*_entries("countries"), *_entries("synonyms"))
    return {match_key(spelling): entry for entry in entries if len(entry) > 1 for spelling in entry}


def other_names(value: str) -> tuple[str, ...]:
    """Every name of a thing that has several, the usual one first: USA, United States."""
    return _synonyms().get(match_key(value), ())


@cache
def word_set(name: str) -> frozenset[str]:
    """The list's entries in lower case, as a text would write them."""
    return frozenset(spelling.lower() for entry in _entries(name) for spelling in entry)


def takes_article(name: str) -> bool:
    """Whether a sentence puts "the" before this place or institution. Values are stored without it."""
    return bool(_TAKES_ARTICLE.search(name))


def is_adjective(value: str) -> bool:
    """An occupation such as "unemployed" takes no "a"."""
    return value.lower() in ("unemployed", "self-employed", "jobless", "retired")
