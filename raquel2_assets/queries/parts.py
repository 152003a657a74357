"""The dev and test parts. They are chosen before sampling, so that no question needs to span both."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.hashing import stable_hash

DEV, TEST = PARTS = ("dev", "test")
DEV_SHARE = 0.2
_MOST_OF_DEV = 0.7
MIN_SUBJECTS = 10
"""In each class. With fewer, dev would have no two subjects to compare, or to take distractors from."""


class Parts(NamedTuple):
    of_facts: list[str]
    by_subject: bool
    """If not, each (subject, relation) has a part, and a question takes that of the fact it was sampled for."""


def assign_parts(facts: pl.DataFrame, relations: Mapping[str, Relation], seed: int) -> Parts:
    owners = _owners(facts, relations)
    units = [owners.get(subject, subject) for subject in facts["subject"]]
    forgotten = (facts["split"] == "forget").to_list()
    sizes = Counter(is_forgotten for _, is_forgotten in set(zip(units, forgotten, strict=True)))
    by_subject = min(sizes[True], sizes[False]) >= MIN_SUBJECTS
    if not by_subject:
        units = [f"{relation}/{subject}" for relation, subject in facts.select("relation", "subject").iter_rows()]
    with_forget_facts = {unit for unit, is_forgotten in zip(units, forgotten, strict=True) if is_forgotten}
    dev = _dev_units([unit for unit in units if unit in with_forget_facts], seed)
    dev |= _dev_units([unit for unit in units if unit not in with_forget_facts], seed)
    return Parts([DEV if unit in dev else TEST for unit in units], by_subject)


def _dev_units(unit_of_each_fact: Sequence[str], seed: int) -> set[str]:
    """Fill dev in a seeded order, by number of facts. No unit may fill it alone, unless it is a single fact."""
    sizes, target = Counter(unit_of_each_fact), DEV_SHARE * len(unit_of_each_fact)
    dev, filled = set(), 0
    for unit in sorted(sizes, key=lambda unit: stable_hash(seed, DEV, unit)):
        if sizes[unit] <= max(1, _MOST_OF_DEV * target) and filled + sizes[unit] / 2 <= target:
            dev.add(unit)
            filled += sizes[unit]
    return dev


def _owners(facts: pl.DataFrame, relations: Mapping[str, Relation]) -> dict[str, str]:
    """A book goes with its author: an entity of another kind that only one subject has as a value."""
    links = [name for name, relation in relations.items() if relation.entity not in (None, relation.subject)]
    named_by = defaultdict(set)
    for subject, value in facts.filter(pl.col("relation").is_in(links)).select("subject", "value").iter_rows():
        named_by[value].add(subject)
    return {value: min(subjects) for value, subjects in named_by.items() if len(subjects) == 1}
