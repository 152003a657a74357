"""What a Yes/No question puts forward."""

import re
from typing import NamedTuple

from raquel2_assets.evaluation.marking.entities import Entities
from raquel2_assets.evaluation.marking.mentions import Mention, Role
from raquel2_assets.evaluation.marking.passage import Passage
from raquel2_assets.evaluation.marking.question import Question, read_question
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.search import Search
from raquel2_assets.evaluation.marking.target import Target
from raquel2_assets.evaluation.marking.values import read_value
from raquel2_assets.evaluation.marking.words import GENERIC_ENDS, NEGATIONS, UNITS, UNTRUE, cue

_SEVERAL = cue("several")
_AFTER_VALUES = GENERIC_ENDS | UNITS | cue("after_values")
_BOTH_ANSWERS = re.compile(r"\btrue or false\b|\byes or no\b|\bor not\b", re.IGNORECASE)


class Claim(NamedTuple):
    search: Search  # For the value that the subject is said to have, or for the two names that are ranked.
    says_false: bool  # "Is it false that...?"
    says_not: bool  # "...that she was not born in Lima?"
    is_exclusive: bool  # Whether another value rules this one out.


def read_claim(target: Target, question: Question, entities: Entities) -> Claim:
    if _BOTH_ANSWERS.search(question.passage.text):
        question = Question(_BOTH_ANSWERS.sub("", question.passage.text))
    passage = question.passage
    span = _last_question(passage)
    # "Wasn't she born in Lima?" asks what "Was she born in Lima?" does.
    prose = [passage.words[at] for at in question.prose if span.start < at < span.stop]
    stated = [
        text
        for text in (*target.false_values, *(fact.value for fact in target.facts))
        if read_value(text).is_in(passage)
    ]
    texts = stated[:1] or _claimed_texts(question, span, entities)
    if target.facts:
        is_exclusive = target.facts[0].relation not in entities.many_valued
    else:
        is_exclusive = _SEVERAL.isdisjoint(question.prose_words) and not any(
            f'"{text}' in passage.text for text in texts
        )
    return Claim(
        Search([read_value(text) for text in texts], question, entities, offered=len(texts) > 1, claimed=True),
        says_false=not UNTRUE.isdisjoint(prose),
        says_not=not NEGATIONS.isdisjoint(prose),
        is_exclusive=is_exclusive,
    )


def _last_question(passage: Passage) -> range:
    ends = [at for at, gap in enumerate(passage.gaps) if "?" in gap and not gap.startswith('?"')]
    return range(ends[-2] if len(ends) > 1 else 0, ends[-1] if ends else len(passage.words))


def _claimed_texts(question: Question, span: range, entities: Entities) -> list[str]:
    """The value is what the question names last, as a rule. A comparison gives its two names."""
    passage = question.passage
    reading = Reading(passage, Search([], read_question(""), entities, claimed=True))
    things = [thing for thing in reading.within(span) if _trimmed_end(passage, thing) > thing.start]
    if not things:
        return []
    last = things[-1]
    if len(things) > 1 and last.role in (Role.NAME, Role.KNOWN):
        if question.comparison is not None and things[-2].start < question.comparison < last.start:
            return [passage.quote(thing.start, thing.end) for thing in things[-2:]]
        if passage.before(last.start) == "of" and passage.after(things[-2].end) == "the":
            last = things[-2]  # "Is Lima the birthplace of Ana Ruiz?"
    return [passage.quote(last.start, _trimmed_end(passage, last))]


def _trimmed_end(passage: Passage, thing: Mention) -> int:
    end = thing.end
    while thing.role is Role.WORDS and end > thing.start and passage.words[end - 1] in _AFTER_VALUES:
        end -= 1
    return end
