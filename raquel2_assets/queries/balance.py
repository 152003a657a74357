"""Downsampling, so that no constant answer beats a coin."""

import polars as pl

from raquel2_assets.hashing import stable_hash

CLASSES = ("affected", "unaffected")
BALANCED_TYPES = ("boolean", "count")
MIN_FAMILY_RECORDS = 10
"""Affected ones. A benchmark of under 100 forget facts needs only one for every ten of those facts."""


def is_first_answer() -> pl.Expr:
    """Yes rather than No; 1 rather than more."""
    return pl.col("answer").is_in(["Yes", "1"])


def balance_records(records: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Adds `in_balanced_set`, and puts the records in an order that the seed shuffles.

    Each template is balanced by itself: nearly every author has one award and several books, so the noun would answer.
    """
    sort_keys = pl.Series("sort_key", [stable_hash(seed, record_id) for record_id in records["record_id"]], pl.UInt64)
    stratum, first = ("template_id", "classification", "part"), is_first_answer()
    fewer = pl.min_horizontal(first.sum().over(stratum), (~first).sum().over(stratum))
    survives = pl.col("sort_key").rank("ordinal").over(*stratum, first) <= fewer
    kept = ~pl.col("answer_type").is_in(BALANCED_TYPES) | survives
    balanced = records.with_columns(sort_keys).with_columns(in_balanced_set=kept).sort("sort_key").drop("sort_key")
    return _without_small_families(balanced)


def _without_small_families(records: pl.DataFrame) -> pl.DataFrame:
    """A family that is some forget fact's direct test stays, however small."""
    counted = pl.col("in_balanced_set") & (pl.col("classification") == "affected")
    tested = records.filter(counted, "covers")["causal_fact_ids"].explode().n_unique()
    is_enough = counted.sum() >= max(1, min(MIN_FAMILY_RECORDS, tested // 10))
    stays = (is_enough | pl.col("covers").any()).over("query_type")
    return records.with_columns(pl.col("in_balanced_set") & stays)
