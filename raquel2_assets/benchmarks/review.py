"""The part of a definition in which `raquel2 review --apply` records what a user has checked."""

from typing import Annotated, Literal

from pydantic import Field

from raquel2_assets.benchmarks.section import Section

FactId = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class Review(Section):
    """The facts marked wrong are the definition's corrections."""

    format: Literal[1] = 1
    seed: int = 0
    """Shuffles the forget facts. It is kept apart from the benchmark's seed, so that a new one keeps the sample."""
    sample_through: FactId | None = None
    """The random sample is the shuffled forget facts up to this one."""
    right: tuple[FactId, ...] = ()
