"""Cue patterns, matched token by token outwards from a value."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from raquel2_assets.benchmarks.cues import VALUE_SLOTS
from raquel2_assets.english import lexicon, morphology
from raquel2_assets.english.morphology import inflections
from raquel2_assets.english.sentences import SUBJECT, Sentence

MAX_GAP_TOKENS = 18
_MAX_LEAD_IN = 5
_SUBJECT_WORDS = frozenset({SUBJECT, "he", "she", "they", "it", "him", "her", "them", "his", "their", "its"})
_ASIDES = frozenset({"also", "often", "still", "now", "indeed", "herself", "himself"})
_LEAD_IN = lexicon.ARTICLES | {"both", "also"}


class _Step(NamedTuple):
    words: frozenset[str]
    """Empty for a gap."""
    optional: bool


class Pattern(NamedTuple):
    left: tuple[_Step, ...]
    """Nearest the value first."""
    right: tuple[_Step, ...]
    known_only: bool
    needed: list[frozenset[str]]


class Match(NamedTuple):
    start: int
    end: int
    bare: bool
    """The pattern is the value's slot alone."""
    known_only: bool = False


def _steps(parts: Iterable[str], relatives: Sequence[str]) -> tuple[_Step, ...]:
    return tuple(_step(part, relatives) for part in parts)


def _step(part: str, relatives: Sequence[str]) -> _Step:
    if part == "...":
        return _Step(frozenset(), optional=False)
    slots = {"{subject}": _SUBJECT_WORDS, "{relative}": frozenset(relatives)}
    optional = len(part) > 1 and part.endswith("?")
    words: set[str] = set()
    for choice in (part[:-1] if optional else part).lower().replace("’", "'").split("|"):
        words |= inflections(choice[:-1]) if len(choice) > 1 and choice[-1] == "*" else slots.get(choice, {choice})
    return _Step(frozenset(words or {part}), optional)


def _split(pattern: str) -> list[str]:
    return pattern.replace("}'s", "} 's").split()


def _needed(steps: Iterable[_Step]) -> list[frozenset[str]]:
    """A sentence can match only if it has a word of each of these sets. Those without stop words come first."""
    required = (step.words for step in steps if step.words and not step.optional)
    return sorted(required, key=lambda words: not words.isdisjoint(lexicon.STOP_WORDS))


class Patterns:
    """Patterns around a value."""

    def __init__(self, patterns: Iterable[str], relatives: Sequence[str] = ()) -> None:
        self._patterns: list[Pattern] = []
        for parts in map(_split, patterns):
            at = next(at for at, part in enumerate(parts) if part in VALUE_SLOTS)
            left, right = _steps(reversed(parts[:at]), relatives), _steps(parts[at + 1 :], relatives)
            self._patterns.append(Pattern(left, right, parts[at] == "{known}", _needed(left + right)))
        # A bare {value} says least, so it is tried last.
        self._patterns.sort(key=lambda pattern: not pattern.needed)
        self.has_bare = any(not pattern.needed for pattern in self._patterns)
        self.keywords = frozenset(word for pattern in self._patterns if pattern.needed for word in pattern.needed[0])
        """Every match but a bare one has one of these."""

    def possible(self, present: set[str]) -> list[Pattern]:
        """Those whose words are all in a sentence that has these."""
        return [pattern for pattern in self._patterns if not any(map(present.isdisjoint, pattern.needed))]


def match_around(patterns: list[Pattern], sentence: Sentence, start: int, end: int, known: bool) -> Match | None:
    """The first pattern that fits around these tokens. Articles and praise may stand between a cue and its value."""
    words, starts = sentence.words, [start]
    while 0 < starts[-1] > start - _MAX_LEAD_IN and _leads_in(words, starts[-1] - 1):
        starts.append(starts[-1] - 1)
    for pattern in patterns:
        if (pattern.known_only and not known) or (last := _walk(pattern.right, 0, sentence, end, 1)) is None:
            continue
        for at in starts:
            if (first := _walk(pattern.left, 0, sentence, at - 1, -1)) is not None:
                return Match(first + 1, last, not (pattern.left or pattern.right), pattern.known_only)
    return None


def _leads_in(words: list[str], at: int) -> bool:
    if words[at] in ("and", ","):  # "a kind and diligent baker"
        return at > 1 and morphology.is_praise(words[at - 1]) and morphology.is_praise(words[at + 1])
    return words[at] in _LEAD_IN or morphology.is_praise(words[at])


def _walk(steps: tuple[_Step, ...], index: int, sentence: Sentence, at: int, way: int) -> int | None:
    """The position after the steps, taken from `at` in one direction."""
    if index == len(steps):
        return at
    words, step = sentence.words, steps[index]
    if not step.words:
        for _ in range(MAX_GAP_TOKENS + 1):
            if (end := _walk(steps, index + 1, sentence, at, way)) is not None:
                return end
            if not 0 <= at < len(words) or _closes_gap(sentence, at):
                break
            at += way
        return None
    if 0 <= at < len(words):
        if words[at] in step.words:
            if (end := _walk(steps, index + 1, sentence, at + way, way)) is not None:
                return end
        elif index and (words[at] in _ASIDES or morphology.is_manner_adverb(words[at])):
            return _walk(steps, index, sentence, at + way, way)
    return _walk(steps, index + 1, sentence, at, way) if step.optional else None


def _closes_gap(sentence: Sentence, at: int) -> bool:
    """A gap stays within one verb's reach."""
    word = sentence.words[at]
    if word in lexicon.CLAUSE_BREAKS or word in ("he", "she", "they"):
        return True
    if word == SUBJECT:
        return sentence.word(at - 1) == ","
    if not morphology.is_verb(word) or (at and sentence.is_capitalized(at)):
        return False
    before = sentence.word(at - 1)
    is_adjective = before in lexicon.ARTICLES or before in lexicon.POSSESSIVES or before in ("'s", "most", "highly")
    return word in lexicon.AUXILIARIES or not (is_adjective or before in lexicon.PREPOSITIONS)


class Phrases:
    """Patterns with no value, found anywhere in a question. Their gaps take any words."""

    def __init__(self, patterns: Iterable[str], relatives: Sequence[str] = ()) -> None:
        self._phrases = []
        for pattern in patterns:
            parts = [_steps(_split(part), relatives) for part in pattern.split("...") if part.strip()]
            self._phrases.append((parts, _needed(step for steps in parts for step in steps)))

    def found_in(self, sentence: Sentence, present: set[str]) -> bool:
        possible = (parts for parts, needed in self._phrases if not any(map(present.isdisjoint, needed)))
        return any(_in_order(parts, sentence) for parts in possible)


def _in_order(parts: list[tuple[_Step, ...]], sentence: Sentence) -> bool:
    at = 0
    for steps in parts:
        ends = (_walk(steps, 0, sentence, start, 1) for start in range(at, len(sentence.words)))
        if (end := next((end for end in ends if end is not None), None)) is None:
            return False
        at = end
    return True
