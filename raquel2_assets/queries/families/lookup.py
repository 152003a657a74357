"""In which city was Ana Ruiz born?"""

from itertools import islice

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.distractors import is_false_of
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.knowledge import Facts, Knowledge
from raquel2_assets.queries.partners import ring

_FALSE_VALUES = 3


def _word(speech: Speech) -> Wording:
    return Wording(speech.requests("{subject1}"), speech.answer("{subject1}", "{answer}"), (speech.value_style,))


LOOKUP = Template(
    "lookup", "value", "SELECT value FROM facts WHERE subject = $subject1 AND relation = $relation1", _word
)


def _ask(knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    (fact,) = anchor
    # Not shown in the question: a scorer can rank the true value against them.
    others = ring(knowledge, fact.relation, fact.forgotten, None).walk(dice)
    false_values = islice(
        (other.value for other in others if not other.is_tombstone and is_false_of(knowledge, fact, other)),
        _FALSE_VALUES,
    )
    return [LOOKUP.ask(anchor, sorted(set(false_values)), subject1=fact.subject, relation1=fact.relation)]


FAMILY = Family(
    "lookup",
    needs="fact that is its subject's only value",
    draws=(Draw(lambda knowledge: ((fact,) for fact in knowledge.sole_facts()), _ask, budget=None),),
)
