"""For each column of an asset, the columns that it comes from."""

import tomllib
from functools import cache
from pathlib import Path

from raquel2_assets.assets.step import Step
from raquel2_assets.assets.storage import Receipt, Storage

SCHEMA = "dagster/column_schema"


def column_sources(step: Step, receipt: Receipt, storage: Storage) -> dict[str, list[tuple[str, str]]]:
    """As (asset, column). One that is passed on comes from the first asset read that has it."""
    if step.vouches_for_all:
        return {}
    read = [
        (asset, column)
        for asset in step.reads
        if (found := storage.receipt(asset))
        for column in found.metadata[SCHEMA]
    ]
    made = _made_from().get(step.name, {})
    sources = {
        column: [source for source in read if ".".join(source) in made[column]]
        if column in made
        else [source for source in read if source[1] == column][:1]
        for column in receipt.metadata[SCHEMA]
    }
    return {column: found for column, found in sources.items() if found}


@cache
def _made_from() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("lineage.toml").read_text(encoding="utf-8"))
