"""Defects of QA rows."""

import polars as pl


def flag_rows(qa: pl.DataFrame) -> pl.DataFrame:
    return qa.with_columns(quality_flags=pl.lit([], pl.List(pl.String)), usable_standalone=pl.lit(True))


def flag_notes(qa: pl.DataFrame) -> list[str]:
    return []
