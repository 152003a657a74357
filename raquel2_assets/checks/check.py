"""What a check is."""

import re
import time
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, ParamSpec

import polars as pl
from pydantic import BaseModel, Field

P = ParamSpec("P")
CLASSES = ("affected", "unaffected")
EVEN_TYPES = ("boolean", "count")
"""The answer types that must be split evenly."""
_LETTERS_WITHOUT_A_DECOMPOSITION = str.maketrans(dict(zip("øłđıæœ", ("o", "l", "d", "i", "ae", "oe"), strict=True)))


class Outcome(NamedTuple):
    passed: bool
    figures: str


class CheckResult(BaseModel):
    name: str
    description: str
    blocking: bool
    passed: bool
    figures: str
    seconds: float = Field(default=0, exclude=True)


@dataclass(frozen=True)
class Check(Generic[P]):
    name: str
    description: str
    blocking: bool
    run: Callable[P, Outcome]

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> CheckResult:
        started = time.perf_counter()
        passed, figures = self.run(*args, **kwargs)
        return CheckResult(
            name=self.name,
            description=self.description,
            blocking=self.blocking,
            passed=passed,
            figures=figures,
            seconds=time.perf_counter() - started,
        )


def correctness(function: Callable[P, Outcome]) -> Check[P]:
    return _check(function, blocking=True)


def quality(function: Callable[P, Outcome]) -> Check[P]:
    return _check(function, blocking=False)


def _check(function: Callable[P, Outcome], blocking: bool) -> Check[P]:
    return Check(function.__name__, " ".join((function.__doc__ or "").split()), blocking, function)


def none_of(faults: Sequence[str], total: int, what: str) -> Outcome:
    """For example: "0 of 12 records disagree"."""
    return Outcome(
        not faults, f"{len(faults):,} of {total:,} {what}" + (f": {'; '.join(faults[:3])}" if faults else "")
    )


def words(text: str) -> list[str]:
    """Without case or accents. The checks have their own, so that a fault in the stages' cannot hide itself."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    return re.findall(r"\w+", plain.translate(_LETTERS_WITHOUT_A_DECOMPOSITION))


def is_yes_or_one() -> pl.Expr:
    return (pl.col("answer") == "Yes") | (pl.col("answer") == "1")
