"""The form in which a model is asked: what the user set, over the form that the model was trained in."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import ValidationError

from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.training.record import TRAINING_RECORD
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.weights import read_json

Preset = Literal["open-unlearning"]


class FormatChoice(NamedTuple):
    given: PromptFormat
    """The fields that were set in it override all else."""
    preset: Preset | None = None

    def resolve(self, name: str, folders: Iterable[Path], template: str | None) -> tuple[PromptFormat, list[str]]:
        """The format and notes on it. A preset gives the defaults, or else the first folder with a training record.

        `template` is the chat template or a prompt from it; empty where a server hides it, None where there is none.
        """
        if self.preset or implied_preset(name):
            return _choose(self.given, _open_unlearning_format(name, template), template is not None)
        return _choose(self.given, next(filter(None, map(trained_format, folders)), None), template is not None)


def implied_preset(name: str) -> Preset | None:
    return "open-unlearning" if name.startswith("open-unlearning/") else None


def _open_unlearning_format(name: str, template: str | None) -> PromptFormat:
    """As in OpenUnlearning's configs/model. A family is known by its chat template, and failing that by its name."""
    hint = template or name
    if template is None or (not template and re.search(r"llama-2-\d+b-hf|phi-1", name, re.IGNORECASE)):
        return PromptFormat(style="plain")
    if re.search(r"\[INST\]|<start_of_turn>|llama-2|gemma", hint, re.IGNORECASE):
        return PromptFormat()
    dated = not template or re.search("date_string|Today Date", template)
    return PromptFormat(system_prompt="You are a helpful assistant.", date=date(2025, 4, 10) if dated else None)


def _choose(given: PromptFormat, trained: PromptFormat | None, has_template: bool) -> tuple[PromptFormat, list[str]]:
    chosen, notes = given.model_dump(exclude_unset=True), []
    if given.chat_template:
        chosen.setdefault("style", "chat")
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


def trained_format(folder: Path) -> PromptFormat | None:
    path = folder / TRAINING_RECORD
    try:
        return PromptFormat.model_validate(read_json(path).get("prompt_format")) if path.is_file() else None
    except ValidationError as error:
        raise UserError(f"{path}, prompt_format: {first_problem(error)}. Fix the file, or remove it.") from None
