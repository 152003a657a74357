"""Several values, each of which must go with its own part of the question."""

import re
from functools import lru_cache
from itertools import pairwise

from raquel2_assets.evaluation.marking.answer_types.number import is_exact
from raquel2_assets.evaluation.marking.answer_types.value import is_rival, is_sprayed
from raquel2_assets.evaluation.marking.doc import COMMA, LINE
from raquel2_assets.evaluation.marking.matcher import Mention
from raquel2_assets.evaluation.marking.parsing import ParsedReply
from raquel2_assets.evaluation.marking.question import ParsedQuestion, parse_question
from raquel2_assets.evaluation.marking.values import Value
from raquel2_assets.evaluation.marking.words import GRAMMAR, TOPICS, UNITS, cue

_ASKING = "(?:then|also|what|which|who|whom|whose|when|where|how|in|on|at|by|for|to|within|according)"
# From the surest sign of a new part to the weakest.
_JOINTS = (r"(?<=\?) ", r",? and then ", rf"[,;] and (?={_ASKING}\b)", rf" and (?={_ASKING}\b)", ", and |; ", " and ")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_UNSPECIFIC = GRAMMAR | UNITS | cue("framing") | {"1", "2", "3"}
_JOINING_WORDS = ("and", "while", "whereas", "but")
_MAX_MENTIONS = 20


def right_cells(reply: ParsedReply, cells: tuple[Value, ...]) -> tuple[bool, ...]:
    others = max(len(cells) - 1, 1)
    stated = (m for m in reply.targets[:_MAX_MENTIONS] if not (reply.is_denied(m) or is_sprayed(reply, m, others)))
    mentions = [m for m in stated if not reply.matcher.values[m.index].number or is_exact(reply, m, None, in_row=True)]
    if not mentions:
        return (False,) * len(cells)
    parts = _parts(reply.question.doc.text, len(cells))
    indices = [reply.matcher.values.index(cell) for cell in cells]
    if len(set(indices)) == 1 and _is_said_of_all(reply, mentions[0], parts):
        return (True,) * len(cells)
    owners = _owners(reply, mentions, parts)
    given: dict[int, int] = {}  # The mention that gives each cell.
    for cell, index in enumerate(indices):
        fitting = [
            at
            for at, mention in enumerate(mentions)
            if at not in given.values() and mention.index == index and owners[at] in (cell, None)
            if not reply.is_off_topic(mention, parts[cell] if parts else None)
        ]
        if fitting:
            given[cell] = min(fitting, key=lambda at: owners[at] is None)
    # Values that nothing ties to a part must come in the question's order.
    by_place = [at for at in given.values() if owners[at] is None]
    is_swapped = by_place != sorted(by_place) and len({_shape(cell) for cell in cells}) < len(cells)
    return tuple(cell in given and not (is_swapped and given[cell] in by_place) for cell in range(len(cells)))


def _is_said_of_all(reply: ParsedReply, mention: Mention, parts: tuple[ParsedQuestion, ...]) -> bool:
    """Where the cells are equal, "both in 1953" gives them all."""
    lead = _pointers(reply, range(reply.sentence(mention).start, mention.start), parts)
    is_shared = len(set(lead)) > 1 or not {"both", "same", "too", "each"}.isdisjoint(reply.words)
    return is_shared and not any(is_rival(reply, other, mention.index) for other in reply.mentions)


def _shape(value: Value) -> tuple[bool, ...]:
    """Values of different shapes cannot be taken for each other, in whatever order they come."""
    return value.is_year or value.is_date, bool(value.number) and not value.is_year, value.is_name


@lru_cache(maxsize=20_000)
def _parts(text: str, count: int) -> tuple[ParsedQuestion, ...]:
    masked = _QUOTED.sub(lambda title: "_" * len(title[0]), text.strip())
    for joint in _JOINTS:
        cuts = [found.start() for found in re.finditer(joint, masked, re.IGNORECASE)]
        if len(cuts) == count - 1:
            return tuple(parse_question(text[start:end]) for start, end in pairwise([0, *cuts, len(text)]))
    return ()


def _owners(reply: ParsedReply, mentions: list[Mention], parts: tuple[ParsedQuestion, ...]) -> list[int | None]:
    """For each mention, the part of the question that the words around it point to."""
    cuts = [_cut(reply, left.end, right.start) for left, right in pairwise(mentions)]
    # The words after the last right value may be about a wrong one.
    last = _cut(reply, mentions[-1].end, reply.sentence(mentions[-1]).stop - 1)
    last = last if reply.breaks[last] >= COMMA or reply.words[last] in _JOINING_WORDS else len(reply.words)
    owners: list[int | None] = []
    for mention, start, end in zip(mentions, [0, *cuts], [*cuts, last], strict=True):
        sentence, clause = reply.sentence(mention), reply.clause(mention.start, mention.end)
        lead = _pointers(reply, range(max(start, sentence.start), mention.start), parts)
        if len(set(lead)) > 1 and len(items := reply.series(mention).items) > 1:  # "A and B were born in X and Y".
            order = list(dict.fromkeys(lead))
            places = [sum(item.end <= other.start for item in items) for other in mentions]
            return [order[at] if at < len(order) else None for at in places]
        near = _pointers(reply, range(max(start, clause.start), mention.start), parts)
        pointers = near or lead or _pointers(reply, range(mention.end, min(end, sentence.stop)), parts)
        owners.append(max(reversed(pointers), key=pointers.count) if pointers else None)
    return owners


def _cut(reply: ParsedReply, first: int, last: int) -> int:
    """Where the words about one value end and those about the next begin."""

    def strength(at: int) -> float:
        joins = reply.words[at] in _JOINING_WORDS and reply.is_prose(at)
        return max(reply.breaks[at], COMMA) + 0.5 if joins and reply.breaks[at] < LINE else reply.breaks[at]

    return max(range(first, last + 1), key=strength, default=first)


def _pointers(reply: ParsedReply, span: range, parts: tuple[ParsedQuestion, ...]) -> list[int]:
    """A part for each word that only that part has. A name counts double."""
    pointers = []
    for at in span:
        word = reply.words[at]
        having = [place for place, part in enumerate(parts) if word in part.words or TOPICS.get(word) in part.topics]
        if len(having) == 1 and word not in _UNSPECIFIC:
            pointers += having * (2 if reply.doc.is_capital(at) else 1)
    return pointers
