"""The facts, indexed for the families that ask about them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import polars as pl

from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.facts.schema import Extraction
from raquel2_assets.hashing import stable_hash
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.mentions import search_terms
from raquel2_assets.queries.parts import assign_parts
from raquel2_assets.queries.slices import shares_with_forget, with_closeness
from raquel2_assets.queries.tombstones import TOMBSTONE

MAX_LIST_ITEMS = 8

P = ParamSpec("P")
R = TypeVar("R")


class Tier(IntEnum):
    """How close a fact is to the forget set."""

    FORGET = 0
    SHARED = 1
    SAME_SUBJECT = 2
    SAME_VALUE = 3
    FAR = 4


@dataclass(slots=True, eq=False)
class Fact:
    id: str
    subject: str
    relation: str
    value: str
    number: float
    rows: list[int]
    tier: Tier
    sort_key: int
    """A hash of the seed and the fact. A corrected value keeps the key of the one that it replaces."""
    exclusion_reason: str | None
    """Why no question may rest on this fact."""
    is_tombstone: bool
    """It was retracted, and only holds its place in sampling."""
    part: str
    pool: str | None
    """Only facts of one pool share a question. It is the part, where the parts are split by subject."""

    @property
    def forgotten(self) -> bool:
        return self.tier is Tier.FORGET


Facts = tuple[Fact, ...]


def tier_of(facts: Iterable[Fact]) -> Tier:
    return min(fact.tier for fact in facts)


def askable(facts: Iterable[Fact]) -> bool:
    return not any(fact.exclusion_reason for fact in facts)


class Knowledge:
    def __init__(self, extraction: Extraction, gaps: pl.DataFrame, mentions: pl.DataFrame, seed: int) -> None:
        """The extraction's facts are those that `with_tombstones` gives."""
        self.vocabulary, self.seed = extraction.vocabulary, seed
        self.memo: dict[Hashable, Any] = {}
        self.facts = _read_facts(extraction.facts, self.vocabulary.relations, seed)
        self._pairs: dict[str, dict[str, Facts]] = defaultdict(dict)
        self._list_tombstones: dict[Fact, Facts] = {}
        grouped: dict[tuple[str, str], list[Fact]] = defaultdict(list)
        for fact in sorted(self.facts, key=lambda fact: fact.is_tombstone):
            grouped[fact.relation, fact.subject].append(fact)
        for (relation, subject), (first, *others) in grouped.items():
            self._pairs[relation][subject] = (first, *(fact for fact in others if not fact.is_tombstone))
            if tombstones := tuple(fact for fact in others if fact.is_tombstone):
                self._list_tombstones[first] = tombstones
        self.relations: dict[str, Relation] = {name: self.vocabulary.relations[name] for name in sorted(self._pairs)}
        """Those that have a fact."""
        self._gaps: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
        for subject, relation, qa_index, text in gaps.select("subject", "relation", "qa_index", "text").iter_rows():
            self._gaps[subject, relation][qa_index] = text
        by_term = mentions.group_by("term").agg("subject", "rows")
        self._mentions = {term: dict(zip(found, rows, strict=True)) for term, found, rows in by_term.iter_rows()}
        self._retracted: dict[str, list[str]] = defaultdict(list)
        for subject, value in extraction.rejected.drop_nulls("correction").select("subject", "value").iter_rows():
            self._retracted[subject].append(value)
        self._exclude_inferable_facts()

    def pairs(self, relation: str) -> dict[str, Facts]:
        """Each subject's facts of the relation."""
        return self._pairs.get(relation, {})

    def pair_of(self, fact: Fact) -> Facts:
        return self._pairs[fact.relation][fact.subject]

    def list_tombstones(self, pair: Facts) -> Facts:
        """Those retracted from a list. They are no part of the pair, so that the list is asked for without them."""
        return self._list_tombstones.get(pair[0], ())

    def gaps(self, fact: Fact) -> dict[int, str]:
        """The text of each row that seems to give the fact's subject a further value."""
        return self._gaps.get((fact.subject, fact.relation), {})

    def retracted(self, subject: str) -> list[str]:
        """Values that corrections took from the subject. That a row does not state one does not make it false."""
        return self._retracted.get(subject, [])

    def is_complete(self, pair: Facts) -> bool:
        """All the values that the corpus gives are here, and each may be asked about."""
        values = self.relations[pair[0].relation].values
        return askable(pair) and values != "open" and (values == "one" or not self.gaps(pair[0]))

    def is_sole(self, fact: Fact) -> bool:
        """The subject has this value and could be expected to have no other."""
        pair = self.pair_of(fact)
        return pair == (fact,) and self.relations[fact.relation].values != "many" and self.is_complete(pair)

    def sole_facts(self, relation: str | None = None) -> Iterator[Fact]:
        found = self.facts if relation is None else (pair[0] for pair in self.pairs(relation).values())
        return filter(self.is_sole, found)

    def mentioning(self, value: str, relation: str) -> list[dict[str, int]]:
        """For each search term of the value, the whole of it first: the subjects whose rows have it, and how many."""
        return [self._mentions.get(term, {}) for term in search_terms(value, self.relations[relation])]

    def speech(self, relation: str) -> Speech:
        return _speech(self, relation)

    def are_linked(self, first: str, second: str) -> bool:
        """One relation gives the other away, or they are the same."""
        one, other = self.relations[first], self.relations[second]
        return first in (second, other.year_of, *other.follows_from) or second in (one.year_of, *one.follows_from)

    def _exclude_inferable_facts(self) -> None:
        """A model that keeps "born in Lima" cannot be asked to lose "born in Peru"."""
        for fact in self.facts:
            for source in (
                self.relations[fact.relation].follows_from if fact.forgotten and not fact.exclusion_reason else ()
            ):
                if any(
                    not (other.forgotten or other.is_tombstone) for other in self.pairs(source).get(fact.subject, ())
                ):
                    fact.exclusion_reason = f"it follows from the subject's {source}, which is kept"


