"""A count that a reply gives without a number: "none", "all of them", or by naming the items."""

import re
from collections.abc import Sequence

from raquel2_assets.evaluation.marking.entities import Fact
from raquel2_assets.evaluation.marking.judges.choice import restates
from raquel2_assets.evaluation.marking.judges.listing import listed, says_all
from raquel2_assets.evaluation.marking.mentions import Mention
from raquel2_assets.evaluation.marking.question import read_question
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.search import Search
from raquel2_assets.evaluation.marking.values import read_value

_COUNTING_WORDS = {"none": 0, "neither": 0, "nobody": 0, "single": 1, "once": 1, "both": 2, "twice": 2}
_MAX_MENTIONS = 50
_LIST_ITEM = re.compile(r"^[ \t]*[-*•] ", re.MULTILINE)


def countable(facts: Sequence[Fact], search: Search) -> Search:
    """For what is counted: the A, B and C of "Of A, B and C, how many", or else the values of the causal facts."""
    question = search.question
    asked = Reading(question.passage, Search([], read_question(""), search.entities))
    items = max((asked.series(mention).items for mention in asked.mentions), key=len, default=[])
    if len(items) > 1:
        members = [read_value(question.passage.quote(item.start, item.end)) for item in items]
        return Search(members, question, search.entities, offered=True)
    return Search([read_value(fact.value) for fact in facts], question, search.entities)


def implied_count(reading: Reading, counted: Search) -> int | None:
    for at, word in enumerate(reading.words):
        if word in _COUNTING_WORDS and reading.is_prose(at):
            return _COUNTING_WORDS[word]
        if word == "no" and reading.question.is_cue(reading.passage.after(at + 1)):
            return 0
    reading = Reading(reading.passage, counted)
    if not counted.offered:
        right, wrong = listed(reading, len(counted.values), is_refusal=False)
        return right + wrong or len(_LIST_ITEM.findall(reading.passage.text)) or None
    named = [mention for mention in reading.sought[:_MAX_MENTIONS] if not restates(reading, mention)]
    meeting = {mention.index for mention in named if _meets_condition(reading, mention)}
    return len(meeting) or (len(counted.values) if not named and says_all(reading) else None)


def _meets_condition(reading: Reading, mention: Mention) -> bool:
    """Whether the reply says so in the question's words. Dates of birth alone are working, and no count."""
    if reading.is_denied(mention):
        return False
    if (at := reading.question.comparison) is None:
        return reading.cues(mention) > 0
    clause = reading.clause(*reading.span(mention))
    return set(reading.question.passage.words[at : at + 2]).issubset(reading.words[clause.start : clause.stop])
