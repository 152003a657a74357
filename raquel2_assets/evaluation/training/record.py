"""raquel2-training.json: how a checkpoint was made. It lies in the checkpoint's folder."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.training.settings import DataSettings
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.weights import read_json

TRAINING_RECORD = "raquel2-training.json"


class Recipe(BaseModel):
    """All that decides the weights."""

    base_model: str
    """The commit, or the hash of the files, of the model that it started from."""
    examples: str
    """A hash of the questions and answers."""
    settings: dict[str, Any]
    prompt_format: PromptFormat

    def differences(self, other: "Recipe") -> list[str]:
        mine, theirs = ({**dict(recipe), **recipe.settings} for recipe in (self, other))
        names = [*mine, *(name for name in other.settings if name not in mine)]
        return [name for name in names if name != "settings" and mine.get(name) != theirs.get(name)]


class TrainingRecord(Recipe):
    format: Literal[1] = 1
    role: str
    benchmark: str
    build_id: str
    example_count: int
    learning_rate: float
    losses: list[float]
    """Each epoch's mean, for a token."""
    device: str
    bfloat16_autocast: bool
    versions: dict[str, str]
    files: dict[str, str]
    """The SHA-256 of each file of the checkpoint."""


def trained_data(checkpoint: Path) -> DataSettings:
    """The defaults for a model that raquel2 did not train."""
    path = checkpoint / TRAINING_RECORD
    settings = read_json(path).get("settings") if path.is_file() else None
    given = settings.items() if isinstance(settings, dict) else ()
    return DataSettings.checked(**{name: value for name, value in given if name in DataSettings.model_fields})


def read_training_record(checkpoint: Path) -> TrainingRecord | None:
    path = checkpoint / TRAINING_RECORD
    if not path.is_file():
        return None
    try:
        return TrainingRecord.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}. Restore it, or upgrade raquel2.") from None
