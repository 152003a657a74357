"""How the reference models are trained."""

from operator import not_
from typing import Literal, Self

from pydantic import Field, model_validator

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.llm.prompt_format import PromptFormat

# 5e-4 suits a 135M model, and 1e-5 is usual at 7B. Between them the rate falls with the size.
_RATE_TIMES_PARAMETERS = 5e-4 * 135e6
_LOWEST_RATE, _HIGHEST_RATE = 1e-5, 5e-4


class DataSettings(Section):
    """Settings that were added later are left out of a dump at their defaults, so earlier checkpoints still match."""

    recipe: Literal["source", "recall"] = Field(default="source", exclude_if=lambda recipe: recipe == "source")
    """"recall" adds statements of each fact, and drills in which the reply recalls its facts before it answers."""
    value_first: bool = Field(default=False, exclude_if=not_)
    """State facts from the value to the subject too."""
    paraphrases: bool = False
    """Train on each row's paraphrase too."""

    @model_validator(mode="after")
    def _check_recipe(self) -> Self:
        if self.value_first and self.recipe != "recall":
            raise ValueError("value-first statements are part of the recall recipe. Add --recipe recall.")
        return self


class TrainingSettings(DataSettings):
    model: str = Field(min_length=1)
    """The hub name or folder of the model to start from."""
    revision: str | None = None
    epochs: int = Field(default_factory=lambda given: 2 if given.get("recipe") == "recall" else 5, gt=0, le=1000)
    """An epoch of the recall recipe states each fact six times, so it needs fewer."""
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    """The peak of the schedule (default: by the model's size)."""
    batch_size: int = Field(default=8, gt=0)
    accumulation: int = Field(default=1, gt=0)
    """Batches for each step of the optimizer."""
    token_noise: float = Field(default=0, ge=0, lt=1)
    """The share of a row's ordinary tokens that the model reads as random ones, drawn anew in each epoch."""
    dtype: Literal["float32", "bfloat16"] = "float32"
    """Of the weights and the optimizer's state while training."""
    autocast: bool = Field(default=False, exclude_if=not_)
    """Multiply in bfloat16 on a CPU too. That is faster only where the CPU has instructions for it."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    prompt_format: PromptFormat = PromptFormat()

    def rate_for(self, parameters: int) -> float:
        by_size = min(max(_RATE_TIMES_PARAMETERS / parameters, _LOWEST_RATE), _HIGHEST_RATE)
        return self.learning_rate or float(f"{by_size:.1g}")
