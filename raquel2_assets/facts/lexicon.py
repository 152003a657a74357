"""Lists of general English words, kept as text files in `word_lists`.

A line holds entries separated by commas. `a = b = c` is one entry with several names.
"""

import re
from functools import cache
from pathlib import Path

from raquel2_assets.text import match_key

_FOLDER = Path(__file__).parent / "word_lists"
_TAKES_ARTICLE = re.compile(
    r"^(?:United (?:States|Kingdom|Arab)|(?:Netherlands|Philippines|Bahamas|Maldives|Gambia|Comoros|Seychelles|USA?|UK"
    r"|U\.S\.(?:A\.)?|U\.K\.|UAE|USSR|DRC|Soviet Union|Sorbonne)$)|^(?!The ).*\b(?:Republic|Federation|Islands"
    r"|Institute|Academy|Conservatory|Conservatoire)\b|^(?:\w+ )?(?:University|College|School) of "
)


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


def inflections(word: str) -> frozenset[str]:
    """The word with its regular endings, whichever form it is given in. A few of them are no English, and harmless."""
    stem = re.sub(r"(?<=\w{3})(?:ing|ed|ies|(?<![sui])s)$", lambda end: "y" if end[0] == "ies" else "", word)
    stems = {stem, stem.removesuffix("e"), stem + stem[-1:]}
    forms = {stem + ending for stem in stems for ending in ("s", "es", "ed", "ing")} | {word, stem}
    if word.endswith(("ed", "ing", "v", "z", "is", "c", "at", "ur")):
        forms.add(f"{stem}e")
    return frozenset(forms | ({f"{stem[:-1]}ies", f"{stem[:-1]}ied"} if stem.endswith("y") else set()))


def is_adjective(value: str) -> bool:
    """An occupation such as "unemployed" takes no "a"."""
    return value.lower() in ("unemployed", "self-employed", "jobless", "retired")