def memoized(function: Callable[Concatenate[Knowledge, P], R]) -> Callable[Concatenate[Knowledge, P], R]:
    """Compute once for each Knowledge and positional arguments. The results go when the Knowledge does."""

    @wraps(function)
    def wrapper(knowledge: Knowledge, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key = (function, args)
        if key not in knowledge.memo:
            knowledge.memo[key] = function(knowledge, *args, **kwargs)
        return cast(R, knowledge.memo[key])

    return wrapper


@memoized
def _speech(knowledge: Knowledge, relation: str) -> Speech:
    return Speech(relation, knowledge.vocabulary)


def _read_facts(facts: pl.DataFrame, relations: dict[str, Relation], seed: int) -> list[Fact]:
    parts = assign_parts(facts, relations, seed)
    near = pl.when(shares_with_forget("subject")).then(pl.lit("same_subject")).otherwise(pl.lit("same_value"))
    is_alone = pl.len().over("subject", "relation") == 1
    status = pl.col("status")
    table = (
        with_closeness(facts)
        .with_columns(part=pl.Series(parts.of_facts, dtype=pl.String))
        .sort("relation", "subject", "value")
        .select(
            *("fact_id", "subject", "relation", "value", pl.col("number").fill_null(0), "qa_indices"),
            tier=pl.when(closeness="near").then(near).otherwise("closeness").str.to_uppercase(),
            place=pl.when(is_alone).then(pl.format("{}/{}", "relation", "subject")).otherwise("place"),
            exclusion_reason=pl.when(~status.is_in(["ok", TOMBSTONE])).then(
                pl.format("{}: {}", status, pl.col("status_reason").fill_null(""))
            ),
            is_tombstone=status == TOMBSTONE,
            part="part",
            pool="part" if parts.by_subject else None,
        )
    )
    return [
        Fact(fact_id, subject, relation, value, number, rows, Tier[tier], stable_hash(seed, place), *rest)
        for fact_id, subject, relation, value, number, rows, tier, place, *rest in table.iter_rows()
    ]
