"""Which subjects each record is about. Intervals are clustered by them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import polars as pl

from raquel2_assets.evaluation.scoring.result import IntervalUnit

Record = dict[str, Any]
_MOST_FACTS = 8
"""An aggregate may rest on hundreds of facts. It would tie all records together, though none of them decides it."""


def find_owners(facts: pl.DataFrame) -> dict[str, str]:
    """The author of each book, and the like: a lesser subject of another kind, that only one subject names."""
    forgotten = pl.col("split") != "retain"
    about = facts.group_by("subject").agg(size=pl.len(), relations=pl.col("relation").unique(), split=forgotten.any())
    named = facts.select(owner="subject", subject="value", split=forgotten).unique(("owner", "subject"), keep="first")
    owned = (
        named.filter(pl.col("subject").is_unique())
        .join(about, ("subject", "split"))
        .join(about, left_on="owner", right_on="subject", suffix="_of_owner")
        .filter(
            pl.col("size") < pl.col("size_of_owner"),
            pl.col("relations").list.set_intersection("relations_of_owner").list.len() == 0,
        )
    )
    owners: dict[str, str] = dict(owned.select("subject", "owner").iter_rows())
    return {thing: owners.get(owner, owner) for thing, owner in owners.items()}


def tested_facts(record: Record) -> list[str]:
    """An affected record tests its forget facts, and not the retained ones beside them."""
    ids, splits = record.get("causal_fact_ids") or [], record.get("causal_fact_splits") or []
    forgotten = [fact for fact, split in zip(ids, splits, strict=False) if split == "forget"]
    return sorted(forgotten if forgotten and record["classification"] == "affected" else ids)


def own_subjects(records: list[Record], facts: dict[str, Record], owners: dict[str, str]) -> list[list[str]]:
    """Of an affected record, the forgotten subjects. Its retained ones would inflate the number of clusters."""
    if facts:
        stated = ([facts[fact]["subject"] for fact in tested_facts(record) if fact in facts] for record in records)
        return [sorted({owners.get(subject, subject) for subject in subjects}) for subjects in stated]
    forgotten = {name for record in records if record.get("slice") == "direct" for name in record.get("subjects") or ()}
    return [
        sorted(forgotten.intersection(named) if record["classification"] == "affected" else ()) or sorted(named)
        for record, named in ((record, record.get("subjects") or ()) for record in records)
    ]


def interval_units(
    records: list[Record], subjects: list[list[str]], facts: dict[str, Record]
) -> tuple[IntervalUnit, list[list[str]]]:
    """Each record's clusters: subjects if the release has them, else facts, else the record itself."""
    unit: IntervalUnit = "subjects"
    units = _with_partners(records, subjects, facts)
    if not any(units):
        units = fact_units(records)
        unit = "causal facts" if any(record.get("causal_fact_ids") for record in records) else "records"
    return unit, [some or [record["record_id"]] for some, record in zip(units, records, strict=True)]


def fact_units(records: Iterable[Record]) -> list[list[str]]:
    tested = ((tested_facts(record), record["record_id"]) for record in records)
    return [facts if 0 < len(facts) <= _MOST_FACTS else ["".join(facts) or record_id] for facts, record_id in tested]


def _with_partners(records: list[Record], subjects: list[list[str]], facts: dict[str, Record]) -> list[list[str]]:
    """Two subjects that were offered each other's value: a model that knows one's can rule it out for the other."""
    holders: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    offered: dict[int, tuple[str, str, str]] = {}
    for at, record in enumerate(records):
        rests_on = [facts[fact] for fact in record.get("causal_fact_ids") or () if fact in facts]
        if rests_on and len(subjects[at]) == 1 and record["answer_type"] in ("boolean", "choice"):
            for fact in rests_on:
                holders[record["classification"], fact["relation"], fact["value"]].update(subjects[at])
            if record["false_values"]:
                offered[at] = (record["classification"], rests_on[0]["relation"], record["false_values"][0])
    partners = {at: holders[value] for at, value in offered.items() if len(holders[value]) == 1}
    return [sorted({*own, *partners.get(at, ())}) for at, own in enumerate(subjects)]
