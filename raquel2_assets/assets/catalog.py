"""The benchmarks that the UI shows: the built-in ones, and those that were built from a user's files."""

import logging
from pathlib import Path

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.benchmarks.saved import saved_definitions
from raquel2_assets.errors import UserError
from raquel2_assets.release.layout import split_name


def known_benchmarks(data: Path) -> list[Definition]:
    """A user's definition takes the place of a built-in one of its name. One that cannot be read hides no other."""
    found = {}
    for name, path in (*BUILTIN.items(), *saved_definitions(data).items()):
        try:
            definition = load_definition(path, name)
        except UserError as error:
            logging.getLogger(__name__).warning("A benchmark is left out. %s", error)
        else:
            found[split_name(definition.name)] = definition
    return list(found.values())
