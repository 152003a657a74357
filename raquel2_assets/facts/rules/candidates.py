"""A stretch of a sentence that has the shape of a value, and lists of them."""

from typing import NamedTuple

from raquel2_assets.facts import grammar
from raquel2_assets.facts.rules.sentences import Sentence

_JOINERS = frozenset({"and", "&", "or", "as"})
_BETWEEN_ITEMS = _JOINERS | grammar.ARTICLES | {",", "well", "also", "both", "even", "later"}


class Candidate(NamedTuple):
    start: int
    end: int
    """The tokens that cues stand around: all of "the city of Lima, Peru"."""
    value_start: int
    value_end: int
    value: str
    """Empty for an item that holds its place in a list and is no value."""
    known: bool = False
    """One of the relation's usual values, or a name with one of its head words."""


def candidate(sentence: Sentence, start: int, end: int, known: bool = False) -> Candidate:
    return Candidate(start, end, start, end, sentence.text(start, end), known)


def gather_lists(sentence: Sentence, candidates: list[Candidate]) -> list[list[Candidate]]:
    """Candidates that "A, B and C" joins share their cue."""
    lists: list[list[Candidate]] = []
    # Items after a comma belong to the list only once an "and" follows: "A, a kind of B" is no list.
    pending: list[Candidate] = []
    for item in candidates:
        between = sentence.words[(pending or lists[-1])[-1].end : item.start] if lists else []
        joined = not _JOINERS.isdisjoint(between) and between != ["as"]
        if not ((joined or "," in between) and all(w in _BETWEEN_ITEMS or _is_adjective(w) for w in between)):
            lists += [[other] for other in (*pending, item)]
            pending = []
        elif joined or (between == [","] and pending and sentence.word(item.end) in (".", "")):
            lists[-1] += [*pending, item]
            pending = []
        else:
            pending.append(item)
    return lists + [[other] for other in pending]


def _is_adjective(word: str) -> bool:
    return grammar.is_praise(word) and not word.endswith("ing")
