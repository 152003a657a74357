"""Reading untrusted files in a child process, with limits on its time and memory.

DuckDB's own limits do not cover all that a query allocates, it cannot interrupt every function, and a broken file can
crash a native reader. Only another process can be sure of stopping those.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

import psutil

from raquel2_assets import progress
from raquel2_assets.errors import UserError
from raquel2_assets.queries.execution import work_laps

T = TypeVar("T")

MEMORY_BYTES = 4 * 10**9
MEMORY_BYTES_A_BYTE = 100
SILENT_SECONDS = 60.0
SILENT_SECONDS_A_MEGABYTE = 1.0

_MOST_OF_THE_MACHINE = 0.75
_SECONDS_BETWEEN_LOOKS = 0.05
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"


class Stopped(UserError):
    """The work passed a limit, or crashed."""


def run_with_limits(work: Callable[..., Iterable[T]], *arguments: object, size: int) -> Iterator[T]:
    """What `work(*arguments)` yields. The limits grow with `size`, the bytes of the files that it reads."""
    memory = min(MEMORY_BYTES + MEMORY_BYTES_A_BYTE * size, _MOST_OF_THE_MACHINE * psutil.virtual_memory().total)
    seconds = SILENT_SECONDS + SILENT_SECONDS_A_MEGABYTE * size / 10**6
    ours, theirs = Pipe()
    # Nothing is imported from the working directory, which may be the release.
    command = [sys.executable, "-P", "-c", _START, *filter(None, sys.path)]
    with theirs:
        child = subprocess.Popen(command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with ours, child:
        try:
            ours.send((work, arguments))
            yield from _relay(_messages(ours, psutil.Process(child.pid), memory, seconds))
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            raise Stopped(f"Reading the release crashed (status {child.wait()}), so a file of it is broken.") from None
        finally:
            child.kill()


def _messages(pipe: Connection, child: psutil.Process, memory: float, seconds: float) -> Iterator[tuple[str, Any]]:
    silent, laps = 0.0, work_laps(lambda: sum(child.cpu_times()[:2]))
    while silent <= seconds:
        if child.memory_info().rss > memory:
            raise Stopped(f"Reading the release was stopped at {memory / 10**9:.1f} GB of memory.")
        silent += next(laps)
        if pipe.poll(_SECONDS_BETWEEN_LOOKS):
            silent = 0.0
            yield pipe.recv()
    raise Stopped(f"Reading the release was stopped after {seconds:.0f} seconds without progress.")


def _relay(messages: Iterator[tuple[str, Any]]) -> Iterator[Any]:
    ticks: Iterator[int] = iter(())
    reached = 0
    for kind, content in messages:
        if kind == "end":
            return
        if kind == "error":
            raise content
        if kind == "item":
            yield content
        else:
            label, done, total = content
            if not done:
                ticks, reached = progress.track(range(total), label, total), -1
            list(islice(ticks, max(0, done - reached)))
            reached = done


def _serve() -> None:
    pipe = Connection(sys.stdin.fileno())
    work, arguments = pipe.recv()
    threading.Thread(target=_end_with_parent, args=(pipe,), daemon=True).start()
    try:
        with progress.listening(lambda *report: pipe.send(("progress", report))):
            for item in work(*arguments):
                pipe.send(("item", item))
        pipe.send(("end", None))
    except (UserError, OSError) as error:
        pipe.send(("error", error))
    except Exception as error:
        pipe.send(("error", Stopped(f"Reading the release failed with {type(error).__name__}: {error}")))


def _end_with_parent(pipe: Connection) -> None:
    """Exits if the parent, which enforces the limits, dies. Only then does the pipe become readable again."""
    pipe.poll(None)
    os._exit(1)
