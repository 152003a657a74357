"""The measures of shared words that papers report."""

from collections import Counter
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from raquel2_assets.english.lexicon import ARTICLES
from raquel2_assets.english.text import words


class Overlap(NamedTuple):
    exact_match: float
    token_f1: float
    rouge_l_recall: float


def overlap(prediction: str, reference: str) -> Overlap:
    """Each from 0 to 1. Exact match and F1 leave out articles, as SQuAD does. No word is stemmed."""
    wanted, vocabulary, wanted_content, counts = _read_reference(reference)
    given = words(prediction)
    shared = list(filter(vocabulary.__contains__, given))
    if not shared:
        return Overlap(*[float(not given and not wanted)] * 3)
    content = _content(given)
    common = sum(min(count, content.count(word)) for word, count in counts.items() if word in shared)
    f1 = 2 * common / (len(content) + len(wanted_content))
    return Overlap(float(content == wanted_content), f1, LCSseq.similarity(shared, wanted) / len(wanted))


def _content(tokens: list[str]) -> list[str]:
    return list(filterfalse(ARTICLES.__contains__, tokens)) or tokens


@lru_cache(maxsize=2**15)
def _read_reference(reference: str) -> tuple[list[str], set[str], list[str], Counter[str]]:
    tokens = words(reference)
    return tokens, set(tokens), _content(tokens), Counter(_content(tokens))
