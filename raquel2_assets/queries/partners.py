"""Other subjects to set beside an anchor, found without listing all pairs, and the questions that rank them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter

from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.hashing import stable_hash
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Question, Template
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge, memoized

_MAX_STEPS = 40
_PLACES = 16
_SMALL_RING = 500
_CLOSE_VALUES = 4

THREE_SUBJECTS = ("subject1", "subject2", "subject3")
ALL_THREE = "{subject1}, {subject2}, and {subject3}"
ANY_OF_THREE = "{subject1}, {subject2}, or {subject3}"
# A join, since `subject IN (...)` makes a batch compare every fact with every set of arguments.
FACTS_OF_THREE = (
    "FROM facts JOIN (VALUES ($subject1), ($subject2), ($subject3)) AS named(subject) USING (subject) "
    "WHERE relation = $relation1"
)


class Ring:
    """A consistent-hash ring of facts, so that adding one changes only the walks that pass it.

    In a small ring each fact has several virtual nodes, which evens out how often it is sampled.
    """

    def __init__(self, facts: Iterable[Fact]) -> None:
        members = list(facts)
        copies = range(_PLACES if 2 < len(members) <= _SMALL_RING else 1)
        places = sorted(
            ((stable_hash(fact.sort_key, copy), fact) for fact in members for copy in copies), key=itemgetter(0)
        )
        self._sort_keys, self._facts = [sort_key for sort_key, _ in places], [fact for _, fact in places]
        self._steps = min(len(members), _MAX_STEPS)

    def walk(self, dice: Dice) -> Iterator[Fact]:
        start, size = bisect_left(self._sort_keys, dice.roll()), len(self._facts)
        return islice(_distinct(self._facts[(start + step) % size] for step in range(size)), self._steps)


def _distinct(facts: Iterable[Fact]) -> Iterator[Fact]:
    seen = set()
    for fact in facts:
        if fact not in seen:
            seen.add(fact)
            yield fact


@memoized
def ring(knowledge: Knowledge, relation: str | None, forgotten: bool, pool: str | None) -> Ring:
    """The sole facts of one class, of one relation or of all, and of one pool or of all."""
    facts = knowledge.sole_facts(relation)
    return Ring(fact for fact in facts if fact.forgotten == forgotten and pool in (None, fact.pool))


def ordered_anchors(knowledge: Knowledge) -> Iterator[Facts]:
    """Facts that can be ranked. A date whose year is a relation too is left to that one."""
    with_year = {relation.year_of for relation in knowledge.relations.values()}
    for name, relation in knowledge.relations.items():
        if relation.type in ORDERED_TYPES and name not in with_year and len(knowledge.pairs(name)) > 1:
            yield from ((fact,) for fact in knowledge.sole_facts(name))


def ranked_anchors(knowledge: Knowledge) -> Iterator[Facts]:
    """Those whose relation has words for its order."""
    return (anchor for anchor in ordered_anchors(knowledge) if knowledge.speech(anchor[0].relation).is_ordered)


def companions(knowledge: Knowledge, anchor: Fact, count: int, dice: Dice, close: bool = True) -> Facts | None:
    """The anchor and others, `count` in all, with different values. Half of the time the last one is a kept fact."""
    found = [anchor]

    def add_from(facts: Iterable[Fact], size: int) -> None:
        for fact in facts:
            if len(found) == size:
                return
            if all(fact.number != other.number for other in found):
                found.append(fact)

    add_from(ring(knowledge, anchor.relation, anchor.forgotten, anchor.pool).walk(dice), count - dice.pick((0, 1)))
    kept = ring(knowledge, anchor.relation, False, anchor.pool)
    add_from(_close_kept_facts(knowledge, anchor, dice) if close else kept.walk(dice), count)
    return tuple(found) if len(found) == count else None


def _close_kept_facts(knowledge: Knowledge, anchor: Fact, dice: Dice) -> list[Fact]:
    """Retained facts just above or below the anchor. A model still knows them, and an extreme one reveals the order."""
    numbers, rings = _kept_by_number(knowledge, anchor.relation, anchor.pool)
    below, above = bisect_left(numbers, anchor.number), bisect_right(numbers, anchor.number)
    close, roll = numbers[max(0, below - _CLOSE_VALUES) : below] + numbers[above : above + _CLOSE_VALUES], dice.roll()
    # Several facts for each number, so that a fact with a rare number is not oversampled.
    facts = [fact for number in close for fact in islice(rings[number].walk(Dice(roll)), _CLOSE_VALUES)]
    return sorted(facts, key=lambda fact: stable_hash(roll, fact.sort_key))


@memoized
def _kept_by_number(knowledge: Knowledge, relation: str, pool: str | None) -> tuple[list[float], dict[float, Ring]]:
    groups: dict[float, list[Fact]] = {}
    for fact in knowledge.sole_facts(relation):
        if not fact.forgotten and fact.pool == pool:
            groups.setdefault(fact.number, []).append(fact)
    return sorted(groups), {number: Ring(facts) for number, facts in groups.items()}


def subject_arguments(facts: Iterable[Fact]) -> dict[str, str]:
    return {f"subject{place}": fact.subject for place, fact in enumerate(facts, 1)}


def ask_each_position(
    templates: dict[str, Template], knowledge: Knowledge, anchor: Facts, dice: Dice
) -> list[Question]:
    """For the lowest or the highest: one question for each place at which the right subject can stand."""
    (fact,), direction = anchor, dice.pick(("low", "high"))
    template, questions = templates[direction], []
    size = len(template.options)
    for position in range(size):
        if not (found := companions(knowledge, fact, size, dice)):
            return []
        right, *wrong = sorted(found, key=lambda other: other.number, reverse=direction == "high")
        shown = dice.shuffled(wrong)
        shown.insert(position, right)
        false_values = [other.subject for other in shown if other is not right]
        questions.append(template.ask(tuple(shown), false_values, relation1=fact.relation, **subject_arguments(shown)))
    return questions
