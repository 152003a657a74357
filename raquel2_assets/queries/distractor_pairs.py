"""Pair facts of one class, and swap their values to make distractors.

Each value is then offered as often falsely as truly, so no value hints at the answer.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter

from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.lexicon import STOP_WORDS, word_set
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.text import content_words, match_key, words
from raquel2_assets.queries.distractors import echoes, is_false_of, may_be_offered
from raquel2_assets.queries.knowledge import Fact, Facts, Knowledge, Tier, askable, memoized

_NEIGHBOURS = (4, 8, 12, 16)
_WIDE = (12, 40)
# A No rests on every value of its subject.
_LONGEST_PAIR = 50
_FEW_SUBJECTS = 2
_MIXER, _MASK = 0x9E3779B97F4A7C15, 2**64 - 1

Edge = tuple[Fact, Fact]

_ASKS_FOR = re.compile(
    r"\b(?:how (?:many|much|long|old|far|often)|^when|^where"
    r"|(?:what|which) (?:(?:type|kind|sort|form) of |specific |particular )?"
    r"(?!(?:is|are|was|were|do|does|did|has|have|had|can|will|would|must|of|s|best|most)\b)\w+)\b"
)
_PLAUSIBLE_ON_ANY_TOPIC = ("year", "date", "number")
_SHORTEST_TOPIC_WORD = 5
# An answer is often "about" its figure.
_LEAST_RATIO = 1.3
_MOST_RATIO = 3
_MOST_YEARS_APART = 50


@memoized
def distractor_pairs(knowledge: Knowledge) -> list[Facts]:
    matching, facts = _Matching(knowledge), sorted(_eligible(knowledge), key=attrgetter("sort_key"))
    # SAME_VALUE and FAR share a tier here, or correcting one forget fact would re-pair all facts with its value.
    matching.match(facts, lambda fact: (fact.relation, min(fact.tier, Tier.SAME_VALUE)), _hashed)
    matching.match(facts, attrgetter("relation"), _hashed)

    # A relation with hardly any subjects has no values to swap, so it is paired with the most similar other relation.
    # Sources run by topic, so neighbouring rows come first.
    lone = sorted((f for f in facts if len(knowledge.pairs(f.relation)) <= _FEW_SUBJECTS), key=attrgetter("rows"))
    like = {fact: _Profile.of(fact, knowledge.relations[fact.relation]) for fact in lone}

    def alike_first(edge: Edge) -> tuple[int, ...]:
        return *like[edge[0]].distance(like[edge[1]]), edge[1].rows[0] - edge[0].rows[0], _hashed(edge)

    def suits(edge: Edge) -> bool:
        return like[edge[0]].suits(like[edge[1]])

    matching.match(lone, lambda fact: (like[fact].kind, like[fact].size), alike_first, _WIDE, suits)
    unsized = [fact for fact in lone if knowledge.relations[fact.relation].type != "number"]
    matching.match(unsized, lambda fact: (like[fact].kind, like[fact].asks_for), alike_first, _WIDE, suits)
    matching.match(unsized, lambda fact: like[fact].kind, alike_first, _WIDE, suits)
    return matching.pairs


def _eligible(knowledge: Knowledge) -> Iterator[Fact]:
    for name in knowledge.relations:
        for pair in knowledge.pairs(name).values():
            if len(pair) <= _LONGEST_PAIR and askable(pair):
                yield from may_be_offered(knowledge, pair)


def _hashed(edge: Edge) -> int:
    return (edge[0].sort_key ^ edge[1].sort_key) * _MIXER & _MASK


class _Matching:
    """Greedy matching among neighbours, best edge first, so that adding one fact changes few pairs."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.pairs: list[Facts] = []
        self._knowledge = knowledge
        self._matched: set[Fact] = set()
        self._offered: set[tuple[str, str, str]] = set()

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
        self._offered.update(((one.subject, one.relation, other.value), (other.subject, other.relation, one.value)))
        self.pairs.append((one, other))

    def _can_swap(self, one: Fact, other: Fact) -> bool:
        return one.value != other.value and all(
            (fact.subject, fact.relation, source.value) not in self._offered
            and not echoes(fact.subject, source.value)
            and is_false_of(self._knowledge, fact, source)
            for fact, source in ((one, other), (other, one))
        )


@dataclass(frozen=True)
class _Profile:
    """Of a one-off question and its answer: what decides whether another answer is a plausible distractor."""

    kind: tuple[Hashable, ...]
    size: int
    asks_for: str
    """What its question names: "which city". Empty for "what is"."""
    topic: frozenset[str]
    amount: float
    year: float
    is_echo: bool
    """Its question has words of its value, and so gives it away beside any other."""

    @classmethod
    def of(cls, fact: Fact, relation: Relation) -> "_Profile":
        question = match_key(next(iter(relation.english.questions), "").replace("{subject}", fact.subject))
        asks_for = found[0].replace("which ", "what ") if (found := _ASKS_FOR.search(question)) else ""
        is_number = relation.type == "number"
        amount = fact.number if is_number else float((relation.type == "text" and read_number(fact.value)) or 0)
        size = len(str(int(fact.number))) if is_number else len(fact.value.split()).bit_length()
        topic = {word for word in words(f"{question} {fact.value}") if len(word) >= _SHORTEST_TOPIC_WORD}
        kind = (relation.type, relation.unit, relation.entity, any(map(str.isdigit, fact.value)) or bool(amount))
        year = {"year": fact.number, "date": fact.number // 10_000}.get(relation.type, 0)
        is_echo = relation.type == "text" and len(content_words(fact.value) & content_words(question) - STOP_WORDS) > 1
        return cls(kind, size, asks_for, frozenset(topic - word_set("not_subject_matter")), abs(amount), year, is_echo)

    def suits(self, other: "_Profile") -> bool:
        """A nearby figure is plausible, but a person or phrase from another topic can be rejected at sight."""
        smaller, larger = sorted((self.amount, other.amount))
        if not smaller * _LEAST_RATIO <= larger <= max(smaller, 1) * _MOST_RATIO or self.is_echo or other.is_echo:
            return False
        if abs(self.year - other.year) > _MOST_YEARS_APART:
            return False
        if self.kind[0] == "person":
            return bool(self.topic & other.topic)
        if self.kind[0] in _PLAUSIBLE_ON_ANY_TOPIC:
            return True
        return self.asks_for == other.asks_for and bool(self.asks_for or self.topic & other.topic)

    def distance(self, other: "_Profile") -> tuple[bool, int]:
        return self.asks_for != other.asks_for, -len(self.topic & other.topic)
