"""The normal form of a word, and word lists in that form."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from raquel2_assets.english import dates, lexicon
from raquel2_assets.english.lexicon import listed, word_list
from raquel2_assets.english.numbers import MEASURES, NUMBER, ORDINALS, read_number, unit_named
from raquel2_assets.english.text import fold

CUES = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))
MONTHS = [month.lower() for month in dates.MONTHS]

_NOT_PLURAL = frozenset({"does", "besides", "perhaps", "whereas", "series", "news", "seconds", "ones"})
_PLURAL = re.compile(r"(?<=\w\w)(?:ies?|(?<=[cs]h)es|(?<=ss)es|(?<=x)es|(?<=\w{3})(?<![sui])s)$")


@lru_cache(maxsize=2**17)
def normalize(written: str) -> str:
    """Without case, accents or a plural ending. A number is in digits, and every ordinal ends in "th"."""
    word = fold(written) or written
    if not word.isascii():
        word = "".join(str(unicodedata.digit(char, char)) for char in word)
    if is_number(word):
        whole, _, decimals = word.replace(",", "").partition(".")
        # The zeros of 00417 are part of an identifier.
        return f"{whole if len(whole) > 2 else whole.lstrip('0') or 0}.{decimals.rstrip('0')}".rstrip(".")
    if word[0].isdigit():
        return word if word.endswith("s") else f"{word[:-2].lstrip('0')}th"
    if word.endswith("n't"):
        return "not"
    if word in ORDINALS:
        return f"{ORDINALS[word]}th"
    if NUMBER.fullmatch(word):
        return read_number(word) or word
    if (len(word) > 2 or not written[0].isupper()) and (unit := unit_named(word)):
        word = fold(unit)
    if word not in _NOT_PLURAL:
        word = _PLURAL.sub(lambda ending: "y" if ending[0][0] == "i" else "", word)
    return str(CUES["same_word"].get(word, word))


def is_number(word: str) -> bool:
    return word[-1:].isdigit() and not word[0].isalpha()


def is_year(word: str) -> bool:
    return len(word) == 4 and word.isdigit() and "1000" <= word < "2200"


def normalized(words: Iterable[str]) -> frozenset[str]:
    """Phrases and contractions are left out."""
    return frozenset(word if word[0].isdigit() else normalize(word) for word in words if word.isalnum())


def cue(*names: str) -> frozenset[str]:
    return normalized(word for name in names for word in CUES["words"][name].split())


def _by_group(groups: dict[str, list[str]]) -> dict[str, tuple[str, int]]:
    lines = ((name, place, text) for name, texts in groups.items() for place, text in enumerate(texts))
    return {word: (name, place) for name, place, text in lines for word in normalized(text.split())}


TOPICS = _by_group(CUES["topics"])
"""A word's set of topics, and its topic in that set."""
SCALES = _by_group(CUES["scales"])
"""A word's scale, and 1 if it points to the high end."""

ARTICLES = lexicon.ARTICLES
AUXILIARIES = normalized(lexicon.AUXILIARIES) - {"not"}
PREPOSITIONS = normalized(lexicon.PREPOSITIONS)
PRONOUNS = normalized(lexicon.PRONOUNS | lexicon.POSSESSIVES) - {"us", "whose"} | {"these", "those", "here"}
NEGATIONS = normalized(listed("negators")) | cue("negations")
PARTICLES = normalized(lexicon.NAME_PARTICLES) - {"and", "10"} | {"of", "the"}
UNITS = normalized(MEASURES)
UNTRUE, GENERIC_ENDS = cue("untrue"), cue("generic_ends")
HONORIFICS = normalized(listed("styles", "ranks")) | cue("honorifics") | {"doctor"}
PEOPLE, OCCUPATIONS = normalized(listed("person_nouns")), normalized(word_list("occupations"))
GRAMMAR = ARTICLES | AUXILIARIES | PREPOSITIONS | PRONOUNS | NEGATIONS | lexicon.QUESTION_WORDS | {"whether", "if"}
GRAMMAR |= cue("other_grammar", "clause_openers", "conjunctions", "hedges")
COMMON = GRAMMAR.union(cue("framing", "true", "untrue", "yes", "no", "agreement", "exclusions"), TOPICS, SCALES)
"""Words that are no value by themselves."""
NOT_NAMES = COMMON | HONORIFICS | PEOPLE | OCCUPATIONS | normalized(word_list("nationalities")) | frozenset(MONTHS)
"""A capital does not make one of these a name, or part of the name beside it."""
HARMLESS = NOT_NAMES | GENERIC_ENDS | cue("generic_heads")
"""Beside a name, none of these makes it another name."""
