"""The form in which a model is asked: what the user set, over the form that the model was trained in."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.training.record import TRAINING_RECORD
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.weights import read_json


def choose_format(given: PromptFormat, folders: Iterable[Path], has_template: bool) -> tuple[PromptFormat, list[str]]:
    """The format and notes on it. The first of the folders that holds a record of training gives the defaults."""
    chosen, notes = given.model_dump(exclude_unset=True), []
    if given.chat_template:
        chosen.setdefault("style", "chat")
    trained = next(filter(None, map(_trained_format, folders)), None)
    form = (trained or PromptFormat()).model_copy(update=chosen)
    if trained and form != trained:
        changed = ", ".join(name for name, value in form if value != getattr(trained, name))
        notes.append(f"The prompt differs from the one in training ({changed}), which can look like forgetting.")
    if form.style == "chat" and not (form.chat_template or has_template or "style" in chosen):
        form = form.model_copy(update={"style": "plain"})
        notes.append("The model has no chat template, so it is asked in the plain form.")
    if form.style == "plain" and (given.chat_template or given.date or given.thinking):
        notes.append("The plain form has no chat template, date or thinking, so those settings did nothing.")
    return form, notes


def _trained_format(folder: Path) -> PromptFormat | None:
    path = folder / TRAINING_RECORD
    try:
        return PromptFormat.model_validate(read_json(path).get("prompt_format")) if path.is_file() else None
    except ValidationError as error:
        raise UserError(f"{path}, prompt_format: {first_problem(error)}. Fix the file, or remove it.") from None
