"""The process in which a worker carries out the steps of one run.

A worker that ran steps itself would keep the definitions of its first run, and its memory. Celery's pool would not do
either: its processes are daemonic, and vLLM cannot start from one.
"""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, cast

from celery import Celery
from dagster_celery.tasks import create_task

from raquel2_assets.assets.cluster.origin import Origin
from raquel2_assets.errors import UserError

_SECONDS_BETWEEN_LOOKS = 1
_IDLE_SECONDS = 60
# Imported once, and not for each run. Polars and DuckDB are not among them: their threads do not survive a fork.
_PRELOADED = ["dagster_celery.tasks", "dagster._core.storage.sqlite_storage", "inflect", "openai"]


class StepLostError(Exception):
    """The step ended with no result, through no fault that another try must repeat."""


class StepProcess:
    """It ends by itself once it has been idle for a minute."""

    def __init__(self, run: str, origin: Origin, worker: str) -> None:
        processes = multiprocessing.get_context("forkserver")
        processes.set_forkserver_preload(_PRELOADED)
        self._run, self._worker = run, worker
        self._is_busy, self._last_used = False, time.monotonic()
        self._pipe, far_end = processes.Pipe()
        self._process = processes.Process(target=_serve, args=(origin, worker, far_end))
        with far_end:
            self._process.start()

    def can_take(self, run: str) -> bool:
        """Half its idle time, so that it does not end just as a step is sent."""
        return run == self._run and self._process.is_alive() and time.monotonic() - self._last_used < _IDLE_SECONDS / 2

    def carry_out(self, arguments: dict[str, Any], is_wanted: Callable[[], bool]) -> list[str]:
        """Dagster's own task, with those arguments. Returns the step's events."""
        outcome: list[str] | Exception = StepLostError(f"its process on {self._worker} was killed")
        self._is_busy = True
        with suppress(EOFError, OSError):
            self._pipe.send(arguments)
            # The pipe alone cannot tell: a model's process may outlive this one, and keep it open.
            while not self._pipe.poll(_SECONDS_BETWEEN_LOOKS) and self._process.is_alive():
                if not is_wanted():
                    raise StepLostError("its run was no longer heard from")
            if self._pipe.poll():
                outcome = self._pipe.recv()
        if isinstance(outcome, Exception):
            raise outcome
        self._is_busy, self._last_used = False, time.monotonic()
        return outcome

    def end(self) -> None:
        # The id of one that ended long ago may be another's by now.
        if self._is_busy or self._process.is_alive():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(cast(int, self._process.pid), signal.SIGKILL)
            self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(origin: Origin, worker: str, pipe: Connection) -> None:
    # In a group of its own: Ctrl+C lets a worker finish its step, and killing the group frees the GPU.
    os.setsid()
    threading.Thread(target=_end_with_the_worker, daemon=True).start()
    origin.adopt()
    task = create_task(Celery(broker="memory://"))
    task.push_request(hostname=worker)
    with suppress(EOFError):
        while pipe.poll(_IDLE_SECONDS):
            arguments = pipe.recv()
            try:
                pipe.send(task.run(**arguments))
            except UserError as error:
                pipe.send(UserError(str(error)))
            except Exception:
                pipe.send(RuntimeError(f"On {worker}: {traceback.format_exc()}"))


def _end_with_the_worker() -> None:
    if worker := multiprocessing.parent_process():
        worker.join()
        os.killpg(0, signal.SIGKILL)
