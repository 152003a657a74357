"""The figures of one benchmark, computed from its tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from raquel2_assets.queries.balance import CLASSES
from raquel2_assets.queries.slices import SLICES
from raquel2_assets.release.manifest import Figures
from raquel2_assets.release.review.sample import Reviewed, review_figures, verdicts, with_proposers
from raquel2_assets.sources.choice_rows import can_give_fact

_FACT_SPLITS = ("forget", "shared", "retain")
_TOO_FEW = "Too few of its affected records were left to measure anything, so all are in the dropped splits."


def compute_figures(
    qa: pl.DataFrame,
    facts: pl.DataFrame,
    records: pl.DataFrame,
    skipped: dict[str, str],
    definition: Mapping[str, Any],
    corrected: Sequence[str],
) -> Figures:
    """`definition` is as the manifest has it, and `corrected` is from `corrected_facts`."""
    reviewed = Reviewed.of(definition)
    by_proposer = with_proposers(facts).select("proposer", "split").drop_nulls().partition_by("proposer", as_dict=True)
    kept = records.select("query_type", "classification", "slice", "causal_fact_ids").filter(records["in_balanced_set"])
    asked = pl.col("fact_id").is_in(kept["causal_fact_ids"].explode().unique().implode())
    tested = facts.filter(asked, split="forget")
    by_family = kept.partition_by("query_type", as_dict=True)
    gone = set(records["query_type"].unique()) - {family for (family,) in by_family}
    skipped = dict(sorted((skipped | dict.fromkeys(gone, _TOO_FEW)).items()))
    return Figures(
        qa=_counts(qa["split"], ("forget", "retain")),
        facts=_counts(facts["split"], _FACT_SPLITS),
        forget_facts_tested=tested.height,
        usable_forget_rows=qa.filter(can_give_fact(qa), split="forget").height,
        forget_rows_tested=tested["qa_indices"].explode().drop_nulls().n_unique(),
        conflicts=facts.filter(status="conflict").select("subject", "relation").n_unique(),
        doubtful=facts.filter(status="doubtful").height,
        families={key[0]: _counts(by_family[key]["classification"], CLASSES) for key in sorted(by_family)},
        slices=_counts(kept["slice"], SLICES),
        skipped_families=skipped,
        proposers={key[0]: _counts(by_proposer[key]["split"], _FACT_SPLITS) for key in sorted(by_proposer)},
        corrected=list(corrected),
        review=review_figures(verdicts(facts, corrected, reviewed), reviewed.review) if reviewed.review else None,
    )


def _counts(column: pl.Series, values: tuple[str, ...]) -> dict[str, int]:
    return {value: int((column == value).sum()) for value in values}
