"""What decides an asset: the version by which it is reused, and the one by which the UI finds it stale."""

import json
from collections.abc import Callable

from raquel2_assets.assets.code import code_hash
from raquel2_assets.assets.history import repairs_of
from raquel2_assets.assets.making import make
from raquel2_assets.assets.step import Build, Step
from raquel2_assets.assets.storage import Receipt
from raquel2_assets.collector import seldom_collecting
from raquel2_assets.errors import UserError
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.replies import SERVER_ERROR

LIBRARIES = ("duckdb", "inflect", "lemminflect", "polars", "pyarrow", "rapidfuzz")


def functions_of(step: Step) -> tuple[Callable[..., object], ...]:
    return make, step.make, *(function for check, arguments in step.checks for function in (check.run, arguments))


@seldom_collecting()
def code_version(step: Step, build: Build) -> str:
    """Changes with the step's code, its part of the definition, and its model and prompts if it uses them."""
    definition = build.definition
    model = definition.model.reply_settings if definition.model and step.uses_model(definition) else None
    # Whichever back end gave a reply, it comes from the cache from then on.
    code = code_hash(*functions_of(step), without=("llm.backends" if model else "llm",))
    return content_id(code, json.dumps([step.settings(definition), model], sort_keys=True, default=str))


def shown_version(step: Step, build: Build, repairs: int) -> str:
    """Dagster compares nothing else but the content of what an asset reads, so this stands for its own files too."""
    try:
        outside = None if step.asks_hub(build.definition) else step.outside(build)
        return content_id(code_version(step, build), outside, repairs)
    except (UserError, OSError):
        return "unreadable"


def repairs_with_next(step: Step, build: Build) -> int:
    """A loss counts at once, and stays counted when it is repaired. So the UI needs no reload after the repair."""
    earlier = repairs_of(build.storage.data, build.definition.name).get(step.name)
    return 0 if earlier is None else earlier + (not is_complete(step, build, build.storage.receipt(step.name)))


def is_complete(step: Step, build: Build, receipt: Receipt | None) -> bool:
    """A request on which a server failed is not cached, so a build from nothing would ask it again."""
    if not receipt or f"model: failed: {SERVER_ERROR}" in receipt.metadata:
        return False
    try:
        return build.storage.is_intact(receipt) and step.stands(build, receipt)
    except (UserError, OSError):
        return False
