"""What the wording of a question tells about its answer, and how to skip a reply's echo of it."""

import re
from functools import cached_property, lru_cache

from raquel2_assets.evaluation.marking import words as lists
from raquel2_assets.evaluation.marking.doc import Doc, cached_doc
from raquel2_assets.evaluation.marking.words import AUXILIARIES, COMMON, GRAMMAR, SCALES, TOPICS, UNITS, cue

_TOPIC_WORDS = frozenset(TOPICS)
_OPENERS = GRAMMAR | cue("framing")
_PEOPLE = lists.PEOPLE | cue("people")
_ENDS_QUESTION = re.compile(r"\?(?![\"*',])")  # And no title.
ASKS_FOR_SEVERAL = re.compile(r"(?i)^list\b|\b(?:what|who|which) (?:\w+ )?(?:are|were)\b|\bname (?:all|any|one|an?)\b")


class ParsedQuestion:
    def __init__(self, text: str) -> None:
        self.doc = doc = cached_doc(text)
        self.words = frozenset(doc.words)
        titled = {at for start, end in doc.titles().items() for at in range(start, end)}
        capitals = (at for at, word in enumerate(doc.written) if word[0].isupper()) if doc.has_case else ()
        named = titled.union(at for at in capitals if not doc.breaks[at] or doc.words[at] not in _OPENERS)
        self.prose = [at for at in range(len(doc.words)) if at not in named]  # The places of the other words.
        self.prose_words = frozenset(map(doc.words.__getitem__, self.prose))
        self.topics = frozenset(map(TOPICS.__getitem__, self.prose_words & _TOPIC_WORDS))
        self.asks_for_people = not _PEOPLE.isdisjoint(self.prose_words)
        self.is_negative = not lists.NEGATIONS.isdisjoint(self.prose_words)

    def is_cue(self, word: str) -> bool:
        """Whether a clause with this word speaks of what was asked."""
        return TOPICS.get(word) in self.topics or (word in self.prose_words and word not in GRAMMAR) or word == "answer"

    def is_copied(self, doc: Doc, start: int, end: int) -> bool:
        """Whether a reply's words stand as they do in the question, in a title or as its "before 1970"."""
        words, asked = doc.words, self.doc
        for at in asked.find(tuple(words[start:end])) if words[start] in self.words else ():
            stop = at + end - start
            before = doc.before(start) and doc.before(start) == asked.before(at)
            after = doc.after(end) and doc.after(end) == asked.after(stop)
            if before and (after or words[start - 1] not in GRAMMAR or doc.before(start - 1) == asked.before(at - 1)):
                return True
            if after and (words[end] not in GRAMMAR or doc.after(end + 1) == asked.after(stop + 1)):
                return True
        return False

    @cached_property
    def sentences(self) -> list[list[str]]:
        return [self.doc.words[span.start : span.stop] for span in self.doc.sentences()]

    @cached_property
    def comparison(self) -> int | None:
        """The place of the word that says which end of a scale is wanted."""
        places = [at for at in self.prose if self.doc.words[at] in SCALES]
        return next((at for at in reversed(places) if self.doc.words[at : at + 3] != ["more", "than", "1"]), None)

    @cached_property
    def unit(self) -> str | None:
        """The "years" of "how many years" or "in years"."""
        words = self.doc.words
        return next((words[at] for at in self.prose if words[at] in UNITS and words[at - 1] in ("many", "in")), None)


parse_question = lru_cache(maxsize=2_000)(ParsedQuestion)


def without_echo(answer: Doc, question: ParsedQuestion) -> Doc:
    """Without the repeated question, and without all that follows the first new question."""
    asked, words = question.doc.words, answer.words
    if "?" not in answer.text and not question.doc.find(tuple(words[:3])):
        return answer
    start = len(asked) if words[: len(asked)] == asked else 0
    kept: list[str] = []
    for span in answer.sentences():
        span = range(max(span.start, start), span.stop)
        said = words[span.start : span.stop]
        if not said or any(said == sentence[: max(len(said), 4)] for sentence in question.sentences):
            continue
        if _ENDS_QUESTION.search(answer.gaps[span.stop]) and len(said) > 4:
            if kept:
                break
            if said[0] in COMMON and (said[0] not in AUXILIARIES or question.words.issuperset(said[3:])):
                continue
        opening = answer.gaps[span.start][-1:].strip(".?!")
        kept.append(opening + answer.quote(span.start, span.stop) + answer.gaps[span.stop])
    return Doc("".join(kept))
