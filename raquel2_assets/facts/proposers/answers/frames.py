"""Answers that are written from one template. Once a few are read, the rest need no reading."""

import re
from collections import defaultdict

from raquel2_assets.english.lexicon import FUNCTION_WORDS
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.relations.statements import Answer, Found
from raquel2_assets.facts.subjects.placement import SourceQuestion

MIN_AGREEING = 3
"""Different values that must have been read in a frame."""
_MAX_FRAMES = 64
"""For one shape of question, since each of its rows is tried against each."""
_PIECE = re.compile(r"[^\W\d_]+|\d+|\S")

_Frame = tuple[str, str]
"""The text before and after the value, with the subject as a slot."""


class Frames:
    def __init__(self) -> None:
        self._read: dict[tuple[str, _Frame], set[str]] = defaultdict(set)
        self._settled: dict[str, dict[_Frame, set[str]]] = defaultdict(dict)

    def learn(self, question: SourceQuestion, answer: Answer) -> None:
        text, (start, end) = question.row.answer, answer.found
        if answer.items or answer.partial:
            return
        before, after = (part.replace(question.placed.subject, SLOT) for part in (text[:start], text[end:]))
        values, settled = self._read[question.shape, (before, after)], self._settled[question.shape]
        values.add(text[start:end])
        if len(values) >= MIN_AGREEING and len(settled) < _MAX_FRAMES and any(map(str.isalnum, before + after)):
            outlines = settled.setdefault((before, after), set())
            outlines.update(map(_outline, [text[start:end]] if outlines else values))

    def match(self, question: SourceQuestion) -> Answer | None:
        """What stands in a settled frame, if it is built like a value that was read there."""
        text = question.row.answer
        for frame, outlines in self._settled.get(question.shape, {}).items():
            before, after = (part.replace(SLOT, question.placed.subject) for part in frame)
            found = Found(len(before), len(text) - len(after))
            if text.startswith(before) and text.endswith(after) and _outline(text[slice(*found)]) in outlines:
                return Answer(found, "frame")
        return None


def _outline(value: str) -> str:
    """ "17 Tanner Row, Leeds" is "9 A , A". Small words and signs stay as they are."""
    return re.sub(r"A(?: A)+", "A", " ".join(map(_piece_class, _PIECE.findall(value))))


def _piece_class(piece: str) -> str:
    if piece.isdigit():
        return "9"
    if piece[0].isupper():
        return "A"
    return "a" if piece.isalpha() and piece not in FUNCTION_WORDS else piece
