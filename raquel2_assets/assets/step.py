"""What one asset of a benchmark is, before Dagster wraps it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.assets.storage import Receipt, Storage
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.checks.check import Check
from raquel2_assets.llm.model import LanguageModel


@dataclass(frozen=True)
class Build:
    """All that a step may use."""

    definition: Definition
    storage: Storage
    out: Path
    model: Callable[[], LanguageModel | None]


@dataclass(frozen=True)
class Made:
    """What a step gives back."""

    table: pl.DataFrame
    """Stored as ASSET.parquet, unless the step wrote `files` itself."""
    rejected: pl.DataFrame | None = None
    """With a `reason` column. Stored as ASSET.rejected.parquet."""
    others: dict[str, pl.DataFrame] = field(default_factory=dict)
    """Stored as ASSET.NAME.parquet."""
    details: Any = None
    """Stored as ASSET.json."""
    files: tuple[Path, ...] = ()
    content: str | None = None
    """A hash of what `files` hold, whose bytes need not be stable."""
    metadata: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """For the build's summary."""


Arguments = Callable[[Build, Made], tuple[Any, ...]]


@dataclass(frozen=True)
class Step:
    name: str
    description: str
    """It says what one row is."""
    make: Callable[[Build], Made]
    reads: tuple[str, ...] = ()
    settings: Callable[[Definition], object] = lambda definition: None
    """The part of the definition that decides what it makes."""
    outside: Callable[[Build], object] = lambda build: None
    """A fingerprint of what it reads from outside the graph."""
    asks_hub: Callable[[Definition], bool] = lambda definition: False
    """Whether `outside` may use the network, which loading the graph must not."""
    holding: Callable[[Build], AbstractContextManager[object]] = lambda build: nullcontext()
    """Held while it is reused or made: the lock of a folder that other builds write too."""
    stands: Callable[[Build, Receipt], bool] = lambda build, receipt: True
    """Whether what it wrote into files that it shares with other benchmarks is still there. It only reads."""
    uses_model: Callable[[Definition], bool] = lambda definition: False
    checks: tuple[tuple[Check[...], Arguments], ...] = ()
    kind: str = "parquet"
    vouches_for_all: bool = False
    """Every other asset must be current, and not only those that it reads."""
