"""What a check is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, ParamSpec

from pydantic import BaseModel

P = ParamSpec("P")


class Outcome(NamedTuple):
    passed: bool
    figures: str


class CheckResult(BaseModel):
    name: str
    description: str
    blocking: bool
    passed: bool
    figures: str


@dataclass(frozen=True)
class Check(Generic[P]):
    name: str
    description: str
    blocking: bool
    run: Callable[P, Outcome]

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> CheckResult:
        outcome = self.run(*args, **kwargs)
        return CheckResult(name=self.name, description=self.description, blocking=self.blocking, **outcome._asdict())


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
