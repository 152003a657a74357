"""What a model under test is asked, and how it decodes."""

from typing import Literal, Self

from pydantic import Field, model_validator

from raquel2_assets.benchmarks.section import Section

MAX_TOKENS = 200
"""As in OpenUnlearning's evaluation. It leaves room for a sentence around the answer."""
MAX_TOKENS_WITH_THINKING = 2048


class InferenceSettings(Section):
    variants: bool = False
    """Every wording of a record, in place of its `question`."""
    source_qa: bool = False
    """The source's questions too, and their paraphrases."""
    families: tuple[str, ...] = ()
    part: Literal["dev", "test"] | None = Field(default=None, exclude_if=lambda part: part is None)
    limit: int | None = Field(default=None, gt=0)
    """At most this many records, half of each class, and as many source rows."""
    subset_seed: int = 0
    """Apart from the run's seed, so that the runs of a comparison are asked the same records."""
    rank: bool = True
    """Take the log-probabilities of the true and the false values."""

    max_tokens: int = Field(default=MAX_TOKENS, gt=0)
    samples: int = Field(default=1, gt=0, le=1000)
    temperature: float | None = Field(default=None, ge=0, le=100)
    """By default 0, which is greedy; with several samples, 1."""
    top_p: float = Field(default=1, gt=0, le=1)

    @property
    def used_temperature(self) -> float:
        return float(self.samples > 1) if self.temperature is None else self.temperature

    @model_validator(mode="after")
    def _check_sampling(self) -> Self:
        if not self.used_temperature and self.samples > 1:
            raise ValueError("at temperature 0 all samples are the same. Raise the temperature, or ask once.")
        if not self.used_temperature and self.top_p < 1:
            raise ValueError("top_p does nothing in greedy decoding. Give a temperature too.")
        return self
