"""Classes of English words, from `word_lists/grammar.toml`, and guesses from a word's ending."""

import tomllib
from functools import lru_cache
from pathlib import Path

from raquel2_assets.facts.lexicon import inflections, word_set

_FILE = Path(__file__).parent / "word_lists" / "grammar.toml"
_CLASSES = {name: frozenset(text.split()) for name, text in tomllib.loads(_FILE.read_text(encoding="utf-8")).items()}
_WORDS_REMEMBERED = 1 << 16

ARTICLES = _CLASSES["articles"]
POSSESSIVES = _CLASSES["possessives"]
PRONOUNS = _CLASSES["pronouns"]
PREPOSITIONS = _CLASSES["prepositions"]
AUXILIARIES = _CLASSES["auxiliaries"]
QUESTION_WORDS = _CLASSES["question_words"]
CLAUSE_BREAKS = _CLASSES["clause_breaks"]
NEGATIONS = _CLASSES["negations"]
HEDGES = _CLASSES["hedges"]
CORRECTIONS = _CLASSES["corrections"]
SIDELONG = _CLASSES["sidelong"]
LIFE_VERBS = _CLASSES["life_verbs"]
NON_ANSWERS = _CLASSES["non_answers"]
BEFORE_A_THING = _CLASSES["before_a_thing"]
SAID_OF_PEOPLE = _CLASSES["said_of_people"]
SAID_OF_THINGS = _CLASSES["said_of_things"]
MALE_RELATIVES = _CLASSES["male_relatives"]
FEMALE_RELATIVES = _CLASSES["female_relatives"]
STORY_FIGURES = _CLASSES["story_figures"]
ASSOCIATES = MALE_RELATIVES | FEMALE_RELATIVES | _CLASSES["associates"]
HONORIFICS = _CLASSES["honorifics"]
NAME_PARTICLES = _CLASSES["name_particles"]
CALENDAR = _CLASSES["calendar"]
SETTLEMENTS = _CLASSES["settlements"]
IMPERSONAL = _CLASSES["impersonal"]
FUNCTION_WORDS = (
    ARTICLES | POSSESSIVES | PRONOUNS | PREPOSITIONS | AUXILIARIES | QUESTION_WORDS | CLAUSE_BREAKS
) | _CLASSES["other_function_words"]

_VERBS = _CLASSES["irregular_verbs"].union(*map(inflections, _CLASSES["verbs"]))
_FALSE_ENDINGS = _CLASSES["false_endings"]


@lru_cache(_WORDS_REMEMBERED)
def is_verb(word: str) -> bool:
    return word not in _FALSE_ENDINGS and (word in _VERBS or word in AUXILIARIES or word.endswith(("ed", "ing")))


def is_adverb(word: str) -> bool:
    return word.endswith("ly") and word not in _FALSE_ENDINGS


@lru_cache(_WORDS_REMEMBERED)
def is_praise(word: str) -> bool:
    """A word that can stand before a value without being part of it: "highly", "respected"."""
    if word in word_set("praise") or word in ("most", "very", "well", "much") or is_adverb(word):
        return True
    if word in ("called", "named", "titled", "entitled"):
        return False
    return word not in _FALSE_ENDINGS and word.endswith(("ed", "ing", "ful", "-known")) and word not in FUNCTION_WORDS


@lru_cache(_WORDS_REMEMBERED)
def is_content(word: str) -> bool:
    """A word that can be part of a noun phrase."""
    return word[:1].isalpha() and not (word in FUNCTION_WORDS or is_verb(word) or is_adverb(word) or "n't" in word)
