"""The benchmarks that the UI shows: the built-in ones, and those that were built from a user's files."""

import logging
from pathlib import Path

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.saved import definition_files, last_overrides, load_known
from raquel2_assets.errors import UserError
from raquel2_assets.release.layout import split_name


def known_benchmarks(data: Path) -> list[Definition]:
    """Each as `raquel2 build` last built it. One that cannot be read hides no other."""
    found = {}
    for name, path in definition_files(data).items():
        try:
            definition = last_overrides(data, name).apply(load_known(data, path, name))
        except UserError as error:
            logging.getLogger(__name__).warning("A benchmark is left out. %s", error)
        else:
            found[split_name(definition.name)] = definition
    return list(found.values())
