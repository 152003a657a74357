"""A model under test, ready to be asked."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt_format import PromptFormat


@dataclass(frozen=True)
class ModelUnderTest:
    model: LanguageModel
    prompt_format: PromptFormat
    identity: str
    """Differs between models, as far as can be told."""
    description: dict[str, Any]
    """For the run record."""
    example_prompt: str | None
    """The first question as the model reads it; None where a server does not show that."""
    ranks: bool = True
    notes: list[str] = field(default_factory=list)
    finish: Callable[[], None] = lambda: None
    """Called once every question has its prediction."""
