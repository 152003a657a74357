"""Where the commands print, and their progress bars."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

from raquel2_assets.progress import listening

_SECONDS_BETWEEN_LINES = 15
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(stderr: bool = False) -> Console:
    """What it prints stays text, whatever brackets and colons it holds."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def printable(text: object) -> str:
    """A corpus may hold characters that would command the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", str(text))


def say(text: object = "", style: str | None = None, stderr: bool = False) -> None:
    console(stderr).print(printable(text), style=style)


@contextmanager
def showing_progress() -> Iterator[None]:
    """A bar on a terminal. Elsewhere, a line now and then during a long step."""
    terminal = Console(stderr=True)
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[state]}"),
    )
    bar = Progress(*columns, console=terminal, transient=True, disable=not terminal.is_terminal)
    task = bar.add_task("Starting", total=None, state="")
    current, started, last_line = "", 0.0, time.monotonic()

    def show(label: str, done: int, total: int) -> None:
        nonlocal current, started, last_line, task
        now = time.monotonic()
        if label != current or not done:
            current, started = label, now
            bar.remove_task(task)
            task = bar.add_task(label, total=total or None, state="")
        state = _state(done, total, now - started)
        bar.update(task, completed=done, state=state)
        if not terminal.is_terminal and total and now - max(last_line, started) > _SECONDS_BETWEEN_LINES:
            say(f"{label} {state}", stderr=True)
            last_line = now

    with bar, listening(show):
        yield


def _state(done: int, total: int, seconds: float) -> str:
    if not done or not seconds:
        return f"0 of {total:,}" if total else ""
    minutes, rest = divmod(round((total - done) * seconds / done), 60)
    return f"{done:,} of {total:,}, {done / seconds:,.1f} a second, {minutes}:{rest:02} left"
