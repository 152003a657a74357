"""A count that a reply gives without a number: "none", "all of them", or by naming the items."""

import re

from raquel2_assets.evaluation.marking.judges.choice import restates
from raquel2_assets.evaluation.marking.judges.listing import says_all
from raquel2_assets.evaluation.marking.mentions import Mention, Search
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.values import read_value

_COUNTING_WORDS = {"none": 0, "neither": 0, "nobody": 0, "single": 1, "once": 1, "both": 2, "twice": 2}
_LIST_ITEM = re.compile(r"^[ \t]*[-*•] ", re.MULTILINE)


def members(search: Search) -> Search:
    """For the A, B and C of "Of A, B and C, how many...?\""""
    question = search.question
    asked = Reading(question.passage, Search([], Question(""), search.entities))
    items = max((asked.series(mention).items for mention in asked.mentions), key=len, default=[])
    values = [read_value(question.passage.quote(item.start, item.end)) for item in items if len(items) > 1]
    return Search(values, question, search.entities, offered=True)


def implied_count(reading: Reading, among: Search) -> int | None:
    for at, word in enumerate(reading.words):
        if word in _COUNTING_WORDS and reading.is_prose(at):
            return _COUNTING_WORDS[word]
        if word == "no" and reading.question.is_cue(reading.passage.after(at + 1)):
            return 0
    if not among.values:
        return len(_LIST_ITEM.findall(reading.passage.text)) or None
    reading = Reading(reading.passage, among)
    named = {m.index for m in reading.sought[:50] if not restates(reading, m) and _meets_condition(reading, m)}
    return len(named) or (len(among.values) if says_all(reading) else None)


def _meets_condition(reading: Reading, mention: Mention) -> bool:
    """Whether the reply says so in the question's words. Dates of birth alone are working, and no count."""
    at = reading.question.comparison
    clause = reading.clause(*reading.span(mention))
    said = reading.words[clause.start : clause.stop]
    is_said = reading.question.passage.words[at] in said if at is not None else reading.cues(mention) > 0
    return is_said and not reading.is_denied(mention)
