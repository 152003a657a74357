"""The measures of shared words that papers report."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from raquel2_assets.english.text import words

_ARTICLES = frozenset({"a", "an", "the"})


class Overlap(NamedTuple):
    exact_match: float
    token_f1: float
    rouge_l_recall: float


class _Reference(NamedTuple):
    length: int
    positions: dict[str, int]  # A bit for each place where the word stands.
    content: list[str]
    counts: dict[str, int]


def overlap(prediction: str, reference: str) -> Overlap:
    """Each from 0 to 1. Exact match and F1 leave out articles, as SQuAD does. No word is stemmed."""
    wanted = _read_reference(reference)
    given = words(prediction)
    shared = [word for word in given if word in wanted.positions]
    if not shared:
        return Overlap(*[float(not given and not wanted.length)] * 3)
    content = _content(given)
    common = sum(min(count, content.count(word)) for word, count in wanted.counts.items() if word in shared)
    return Overlap(
        float(content == wanted.content),
        2 * common / (len(content) + len(wanted.content)),
        _common_subsequence(shared, wanted) / wanted.length,
    )


def _content(tokens: list[str]) -> list[str]:
    return [word for word in tokens if word not in _ARTICLES] or tokens


@lru_cache(maxsize=2**15)
def _read_reference(reference: str) -> _Reference:
    tokens = words(reference)
    positions: dict[str, int] = {}
    for place, word in enumerate(tokens):
        positions[word] = positions.get(word, 0) | 1 << place
    content = _content(tokens)
    return _Reference(len(tokens), positions, content, Counter(content))


def _common_subsequence(given: list[str], wanted: _Reference) -> int:
    """The length of the longest one, by the bit-parallel method: a whole row of the usual table is one integer."""
    row = every = (1 << wanted.length) - 1
    for word in given:
        matched = row & wanted.positions[word]
        row = (row + matched | row - matched) & every
    return wanted.length - row.bit_count()
