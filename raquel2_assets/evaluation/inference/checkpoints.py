"""The checkpoints that `--model` names, and how far into training each one is."""

import re
from collections.abc import Iterable

from raquel2_assets.llm.weights import is_checkpoint, read_json
from raquel2_assets.locations import expanded

_STEP_FOLDER = re.compile(r"(?:(?:checkpoint|ckpt|(?:global_)?step)[-_]?)?(\d+)")


def expand_checkpoints(names: Iterable[str]) -> list[str]:
    """A folder that is no model itself stands for the numbered checkpoints in it, in the order of training."""
    found = []
    for name in names:
        folder = expanded(name)
        inner = [] if is_checkpoint(folder) else [str(path) for path in folder.glob("*/") if is_checkpoint(path)]
        steps = sorted((step, path) for path in inner if (step := training_step(path)) is not None)
        found += [path for _, path in steps] or [name]
    return list(dict.fromkeys(found))


def training_step(name: str) -> int | None:
    folder = expanded(name)
    if numbered := _STEP_FOLDER.fullmatch(folder.name):
        return int(numbered[1])
    state = folder / "trainer_state.json"
    step = read_json(state).get("global_step") if state.is_file() else None
    return step if isinstance(step, int) else None
