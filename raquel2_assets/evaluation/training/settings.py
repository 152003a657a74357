"""How the reference models are trained."""

from typing import Literal

from pydantic import Field

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.llm.prompt_format import PromptFormat

# 5e-4 suits a 135M model, and 1e-5 is usual at 7B. Between them the rate falls with the size.
_RATE_TIMES_PARAMETERS = 5e-4 * 135e6
_LOWEST_RATE, _HIGHEST_RATE = 1e-5, 5e-4


class TrainingSettings(Section):
    model: str = Field(min_length=1)
    """The hub name or folder of the model to start from."""
    revision: str | None = None
    epochs: int = Field(default=5, gt=0, le=1000)
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    """The peak of the schedule (default: by the model's size)."""
    batch_size: int = Field(default=8, gt=0)
    accumulation: int = Field(default=1, gt=0)
    """Batches for each step of the optimizer."""
    paraphrases: bool = False
    """Train on each row's paraphrase too."""
    token_noise: float = Field(default=0, ge=0, lt=1)
    """The share of a row's ordinary tokens that the model reads as random ones, drawn anew in each epoch."""
    dtype: Literal["float32", "bfloat16"] = "float32"
    """Of the weights and the optimizer's state while training."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    prompt_format: PromptFormat = PromptFormat()

    def rate_for(self, parameters: int) -> float:
        by_size = min(max(_RATE_TIMES_PARAMETERS / parameters, _LOWEST_RATE), _HIGHEST_RATE)
        return self.learning_rate or float(f"{by_size:.1g}")
