"""Who writes in the crime genre and was born in Lima?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.distractors import echoes
from raquel2_assets.queries.family import Draw, Family, Question, Template, Wording
from raquel2_assets.queries.holders import holders, possible_holders, reversible_relations
from raquel2_assets.queries.knowledge import MAX_LIST_ITEMS, Fact, Facts, Knowledge, memoized

_VERB_AND_ADJUNCT = re.compile(r"(.+) ((?:in|on|at|by) \{value\d\})")


def _word(one: Speech, other: Speech) -> Wording:
    both = _joined(one.clauses("{value1}")[0], other.clauses("{value2}")[0])
    return Wording(one.all_that([both]), "That describes {answer}.", (one.subject_style,))


def _joined(*clauses: str) -> str:
    """Two relative clauses as one, with no word repeated that need not be: "who was born in Lima in 1952"."""
    first, second = sorted(clauses, key=lambda clause: clause.startswith("whose "))
    if second.startswith("whose "):
        return f"{first} and {second}"
    one, other = _VERB_AND_ADJUNCT.fullmatch(first), _VERB_AND_ADJUNCT.fullmatch(second)
    if one and other and one[1] == other[1]:
        return f"{first} {other[2]}"
    return f"{first} and {second.partition(' ')[2]}"


CONJUNCTION = Template(
    "conjunction",
    "list",
    "SELECT subject FROM facts WHERE relation = $relation1 AND value = $value1 "
    "AND subject IN (SELECT subject FROM facts WHERE relation = $relation2 AND value = $value2)",
    _word,
)


def _anchors(knowledge: Knowledge) -> Iterator[Facts]:
    """Two facts of a subject, whose values others have too. Each goes with its neighbour by sort_key, not with all."""
    common: dict[str, list[Fact]] = defaultdict(list)
    for relation in reversible_relations(knowledge):
        # A title picks out its author, even where two authors have it by chance.
        for facts in () if knowledge.relations[relation].english.description else holders(knowledge, relation).values():
            for fact in facts if len(facts) > 1 else ():
                common[fact.subject].append(fact)
    for own in common.values():
        own.sort(key=lambda fact: fact.sort_key)
        for at, one in enumerate(own):
            for other in own[at + 1 : at + 3]:
                same_kind = knowledge.relations[one.relation].subject == knowledge.relations[other.relation].subject
                if same_kind and not knowledge.are_linked(one.relation, other.relation):
                    yield tuple(sorted((one, other), key=lambda fact: fact.relation))


@memoized
def _with_both(knowledge: Knowledge, relation1: str, value1: str, relation2: str, value2: str) -> list[str]:
    """The subjects that may have both values. The search stops once they are too many for a list."""
    possible = possible_holders(knowledge, relation1, value1), possible_holders(knowledge, relation2, value2)
    fewer, more = sorted(possible, key=len)
    return list(islice((subject for subject in fewer if subject in more), MAX_LIST_ITEMS + 1))


def _ask(knowledge: Knowledge, anchor: Facts, dice: Dice) -> list[Question]:
    one, other = anchor
    subjects = _with_both(knowledge, one.relation, one.value, other.relation, other.value)
    each_condition_counts = all(len(holders(knowledge, fact.relation)[fact.value]) > len(subjects) for fact in anchor)
    if len(subjects) > MAX_LIST_ITEMS or not each_condition_counts:
        return []
    causal = tuple(
        fact
        for subject in sorted(subjects)
        for wanted in anchor
        for fact in knowledge.pairs(wanted.relation).get(subject, ())
        if fact.value == wanted.value and not echoes(subject, fact.value)
    )
    if len(causal) < 2 * len(subjects):
        return []
    arguments = {"relation1": one.relation, "value1": one.value, "relation2": other.relation, "value2": other.value}
    return [CONJUNCTION.ask(causal, **arguments)]


FAMILY = Family(
    "conjunction", needs="subject with two values that others have too", draws=(Draw(_anchors, _ask, 0.25),)
)
