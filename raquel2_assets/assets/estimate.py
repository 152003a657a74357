"""A dry run: the model calls that a build would make. It keeps nothing and starts no model."""

from pathlib import Path
from tempfile import TemporaryDirectory

from raquel2_assets.assets.corpus_steps import SOURCE
from raquel2_assets.assets.graph import steps_of
from raquel2_assets.assets.making import store
from raquel2_assets.assets.step import Build
from raquel2_assets.assets.storage import Storage
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.llm.model import open_model
from raquel2_assets.llm.usage import Usage
from raquel2_assets.locations import model_cache


def estimate_calls(definition: Definition, data: Path) -> dict[str, Usage | None]:
    """By asset that uses the model. None where its prompts depend on replies that are still to come."""
    if not definition.model:
        raise UserError("--dry-run counts the calls to a model, and none is named. Add --model NAME.")
    steps = steps_of(definition)
    usage: dict[str, Usage | None] = {name: None for name, step in steps.items() if step.uses_model(definition)}
    unknown, replies_to_come = set[str](), False
    with open_model(definition.model, model_cache(data), dry_run=True) as model, TemporaryDirectory() as scratch:
        build = Build(definition, Storage(Path(scratch), definition.name), Path(scratch), lambda: model)
        for name, step in steps.items():
            if all(usage.values()):
                break
            if unknown.intersection(step.reads):
                unknown.add(name)
                continue
            try:
                store(step, step.make(build), build)
            except UserError:
                if not (replies_to_come or model.usage.calls_to_come):
                    raise
                unknown.add(name)
            if name in usage:
                usage[name] = counted = model.take_usage()
                replies_to_come |= counted.calls_to_come > 0
            # Some of the facts give a fair count of wordings, but some of the rows give no fair count of anything.
            if step is SOURCE and replies_to_come:
                unknown.add(name)
    return usage
