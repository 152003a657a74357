"""Spreading Python work over the machine's cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_MAX_WORKERS = 8
# A worker whose parent was killed ends after this long.
_IDLE_SECONDS = 10
_work: Any = None


def in_parallel(prepare: Callable[[], Callable[[Task], Result]], tasks: Sequence[Task]) -> Iterator[Result]:
    """The results in order. Each worker calls `prepare` once, for the function that does a task."""
    # Unlike multiprocessing's, its workers do not run the user's script again.
    import loky

    workers = min(loky.cpu_count(), len(tasks), _MAX_WORKERS)
    if workers < 2:
        yield from map(prepare(), tasks)
        return
    with _no_imports_from_working_folder():
        pool = loky.ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, initializer=_start, initargs=(prepare,))
        try:
            yield from pool.map(_do, tasks)
        finally:
            pool.shutdown(kill_workers=True)


def _start(prepare: Callable[[], object]) -> None:
    global _work
    _work = prepare()


def _do(task: object) -> Any:
    return _work(task)


@contextmanager
def _no_imports_from_working_folder() -> Iterator[None]:
    """It may be a stranger's release, and a new interpreter would look there first."""
    usual = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if usual is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = usual
