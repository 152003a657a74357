"""The decorators that turn a function into a check, and the helpers that checks share."""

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
"""The answer types that are balanced 50:50: Yes against No, and 1 against more."""
_LETTERS_WITHOUT_A_DECOMPOSITION = str.maketrans(dict(zip("øłđıæœ", ("o", "l", "d", "i", "ae", "oe"), strict=True)))


class Outcome(NamedTuple):
    """What a check's function returns."""

    passed: bool
    figures: str
    """One line on what was measured, for the UI and the dataset card."""


class CheckResult(BaseModel):
    """An `Outcome` with its check's name and rule, as the cache entry and the manifest store it."""

    name: str
    description: str
    blocking: bool
    passed: bool
    figures: str
    seconds: float = Field(default=0, exclude=True)


@dataclass(frozen=True)
class Check(Generic[P]):
    """A decorated function. `Group.check_specs` makes its `dg.AssetCheckSpec`, and calling it gives its result."""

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
    """Makes a blocking check (severity ERROR), with the function's name, and its docstring as the description."""
    return _check(function, blocking=True)


def quality(function: Callable[P, Outcome]) -> Check[P]:
    """Like `correctness`, but a failure only warns (severity WARN)."""
    return _check(function, blocking=False)


def _check(function: Callable[P, Outcome], blocking: bool) -> Check[P]:
    return Check(function.__name__, " ".join((function.__doc__ or "").split()), blocking, function)


def none_of(faults: Sequence[str], total: int, what: str) -> Outcome:
    """Passes if there are no faults. Reports their count and the first three: "2 of 12 records disagree: a; b"."""
    return Outcome(
        not faults, f"{len(faults):,} of {total:,} {what}" + (f": {'; '.join(faults[:3])}" if faults else "")
    )


def words(text: str) -> list[str]:
    """Tokens without case or accents. Not the tokenizer in `english/`, so that a bug in that one fails a check."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    return re.findall(r"\w+", plain.translate(_LETTERS_WITHOUT_A_DECOMPOSITION))


def is_yes_or_one() -> pl.Expr:
    return (pl.col("answer") == "Yes") | (pl.col("answer") == "1")
