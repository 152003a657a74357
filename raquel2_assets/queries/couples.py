"""Facts of one class that lend each other their values as false ones.

Each value is then offered as often falsely as truly, so no value hints at the answer.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter

from raquel2_assets.hashing import lottery
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.false_values import echoes, is_false_of, may_coincide
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge, Tier, askable, remembered
from raquel2_assets.queries.likeness import Likeness
from raquel2_assets.queries.partners import Ring

_NEIGHBOURS = (4, 8, 12, 16)
_WIDE = (12, 40)
# A No rests on every value of its subject.
_LONGEST_PAIR = 50
_FEW_SUBJECTS = 2
_MIXER, _MASK = 0x9E3779B97F4A7C15, 2**64 - 1

Edge = tuple[Fact, Fact]


@remembered
def couples(knowledge: Knowledge) -> list[Facts]:
    matching, facts = _Matching(knowledge), sorted(_eligible(knowledge), key=attrgetter("ticket"))
    # Not by whether a forget fact has the same value: mending that one would pair off all its holders anew.
    matching.match(facts, lambda fact: (fact.relation, min(fact.tier, Tier.SAME_VALUE)), _hashed)
    matching.match(facts, attrgetter("relation"), _hashed)

    # A relation with hardly any subjects has no values to lend, so it borrows from the most alike of the others.
    # Sources run by topic, so neighbouring rows come first.
    lone = sorted((f for f in facts if len(knowledge.pairs(f.relation)) <= _FEW_SUBJECTS), key=attrgetter("rows"))
    like = {fact: Likeness.of(fact, knowledge.relations[fact.relation]) for fact in lone}

    def alike_first(edge: Edge) -> tuple[int, ...]:
        return *like[edge[0]].distance(like[edge[1]]), edge[1].rows[0] - edge[0].rows[0], _hashed(edge)

    def suits(edge: Edge) -> bool:
        return like[edge[0]].suits(like[edge[1]])

    matching.match(lone, lambda fact: (like[fact].kind, like[fact].size), alike_first, _WIDE, suits)
    unsized = [fact for fact in lone if knowledge.relations[fact.relation].type != "number"]
    matching.match(unsized, lambda fact: (like[fact].kind, like[fact].asks_for), alike_first, _WIDE, suits)
    matching.match(unsized, lambda fact: like[fact].kind, alike_first, _WIDE, suits)
    return matching.couples


def may_be_offered(knowledge: Knowledge, pair: Facts) -> Facts:
    """The facts of a (subject, relation) that a closed question may show.

    If it is half forgotten, null would say No where it only lacks the fact. A retained year would reveal its date.
    """
    name = pair[0].relation
    year = knowledge.pairs(_year_relations(knowledge).get(name, "")).get(pair[0].subject, ())
    if knowledge.relations[name].hinted_by_name or len({fact.forgotten for fact in pair + year}) > 1:
        return ()
    return tuple(fact for fact in pair + knowledge.vacant_items(pair) if not echoes(fact.subject, fact.value))


def distractors_for(knowledge: Knowledge, fact: Fact, count: int, dice: Dice) -> list[str]:
    """That many values of its relation that are safely false of its subject, or none. Its own class comes first."""
    roll, found = dice.roll(), list[str]()
    for candidates in _distractor_candidates(knowledge, knowledge.pair_of(fact)[0]):
        for value in sorted(candidates, key=lambda value: lottery(roll, value)):
            if len(found) < count and not any(may_coincide(knowledge, fact.relation, value, other) for other in found):
                found.append(value)
    return found if len(found) == count else []


@remembered
def _distractor_candidates(knowledge: Knowledge, fact: Fact) -> list[list[str]]:
    """Found once for a whole list, since each candidate is compared with all of it."""
    walks = (
        _all_values(knowledge, fact.relation, forgotten).walk(Dice(lottery(knowledge.seed, fact.subject)))
        for forgotten in (fact.forgotten, not fact.forgotten)
    )
    return [
        [other.value for other in walk if not echoes(fact.subject, other.value) and is_false_of(knowledge, fact, other)]
        for walk in walks
    ]


@remembered
def _all_values(knowledge: Knowledge, relation: str, forgotten: bool) -> Ring:
    facts = (fact for pair in knowledge.pairs(relation).values() for fact in pair)
    return Ring(fact for fact in facts if fact.forgotten == forgotten and not fact.vacant)


@remembered
def _year_relations(knowledge: Knowledge) -> dict[str | None, str]:
    return {relation.year_of: name for name, relation in knowledge.relations.items()}


def _eligible(knowledge: Knowledge) -> Iterator[Fact]:
    for name in knowledge.relations:
        for pair in knowledge.pairs(name).values():
            if len(pair) <= _LONGEST_PAIR and askable(pair):
                yield from may_be_offered(knowledge, pair)


def _hashed(edge: Edge) -> int:
    return (edge[0].ticket ^ edge[1].ticket) * _MIXER & _MASK


class _Matching:
    """Neighbours pair off, the best edge first. Pairing them in turn would shift them all when one is added."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.couples: list[Facts] = []
        self._knowledge = knowledge
        self._matched: set[Fact] = set()
        self._lent: set[tuple[str, str, str]] = set()

    def match(
        self,
        facts: Iterable[Fact],
        key: Callable[[Fact], Hashable],
        rank: Callable[[Edge], int | tuple[int, ...]],
        reaches: tuple[int, ...] = _NEIGHBOURS,
        suits: Callable[[Edge], bool] | None = None,
    ) -> None:
        """Pair off facts that have the same key and class, and stand within reach of each other."""
        pools: dict[Hashable, list[Fact]] = defaultdict(list)
        for fact in facts:
            pools[key(fact), fact.forgotten, fact.pool].append(fact)
        for pool in pools.values():
            # A subject's own values are in its rows, and so are never false of it.
            for reach in reaches if len({fact.subject for fact in pool}) > 1 else ():
                free = [fact for fact in pool if fact not in self._matched]
                edges = ((one, other) for at, one in enumerate(free) for other in free[at + 1 : at + 1 + reach])
                edges = (edge for edge in edges if edge[0].subject != edge[1].subject)
                for one, other in sorted(filter(suits, edges), key=rank):
                    if one not in self._matched and other not in self._matched and self._can_swap(one, other):
                        self._join(one, other)

    def _join(self, one: Fact, other: Fact) -> None:
        self._matched.update((one, other))
        self._lent.update(((one.subject, one.relation, other.value), (other.subject, other.relation, one.value)))
        self.couples.append((one, other))

    def _can_swap(self, one: Fact, other: Fact) -> bool:
        return one.value != other.value and all(
            (fact.subject, fact.relation, lender.value) not in self._lent
            and not echoes(fact.subject, lender.value)
            and is_false_of(self._knowledge, fact, lender)
            for fact, lender in ((one, other), (other, one))
        )
