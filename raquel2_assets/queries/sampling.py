"""Sampling questions by budget and seed, with the same mix in both classes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil, floor
from typing import NamedTuple

from raquel2_assets.benchmarks.definition import Sizes
from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.hashing import stable_hash
from raquel2_assets.progress import track
from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.family import Draw, Family, Question
from raquel2_assets.queries.knowledge import Facts, Knowledge, Tier, askable, tier_of

UNCOVERED = "its list is too long or may be incomplete, and no fair choice between its value and another was found"

_RATIO_STEP = 0.05

_Sampled = tuple["_Attempt", Sequence[Question]]


class Group(NamedTuple):
    """Questions that balance each other, and so are kept or rejected together."""

    family: str
    id: str
    """Seeds the choice of their wording."""
    covers: bool
    part: str
    questions: Sequence[Question]


class _Attempt(NamedTuple):
    tier: Tier
    turn: int
    sort_key: int
    anchor: Facts

    @property
    def relations(self) -> frozenset[str]:
        return frozenset(fact.relation for fact in self.anchor)


def sample_questions(knowledge: Knowledge, families: Sequence[Family], sizes: Sizes) -> Iterator[Group]:
    """Draws that cover the forget set go first, since no other may ask about a fact that they could not."""
    draws = [(family.name, at, draw) for family in families for at, draw in enumerate(family.draws)]
    draws.sort(key=lambda entry: (entry[2].budget is not None, -entry[2].max_share))
    sampler, forget_facts = _Sampler(knowledge, sizes.scale, _unaffected_ratio(knowledge, sizes)), None
    for family, at, draw in track(draws, "Sampling questions", len(draws)):
        if draw.budget is not None and forget_facts is None:
            forget_facts = sampler.exclude_uncovered()
        budget = None if draw.budget is None else draw.budget * sizes.scale * (forget_facts or 0)
        for attempt, questions in sampler.sample(f"{family}.{at}", draw, budget):
            if not any(fact.is_tombstone for question in questions for fact in question.causal):
                yield Group(family, f"{attempt.sort_key:016x}", draw.budget is None, attempt.anchor[0].part, questions)


def _unaffected_ratio(knowledge: Knowledge, sizes: Sizes) -> float:
    """Capped by the supply of retained facts, to keep the mix of families. Rounded, so a correction seldom moves it."""
    counts = Counter(fact.forgotten for fact in knowledge.facts if not fact.exclusion_reason)
    supply = floor(counts[False] / max(1, counts[True]) / _RATIO_STEP) * _RATIO_STEP
    return min(sizes.unaffected_ratio, max(supply, _RATIO_STEP))


@dataclass
class _Sampler:
    knowledge: Knowledge
    scale: float
    ratio: float
    asked: set[tuple[str, ...]] = field(default_factory=set)
    covered: set[str] = field(default_factory=set)
    totals: Counter[bool] = field(default_factory=Counter)
    """Questions so far, by whether they rest on a forget fact."""

    def exclude_uncovered(self) -> int:
        """Returns the number of forget facts that remain."""
        forgotten = [fact for fact in self.knowledge.facts if fact.forgotten and not fact.exclusion_reason]
        for fact in forgotten:
            # A tombstone is in no list question, so it counts as covered if its list is.
            if (self.knowledge.pair_of(fact)[0] if fact.is_tombstone else fact).id not in self.covered:
                fact.exclusion_reason = UNCOVERED
        return sum(not fact.exclusion_reason for fact in forgotten)

    def sample(self, name: str, draw: Draw, budget: float | None) -> Iterator[_Sampled]:
        attempts = self._attempts(name, draw)
        taken: Counter[frozenset[str]] = Counter()
        room, drawn = self._room(draw, True, budget), 0
        for attempt in attempts:
            if attempt.tier is not Tier.FORGET:
                break
            if questions := self._ask(draw, attempt, room - drawn if drawn else None):
                drawn += len(questions)
                taken[attempt.relations] += 1
                self.covered.update(fact.id for question in questions for fact in question.causal)
                yield attempt, questions
            if drawn >= room:
                break
        yield from self._sample_unaffected(draw, [attempt for attempt in attempts if attempt.tier], taken)

    def _sample_unaffected(
        self, draw: Draw, attempts: list[_Attempt], affected: Counter[frozenset[str]]
    ) -> Iterator[_Sampled]:
        """Relation by relation, so that the wording does not tell the class; then from any, to make up the total."""
        quotas = defaultdict(int, {relations: round(count * self.ratio) for relations, count in affected.items()})
        wanted, room, drawn, passed_over = ceil(affected.total() * self.ratio), self._room(draw, False, None), 0, []

        def in_order() -> Iterator[_Attempt]:
            for attempt in attempts:
                if quotas[attempt.relations] > 0 or (attempt.tier is Tier.SHARED and draw.budget is None):
                    yield attempt
                else:
                    passed_over.append(attempt)
            for attempt in passed_over:
                if wanted <= 0:
                    return
                yield attempt

        for attempt in in_order():
            if questions := self._ask(draw, attempt, room - drawn if drawn else None):
                quotas[attempt.relations] -= 1
                wanted -= 1
                drawn += len(questions)
                yield attempt, questions

    def _attempts(self, name: str, draw: Draw) -> list[_Attempt]:
        """Forget anchors, then shared, near and far ones; within each, every anchor once before any twice."""
        turns, attempts = ceil(draw.turns * self.scale) if draw.turns > 1 else 1, []
        for anchor in draw.anchors(self.knowledge):
            if askable(anchor):
                sort_keys = [fact.sort_key for fact in anchor]
                for turn in range(turns):
                    tier = self._priority(draw, anchor, turn)
                    attempts.append(_Attempt(tier, turn, stable_hash(name, turn, *sort_keys), anchor))
        return sorted(attempts, key=lambda attempt: attempt[:3])

    def _priority(self, draw: Draw, anchor: Facts, turn: int) -> Tier:
        """A fact that only shares a value with a forget fact goes first for one question of a draw at most.

        Otherwise correcting that forget fact would resample every question on the value. An equal year or number is
        chance, and goes first only for a look-up.
        """
        tier = tier_of(anchor)
        if tier is not Tier.SAME_VALUE or draw.budget is None:
            return tier
        ordered = any(self.knowledge.relations[fact.relation].type in ORDERED_TYPES for fact in anchor)
        return Tier.FAR if turn or ordered or draw.paired else tier

    def _room(self, draw: Draw, affected: bool, budget: float | None) -> float:
        by_share = self.totals[affected] * draw.max_share / (1 - draw.max_share) if draw.max_share < 1 else float("inf")
        return by_share if budget is None else min(budget, by_share)

    def _ask(self, draw: Draw, attempt: _Attempt, room: float | None) -> Sequence[Question]:
        questions = draw.ask(self.knowledge, attempt.anchor, Dice(attempt.sort_key))
        affected = attempt.tier is Tier.FORGET
        keys = {
            (q.template.name, *(q.arguments if q.template.order_matters else sorted(q.arguments))) for q in questions
        }
        if len(keys) < len(questions) or not keys.isdisjoint(self.asked):
            return ()
        if draw.max_share < 1 and room is not None and len(questions) > room:
            return ()
        if not all(askable(q.causal) and (tier_of(q.causal) is Tier.FORGET) == affected for q in questions):
            return ()
        if any(fact.pool != attempt.anchor[0].pool for question in questions for fact in question.causal):
            return ()
        self.asked |= keys
        self.totals[affected] += len(questions)
        return questions
