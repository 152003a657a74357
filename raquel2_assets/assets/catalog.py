"""The benchmarks that the UI shows: the built-in ones, and those that `raquel2 build` was given."""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.saved import definition_files, last_overrides, load_known
from raquel2_assets.benchmarks.targets import resolve_targets
from raquel2_assets.errors import UserError
from raquel2_assets.locations import asset_folder
from raquel2_assets.release.layout import split_name


def known_benchmarks(data: Path, only: str = "") -> tuple[list[Definition], dict[str, str]]:
    """The definitions as they were last built, and an error message, by name, for each that cannot be read.

    `only` lists targets, separated by commas, to load in their place. A mistake in one of those is raised.
    """
    if given := [target.strip() for target in only.split(",") if target.strip()]:
        return [target.definition for target in resolve_targets(given, None, Overrides(), data)], {}
    found, mistakes = {}, {}
    for path in attempts(data):
        with suppress(OSError, ValidationError):
            definition = Definition.model_validate_json(path.read_bytes())
            found[split_name(definition.name)] = definition
    for name, path in definition_files(data).items():
        try:
            definition = last_overrides(data, name).apply(load_known(data, path, name))
            found[split_name(definition.name)] = definition
        except UserError as error:
            found.pop(split_name(name), None)
            mistakes[re.sub(r"[^A-Za-z0-9_-]", "_", name)] = str(error)
    return list(found.values()), mistakes


def attempt_path(data: Path, name: str) -> Path:
    """Holds the definition of a first build until one succeeds, so that the UI can show where it failed."""
    return asset_folder(data, name) / "attempt.json"


def attempts(data: Path) -> list[Path]:
    return sorted(data.glob("assets/*/attempt.json"))
