"""Datasets on the Hugging Face hub."""

import polars as pl


def commit_of(repository: str, revision: str | None) -> str:
    return revision or "main"


def read_dataset(repository: str, commit: str, config: str | None, split: str | None) -> pl.DataFrame:
    from raquel2_assets.errors import UserError

    raise UserError(f"Cannot reach {repository}. Pass a local copy with --source.")
