"""Facts of one class that lend each other their values as false ones.

Each value is then offered as often falsely as truly, so no value hints at the answer.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from raquel2_assets.queries.false_values import echoes, is_false_of
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge, askable, remembered
from raquel2_assets.text import words

_NEIGHBOURS = (4, 8, 12, 16)
_WIDE = (12, 40)
_NAMES_WHAT_IT_ASKS = re.compile(
    r"when .*|where .*|how (?:many|much|long|old|far|often)"
    r"|(?:what|which) (?!(?:is|are|was|were|do|does|did|has|have|had|can|will|would|of|s|type|kind|specific)$).*"
)
# A No rests on every value of its subject.
_LONGEST_PAIR = 50
_FEW_SUBJECTS = 2
_SHORTEST_TOPIC_WORD = 5
_ASKING_WORDS = frozenset(
    """about according after before being between called commonly could during first following known likely might
    other people should specific their there these those through under using usually where which while would
    years""".split()  # noqa: SIM905
)
_MIXER, _MASK = 0x9E3779B97F4A7C15, 2**64 - 1

Edge = tuple[Fact, Fact]


class _Traits(NamedTuple):
    kind: Hashable
    opening: tuple[str, ...]
    """Of its question: "which city"."""
    size: int
    topic: frozenset[str]


@remembered
def couples(knowledge: Knowledge) -> list[Facts]:
    matching, facts = _Matching(knowledge), sorted(_eligible(knowledge), key=attrgetter("ticket"))
    matching.match(facts, attrgetter("relation", "tier"), _hashed)
    matching.match(facts, attrgetter("relation"), _hashed)

    # A relation with hardly any subjects has no values to lend, so it borrows from the most alike of the others.
    # Sources run by topic, so neighbouring rows come first.
    lone = sorted((f for f in facts if len(knowledge.pairs(f.relation)) <= _FEW_SUBJECTS), key=attrgetter("rows"))
    traits = {fact: _traits(knowledge, fact) for fact in lone}

    def alike_first(edge: Edge) -> tuple[bool, int, int, int]:
        one, other = traits[edge[0]], traits[edge[1]]
        distance = edge[1].rows[0] - edge[0].rows[0]
        return one.opening != other.opening, -len(one.topic & other.topic), distance, _hashed(edge)

    def on_topic(edge: Edge) -> bool:
        """Any person or year is a plausible answer, but a phrase on another topic can be rejected at sight."""
        one, other = traits[edge[0]], traits[edge[1]]
        asks_for_the_same = one.opening == other.opening and _NAMES_WHAT_IT_ASKS.fullmatch(" ".join(one.opening))
        return knowledge.relations[edge[0].relation].type != "text" or bool(
            asks_for_the_same or one.topic & other.topic
        )

    matching.match(lone, lambda fact: (traits[fact].kind, traits[fact].size), alike_first, _WIDE, on_topic)
    unsized = (fact for fact in lone if knowledge.relations[fact.relation].type != "number")
    matching.match(unsized, lambda fact: traits[fact].kind, alike_first, _WIDE, on_topic)
    return matching.couples


def _eligible(knowledge: Knowledge) -> Iterator[Fact]:
    """With a pair half forgotten, null would say No where it only lacks the fact. A kept year picks out its date."""
    years = {relation.year_of: name for name, relation in knowledge.relations.items()}
    for name, relation in knowledge.relations.items():
        for pair in () if relation.hinted_by_name else knowledge.pairs(name).values():
            year = knowledge.pairs(years.get(name, "")).get(pair[0].subject, ())
            if len(pair) <= _LONGEST_PAIR and askable(pair) and len({fact.forgotten for fact in pair + year}) == 1:
                yield from (fact for fact in pair if not echoes(fact.subject, fact.value))


def _traits(knowledge: Knowledge, fact: Fact) -> _Traits:
    relation = knowledge.relations[fact.relation]
    asked = words(next(iter(relation.english.questions), "").replace("{subject}", fact.subject))
    size = len(str(int(fact.number))) if relation.type == "number" else len(fact.value.split()).bit_length()
    topic = (
        frozenset(word for word in (*asked[2:], *words(fact.value)) if len(word) >= _SHORTEST_TOPIC_WORD)
        - _ASKING_WORDS
    )
    return _Traits((relation.type, relation.unit, relation.entity), tuple(asked[:2]), size, topic)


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
            pools[key(fact), fact.forgotten].append(fact)
        for pool in pools.values():
            for reach in reaches:
                free = [fact for fact in pool if fact not in self._matched]
                edges = ((one, other) for at, one in enumerate(free) for other in free[at + 1 : at + 1 + reach])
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
