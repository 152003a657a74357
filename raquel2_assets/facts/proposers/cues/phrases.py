"""A stretch of a sentence that has the shape of a value, and lists of them."""

from typing import NamedTuple

from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.sentences import Sentence

_JOINERS = frozenset({"and", "&", "or", "as"})
_BETWEEN_ITEMS = _JOINERS | lexicon.ARTICLES | {",", "well", "also", "both", "even", "later"}


class Phrase(NamedTuple):
    start: int
    end: int
    """The tokens that cues stand around: all of "the city of Lima, Peru"."""
    value_start: int
    value_end: int
    value: str
    """Empty for an item that holds its place in a list and is no value."""
    known: bool = False
    """One of the relation's usual values, or a name with one of its head words."""


def phrase_at(sentence: Sentence, start: int, end: int, known: bool = False) -> Phrase:
    return Phrase(start, end, start, end, sentence.text(start, end), known)


def gather_lists(sentence: Sentence, candidates: list[Phrase]) -> list[list[Phrase]]:
    """Candidates that "A, B and C" joins share their cue."""
    lists: list[list[Phrase]] = []
    # Items after a comma belong to the list only once an "and" follows: "A, a kind of B" is no list.
    pending: list[Phrase] = []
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
    return morphology.is_praise(word) and not word.endswith("ing")
