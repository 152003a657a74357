"""Scores as JSON."""

from dataclasses import fields, is_dataclass
from math import isfinite
from pathlib import Path
from typing import Any

from raquel2_assets.evaluation.scoring.result import Estimate, Scores
from raquel2_assets.files import require_own_json, write_json

SCORES_FORMAT = 1
SCORES_KEYS = ("scorer_version", "methods")
_DIGITS = 10
"""The last ones depend on the order of a sum, and so on the machine."""


def write_scores(scores: Scores, path: Path) -> None:
    """Where one model is scored, its `affected` and `unaffected` figures also stand at the top."""
    require_own_json(path, *SCORES_KEYS)
    scored = scores.methods or scores.models
    top = _plain(scored[0].overall) if len(scored) == 1 else {}
    write_json({"format": SCORES_FORMAT, **top, **_plain(scores)}, path.resolve())


def _plain(value: Any) -> Any:
    """The estimate `accuracy` becomes a number, with `accuracy_interval` beside it."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.compare}
    if isinstance(value, dict):
        plain = {}
        for name, item in value.items():
            plain[name] = _plain(item.value if isinstance(item, Estimate) else item)
            if isinstance(item, Estimate):
                plain[f"{name}_interval"] = None if item.low is None else _plain([item.low, item.high])
        return plain
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return round(value, _DIGITS) + 0.0 if isfinite(value) else None
    return value
