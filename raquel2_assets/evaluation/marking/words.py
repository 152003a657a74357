"""One spelling for each word, and the word lists of `cues.toml` in that spelling."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from pathlib import Path

from raquel2_assets.english.lexicon import word_list
from raquel2_assets.english.text import fold

CUES = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))
SPELLING: dict[str, list[str]] = {name: text.split() for name, text in CUES["spelling"].items()}

_SAME_WORD: dict[str, str] = {
    **{word: str(number) for number, word in enumerate(SPELLING["cardinals"])},
    **{word: f"{number}0" for number, word in enumerate(SPELLING["tens"], 2)},
    **{word: f"{number}th" for number, word in enumerate(SPELLING["ordinals"], 1)},
    **CUES["same_word"],
}
_NOT_PLURAL = frozenset({"does", "besides", "perhaps", "whereas", "series", "news"})
_PLURAL = re.compile(r"(?<=\w\w)(?:ies?|(?<=[cs]h)es|(?<=ss)es|(?<=x)es|(?<=\w{3})(?<![sui])s)$")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|en|e|ical|ic|y|al)$")


@lru_cache(maxsize=2**17)
def plain(written: str) -> str:
    """Without case, accents or a plural ending. A number is in digits, and every ordinal ends in "th"."""
    word = fold(written) or written
    if not word.isascii():
        word = "".join(str(unicodedata.digit(char, char)) for char in word)
    if is_number(word):
        whole, _, decimals = word.replace(",", "").partition(".")
        return f"{whole.lstrip('0') or 0}.{decimals.rstrip('0')}".rstrip(".")
    if word[0].isdigit():
        return word if word.endswith("s") else f"{word[:-2].lstrip('0')}th"
    if word.endswith("n't"):
        return "not"
    if word not in _SAME_WORD and word not in _NOT_PLURAL:
        word = _PLURAL.sub(lambda ending: "y" if ending[0][0] == "i" else "", word)
        if word in SPELLING["ordinals"] or word in SPELLING["cardinals"]:  # Seconds, ones.
            return word
    return _SAME_WORD.get(word, word)


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    return _ENDING.sub("", word)


def is_number(word: str) -> bool:
    return word[-1:].isdigit() and not word[0].isalpha()


def is_year(word: str) -> bool:
    return len(word) == 4 and word.isdigit() and "1000" <= word < "2200"


def _spelled(text: str) -> frozenset[str]:
    return frozenset(word if word[0].isdigit() else plain(word) for word in text.split())


def cue(*names: str) -> frozenset[str]:
    return _spelled(" ".join(CUES["words"][name] for name in names))


def _single_words(name: str) -> frozenset[str]:
    return frozenset(plain(entry) for entry in word_list(name) if " " not in entry)


# A word's set of topics, and its topic in that set.
TOPICS = {
    word: (name, place)
    for name, topics in CUES["topics"].items()
    for place, text in enumerate(topics)
    for word in _spelled(text)
}
# A word's scale, and whether it points to the high end.
SCALES = {
    word: (name, bool(high))
    for name, ends in CUES["scales"].items()
    for high, text in enumerate(ends)
    for word in _spelled(text)
}

ARTICLES = cue("articles")
AUXILIARIES = cue("auxiliaries")
NEGATIONS = cue("negations")
PARTICLES = cue("name_particles")
UNTRUE = cue("untrue")
UNITS = cue("units")
GENERIC_ENDS = cue("generic_ends")
HONORIFICS = cue("honorifics")
OCCUPATIONS = _single_words("occupations")
GRAMMAR = NEGATIONS | cue(
    "articles",
    "auxiliaries",
    "pronouns",
    "prepositions",
    "question_words",
    "other_grammar",
    "clause_openers",
    "conjunctions",
    "hedges",
)
# Words that are no value by themselves.
COMMON = GRAMMAR | cue("framing", "true", "untrue", "yes", "no", "exclusions") | TOPICS.keys() | SCALES.keys()
# A capital does not make one of these a name, or part of the name beside it.
NOT_NAMES = COMMON | HONORIFICS | OCCUPATIONS | _single_words("nationalities") | frozenset(SPELLING["months"])
