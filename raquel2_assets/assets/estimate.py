"""A dry run: the model calls that a build would make. It keeps nothing and starts no model."""

from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import dagster as dg

from raquel2_assets.assets.graph import benchmark_assets, logging_from, table_io_manager
from raquel2_assets.assets.group import Group
from raquel2_assets.assets.launch import failure_of
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.versions import uses_model
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.llm.model import open_model
from raquel2_assets.llm.usage import Usage
from raquel2_assets.locations import model_cache


def estimate_calls(definition: Definition, data: Path) -> dict[str, Usage | None]:
    """By asset that uses the model. None where its prompts depend on replies that are still to come."""
    if not definition.model:
        raise UserError("--dry-run counts the calls to a model, and none is named. Add --model NAME.")
    with open_model(definition.model, model_cache(data), dry_run=True) as model, TemporaryDirectory() as scratch:
        group = Group(definition, BuildSettings(data=scratch))
        assets = {asset.key.path[-1]: asset for asset in benchmark_assets(group)}
        usage: dict[str, Usage | None] = {name: None for name in assets if uses_model(name, definition)}
        models = SimpleNamespace(get=lambda *_: model, give_up=lambda _: None)
        resources = {"settings": group.settings, "models": models, "tables": table_io_manager([group], "settings")}
        replies_to_come = False
        for name, asset in assets.items():
            result = dg.materialize([asset], logging_from("CRITICAL"), resources=resources, raise_on_error=False)
            if name in usage:
                usage[name] = counted = model.take_usage()
                replies_to_come |= counted.calls_to_come > 0
            if not (result.success or replies_to_come):
                raise failure_of(result, Path(scratch))
            # Incomplete facts still give a fair estimate for later assets. Incomplete QA rows do not.
            if not result.success or all(usage.values()) or (name == "source_qa" and replies_to_come):
                break
    return usage
