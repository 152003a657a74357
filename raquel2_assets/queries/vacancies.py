"""The places that corrected facts leave in the drawing.

Were a retracted fact simply gone, budgets, quotas and couples would shift, and questions that have nothing to do with
it would come and go. So a replacement takes its place, or else it is drawn as before and its questions are withheld.
"""

from collections import defaultdict

import polars as pl

from raquel2_assets.facts.resolution.corrections import METHOD
from raquel2_assets.facts.resolution.typed_values import sort_number
from raquel2_assets.facts.schema import FACTS, Extraction
from raquel2_assets.hashing import content_id

VACANT = "vacant"
"""The status of a retracted fact that nothing replaces."""

_PAIR = ("subject", "relation")


def with_vacancies(extraction: Extraction, qa: pl.DataFrame) -> pl.DataFrame:
    """The facts and the vacant ones. `place` is a fact's own id, or that of the fact which it replaces."""
    facts, relations = extraction.facts, extraction.vocabulary.relations
    retracted = extraction.rejected.drop_nulls("correction").join(qa.select("qa_index", "split"), on="qa_index")
    standing = facts.join(retracted, on=_PAIR, how="semi", maintain_order="left")
    filled, heirs = set(standing.select(_PAIR).iter_rows()), defaultdict(list)
    for subject, name, fact_id, evidence in standing.select(*_PAIR, "fact_id", "evidence").iter_rows():
        if any(found["method"] == METHOD for found in evidence):
            heirs[subject, name].append(fact_id)

    places: dict[str, str] = {}
    vacancies: list[tuple[object, ...]] = []
    stated = retracted.group_by(*_PAIR, "value").agg("split", "qa_index").sort(*_PAIR, "value")
    for subject, name, value, splits, qa_indices in stated.iter_rows():
        fact_id, relation = content_id(subject, name, value), relations[name]
        if heirs[subject, name]:
            places[heirs[subject, name].pop(0)] = fact_id
        # A value that was in conflict with another had no place.
        elif relation.values != "one" or (subject, name) not in filled:
            split = splits[0] if len(set(splits)) == 1 else "shared"
            number = sort_number(value, relation.type)
            vacancies.append((fact_id, subject, name, value, number, split, VACANT, None, sorted(qa_indices), []))
    table = pl.concat([facts, pl.DataFrame(vacancies, FACTS, orient="row")])
    return table.with_columns(place=pl.col("fact_id").replace(places))
