"""What a check is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, ParamSpec

P = ParamSpec("P")


class Outcome(NamedTuple):
    passed: bool
    figures: str


@dataclass(frozen=True)
class Check(Generic[P]):
    name: str
    description: str
    blocking: bool
    run: Callable[P, Outcome]


def correctness(function: Callable[P, Outcome]) -> Check[P]:
    return Check(function.__name__, " ".join((function.__doc__ or "").split()), True, function)


def quality(function: Callable[P, Outcome]) -> Check[P]:
    return Check(function.__name__, " ".join((function.__doc__ or "").split()), False, function)


def none_of(faults: Sequence[str], total: int, what: str) -> Outcome:
    """For example: "0 of 12 records disagree"."""
    return Outcome(
        not faults, f"{len(faults):,} of {total:,} {what}" + (f": {'; '.join(faults[:3])}" if faults else "")
    )
