"""Facts of one class that lend each other their values as false ones.

Each value is then offered as often falsely as truly, so no value hints at the answer.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from raquel2_assets.queries.false_values import echoes, is_false_of
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge, askable, remembered
from raquel2_assets.text import words

_NEIGHBOURS = 4
_ROUNDS = 4
_FEW_SUBJECTS = 2
_MIXER, _MASK = 0x9E3779B97F4A7C15, 2**64 - 1


@remembered
def couples(knowledge: Knowledge) -> list[Facts]:
    matching = _Matching(knowledge)
    free = list(_eligible(knowledge))
    for key in (lambda fact: (fact.relation, fact.tier), lambda fact: fact.relation):
        free = matching.match(free, key)
    # A relation with hardly any subjects has no values to lend, so it borrows from others, the most alike first.
    free = [fact for fact in free if len(knowledge.pairs(fact.relation)) <= _FEW_SUBJECTS]
    traits = {fact: _traits(knowledge, fact) for fact in free}
    for compared in ((0, 1, 2), (0, 1), (0, 2)):
        free = matching.match(free, lambda fact, compared=compared: tuple(traits[fact][at] for at in compared))  # type: ignore[misc]
    matching.match(
        [fact for fact in free if knowledge.relations[fact.relation].type != "number"], lambda fact: traits[fact][0]
    )
    return matching.couples


def _eligible(knowledge: Knowledge) -> Iterator[Fact]:
    """With a pair half forgotten, null would say No where it only lacks the fact."""
    for name, relation in knowledge.relations.items():
        for pair in () if relation.hinted_by_name else knowledge.pairs(name).values():
            if askable(pair) and len({fact.forgotten for fact in pair}) == 1:
                yield from (fact for fact in pair if not echoes(fact.subject, fact.value))


def _traits(knowledge: Knowledge, fact: Fact) -> tuple[Hashable, Hashable, Hashable]:
    """The kind of value, how its question begins ("which city"), and its size."""
    relation = knowledge.relations[fact.relation]
    opening = tuple(words(relation.english.questions[0])[:2]) if relation.english.questions else ()
    size = len(fact.value.partition(".")[0]) if relation.type == "number" else len(fact.value.split()).bit_length()
    return (relation.type, relation.unit, relation.entity), opening, size


class _Matching:
    """Neighbours by ticket pair off in a hashed order. Pairing them in turn would shift all when one is added."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.couples: list[Facts] = []
        self._knowledge = knowledge
        self._matched: set[Fact] = set()
        self._lent: set[tuple[str, str, str]] = set()

    def match(self, facts: list[Fact], key: Callable[[Fact], Hashable]) -> list[Fact]:
        """Pair off facts with the same key and class. Returns the rest."""
        pools: dict[Hashable, list[Fact]] = defaultdict(list)
        for fact in sorted(facts, key=lambda fact: fact.ticket):
            pools[key(fact), fact.forgotten].append(fact)
        for pool in pools.values():
            for turn in range(_ROUNDS):
                self._match_neighbours(pool, _NEIGHBOURS * (turn + 1))
                pool = [fact for fact in pool if fact not in self._matched]
        return [fact for fact in facts if fact not in self._matched]

    def _match_neighbours(self, pool: list[Fact], reach: int) -> None:
        edges = [(one, other) for at, one in enumerate(pool) for other in pool[at + 1 : at + 1 + reach]]
        edges.sort(key=lambda edge: (edge[0].ticket ^ edge[1].ticket) * _MIXER & _MASK)
        for one, other in edges:
            if one not in self._matched and other not in self._matched and self._can_swap(one, other):
                self._matched.update((one, other))
                self._lent.update(
                    ((one.subject, one.relation, other.value), (other.subject, other.relation, one.value))
                )
                self.couples.append((one, other))

    def _can_swap(self, one: Fact, other: Fact) -> bool:
        return one.value != other.value and all(
            (fact.subject, fact.relation, lender.value) not in self._lent
            and not echoes(fact.subject, lender.value)
            and is_false_of(self._knowledge, fact, lender)
            for fact, lender in ((one, other), (other, one))
        )
