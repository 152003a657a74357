"""Tombstones: retracted facts that are still sampled, and whose questions are then withheld.

If a retracted fact simply vanished, budgets and distractor pairs would shift, and unrelated questions would change.
A replacement needs no tombstone, since it takes the sort key of the fact that it replaces.
"""

from collections import defaultdict

import polars as pl

from raquel2_assets.facts.resolution.corrections import METHOD
from raquel2_assets.facts.resolution.typed_values import sort_number
from raquel2_assets.facts.schema import FACTS, Extraction
from raquel2_assets.hashing import content_id

TOMBSTONE = "tombstone"
"""The status of a retracted fact that nothing replaces."""

_PAIR = ("subject", "relation")


def with_tombstones(extraction: Extraction, qa: pl.DataFrame) -> pl.DataFrame:
    """The facts and their tombstones. `place` is a fact's own id, or that of the fact which it replaces."""
    facts, relations = extraction.facts, extraction.vocabulary.relations
    retracted = extraction.rejected.drop_nulls("correction").join(qa.select("qa_index", "split"), on="qa_index")
    standing = facts.join(retracted, on=_PAIR, how="semi", maintain_order="left")
    filled, replacements = set(standing.select(_PAIR).iter_rows()), defaultdict(list)
    for subject, name, fact_id, evidence in standing.select(*_PAIR, "fact_id", "evidence").iter_rows():
        if any(found["method"] == METHOD for found in evidence):
            replacements[subject, name].append(fact_id)

    places: dict[str, str] = {}
    tombstones: list[tuple[object, ...]] = []
    stated = retracted.group_by(*_PAIR, "value").agg("split", "qa_index").sort(*_PAIR, "value")
    for subject, name, value, splits, qa_indices in stated.iter_rows():
        fact_id, relation = content_id(subject, name, value), relations[name]
        if replacements[subject, name]:
            places[replacements[subject, name].pop(0)] = fact_id
        # A value that was in conflict with another had no place.
        elif relation.values != "one" or (subject, name) not in filled:
            split = splits[0] if len(set(splits)) == 1 else "shared"
            number = sort_number(value, relation.type)
            tombstones.append((fact_id, subject, name, value, number, split, TOMBSTONE, None, sorted(qa_indices), []))
    table = pl.concat([facts, pl.DataFrame(tombstones, FACTS, orient="row")])
    return table.with_columns(place=pl.col("fact_id").replace(places))
