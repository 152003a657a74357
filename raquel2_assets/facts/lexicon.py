"""Lists of general English words, kept as text files in `word_lists`.

A line holds entries separated by commas. `a = b = c` is one entry with several names.
"""

from functools import cache
from pathlib import Path

from raquel2_assets.text import match_key

_FOLDER = Path(__file__).parent / "word_lists"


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
