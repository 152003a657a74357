"""Progress of long steps. Stages report to whoever listens; by default no one does."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int], None]
"""Called with the step's label, the items done and the total."""

_UPDATES_PER_STEP = 200
_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def is_heard() -> bool:
    return _listener.get() is not None


def announce(label: str) -> None:
    """Report a step whose size is not known. Its total is 0."""
    if listener := _listener.get():
        listener(label, 0, 0)


def track(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield the items, reporting how many are done."""
    listener, stride = _listener.get(), max(1, total // _UPDATES_PER_STEP)
    for done, item in enumerate(items):
        if listener and done % stride == 0:
            listener(label, done, total)
        yield item
    if listener:
        listener(label, total, total)
