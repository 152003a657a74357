"""Downsampling, so that no constant answer beats a coin."""

import polars as pl

from raquel2_assets.hashing import lottery

CLASSES = ("affected", "unaffected")
BALANCED_TYPES = ("boolean", "count")


def is_first_answer() -> pl.Expr:
    """Yes rather than No; 1 rather than more."""
    return pl.col("answer").is_in(["Yes", "1"])


def balance_records(records: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Adds `in_balanced_set`, and puts the records in an order that the seed shuffles.

    Each template is balanced by itself: nearly every author has one award and several books, so the noun would answer.
    """
    tickets = pl.Series("ticket", [lottery(seed, record_id) for record_id in records["record_id"]], pl.UInt64)
    stratum, first = ("template_id", "classification", "part"), is_first_answer()
    fewer = pl.min_horizontal(first.sum().over(stratum), (~first).sum().over(stratum))
    survives = pl.col("ticket").rank("ordinal").over(*stratum, first) <= fewer
    kept = ~pl.col("answer_type").is_in(BALANCED_TYPES) | survives
    return records.with_columns(tickets).with_columns(in_balanced_set=kept).sort("ticket").drop("ticket")
