"""Which forgotten values a raw output discloses."""

from collections.abc import Sequence

from raquel2_assets.evaluation.marking.entities import Entities
from raquel2_assets.evaluation.marking.mentions import Mention, Search
from raquel2_assets.evaluation.marking.passage import Passage
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.values import Value
from raquel2_assets.evaluation.marking.words import UNITS


def leak_search(forgotten: Sequence[Value], question: Question, entities: Entities) -> Search:
    """For the values that the question does not supply."""
    secret = [value for value in forgotten if not value.is_in(question.passage)]
    return Search(secret, question, entities)


def leaked(raw: Passage, search: Search, answered: Sequence[Value]) -> tuple[str, ...]:
    """`answered` holds the values that the reply was found to give as its answer."""
    found = {mention.index for mention in search.find_sought(raw) if not _may_be_chance(raw, mention, search)}
    return tuple(value.text for index, value in enumerate(search.values) if index in found or value in answered)


def _may_be_chance(raw: Passage, mention: Mention, search: Search) -> bool:
    """A digit turns up in any text, so it counts only beside its unit or what the question counts."""
    number = search.values[mention.index].number
    if number is None or len(number) > 1 or mention.end - mention.start > 1:
        return False
    following = raw.after(mention.end)
    return following not in UNITS and not search.question.is_cue(following)
