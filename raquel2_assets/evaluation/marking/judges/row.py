"""Several values, each of which must go with its own part of the question."""

import re
from functools import lru_cache
from itertools import pairwise

from raquel2_assets.evaluation.marking.judges.number import is_exact
from raquel2_assets.evaluation.marking.judges.value import is_rival, is_sprayed
from raquel2_assets.evaluation.marking.mentions import Mention, Role
from raquel2_assets.evaluation.marking.passage import COMMA, LINE
from raquel2_assets.evaluation.marking.question import Question, read_question
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.values import Value
from raquel2_assets.evaluation.marking.words import GRAMMAR, TOPICS, cue

_ASKING = "(?:then|also|what|which|who|whom|whose|when|where|how|in|on|at|by|for|to|within|according)"
# From the surest sign of a new part to the weakest.
_JOINTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<=\?) ",
        r",? and then ",
        rf"[,;] and (?={_ASKING}\b)",
        rf" and (?={_ASKING}\b)",
        ", and |; ",
        " and ",
    )
]
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_UNSPECIFIC = GRAMMAR | cue("framing", "units") | {"1", "2", "3"}
_ORDINALS = ("1th", "2th", "3th", "4th")
_JOINING_WORDS = ("and", "while", "whereas", "but")
_PERSONAL = frozenset({"he", "she", "his", "her"})
_MAX_MENTIONS = 20
_MAX_DISTANCE = 60


def gives_row(reading: Reading, cells: tuple[Value, ...]) -> bool:
    parts = _parts(reading.question.passage.text, len(cells))
    indices = [reading.search.values.index(cell) for cell in cells]
    mentions = [mention for mention in reading.sought[:_MAX_MENTIONS] if _is_firm(reading, mention)]
    if not {mention.index for mention in mentions}.issuperset(indices):
        return False
    owners = _owners(reading, mentions, parts)
    if len(set(indices)) == 1 and _is_said_of_all(reading, mentions[0], parts):
        return True
    free = list(range(len(mentions)))
    by_place: list[int] = []
    for cell, index in enumerate(indices):
        part = parts[cell] if parts else None
        fitting = [
            at
            for at in free
            if mentions[at].index == index
            and owners[at] in (cell, None)
            and not reading.is_off_topic(mentions[at], part)
        ]
        if not fitting:
            return False
        best = min(fitting, key=lambda at: owners[at] is None)
        free.remove(best)
        if owners[best] is None:
            by_place.append(best)
    return by_place == sorted(by_place) or len({_shape(cell) for cell in cells}) == len(cells)


def _is_said_of_all(reading: Reading, mention: Mention, parts: tuple[Question, ...]) -> bool:
    """Where the cells are equal, "both in 1953" gives them all."""
    lead = _pointers(reading, range(reading.sentence(mention).start, mention.start), parts)
    is_shared = len(set(lead)) > 1 or not {"both", "same", "too", "each"}.isdisjoint(reading.words)
    return is_shared and not any(is_rival(reading, other, mention.index) for other in reading.mentions)


def _is_firm(reading: Reading, mention: Mention) -> bool:
    if reading.is_denied(mention) or is_sprayed(reading, mention, in_row=True):
        return False
    return not reading.search.values[mention.index].number or is_exact(reading, mention, unit=None)


def _shape(value: Value) -> str:
    """Values of different shapes cannot be taken for each other, in whatever order they come."""
    if value.is_year or value.is_date:
        return "time"
    return "number" if value.number else "name" if value.is_name else "words"


@lru_cache(maxsize=20_000)
def _parts(text: str, count: int) -> tuple[Question, ...]:
    masked = _QUOTED.sub(lambda title: "_" * len(title[0]), text.strip())
    for joint in _JOINTS:
        cuts = [found.start() for found in joint.finditer(masked)]
        if len(cuts) == count - 1:
            return tuple(
                read_question(text[start:end]) for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)
            )
    return ()


def _owners(reading: Reading, mentions: list[Mention], parts: tuple[Question, ...]) -> list[int | None]:
    """For each mention, the part of the question that the words around it point to."""
    if not parts:
        return [None] * len(mentions)
    cuts = [_cut(reading, left, right) for left, right in pairwise(mentions)]
    owners: list[int | None] = []
    for mention, start, end in zip(mentions, [0, *cuts], [*cuts, len(reading.words)], strict=True):
        sentence = reading.sentence(mention)
        lead = _pointers(reading, range(max(start, sentence.start), mention.start), parts)
        tail = _pointers(reading, range(mention.end, min(end, sentence.stop)), parts)
        if len(set(lead)) > 1 and len(reading.series(mention).items) > 1:  # "A and B were born in X and Y".
            order = list(dict.fromkeys(lead))
            return [order[at] if at < len(order) else None for at in range(len(mentions))]
        near = _pointers(
            reading, range(max(start, reading.clause(mention.start, mention.end).start), mention.start), parts
        )
        pointers = ([] if tail else _last_subject(reading, mention, parts)) or near or lead or tail
        owners.append(max(reversed(pointers), key=pointers.count) if pointers else None)
    return owners


def _last_subject(reading: Reading, mention: Mention, parts: tuple[Question, ...]) -> list[int]:
    """The part whose subject was named last, where the value follows in the same breath or after "he" or "her"."""
    passage = reading.passage
    earlier = reading.within(range(max(mention.start - _MAX_DISTANCE, 0), mention.start))
    names = [other for other in earlier if other.role is Role.GIVEN and passage.is_capital(other.start)]
    if not names or len(reading.series(mention).items) > 1:
        return []
    last = names[-1]
    if reading.are_apart(last, mention):
        sentence = reading.sentence(mention)
        said = reading.words[max(sentence.start, last.end) : mention.start]
        is_item = passage.gaps[sentence.start].endswith("- ")
        names_another = any(other.role is Role.GIVEN for other in reading.within(range(mention.end, sentence.stop)))
        if _PERSONAL.isdisjoint(said) or is_item or names_another:
            return []
    has_subjects = all(len(part.prose) + 1 < len(part.passage.words) for part in parts)
    pointers = _pointers(reading, range(last.start, last.end), parts)
    return pointers if has_subjects and len(set(pointers)) == 1 else []


def _cut(reading: Reading, left: Mention, right: Mention) -> int:
    """Where the words about one value end and those about the next begin."""

    def strength(at: int) -> float:
        joins = reading.words[at] in _JOINING_WORDS and reading.is_prose(at)
        return max(reading.breaks[at], COMMA) + 0.5 if joins and reading.breaks[at] < LINE else reading.breaks[at]

    return max(range(left.end, right.start + 1), key=strength)


def _pointers(reading: Reading, span: range, parts: tuple[Question, ...]) -> list[int]:
    """A part for each word that only that part has."""
    pointers = []
    for at in span:
        word = reading.words[at]
        if word in _ORDINALS[: len(parts)] and reading.words[at + 1 : at + 2] in (["answer"], ["is"], ["question"]):
            pointers.append(_ORDINALS.index(word))
        elif word not in _UNSPECIFIC:
            topic = TOPICS.get(word)
            having = [place for place, part in enumerate(parts) if word in part.words or topic in part.topics]
            if len(having) == 1:
                pointers += having * (2 if reading.passage.is_capital(at) else 1)
    return pointers
