"""One step, in a process of its own.

A worker that ran steps itself would keep the definitions of its first, and its memory. Celery's pool would not do
either: its processes are daemonic, and vLLM cannot start from one.
"""

import multiprocessing
import os
import signal
import threading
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
# Imported once, and not for each step. Polars and DuckDB are not among them: their threads do not survive a fork.
_PRELOADED = ["dagster_celery.tasks", "dagster._core.storage.sqlite_storage", "inflect", "openai"]


class StepLostError(Exception):
    """The step ended with no result, through no fault that another try must repeat."""


def run_step(arguments: dict[str, Any], origin: Origin, worker: str, is_wanted: Callable[[], bool]) -> list[str]:
    """Dagster's own task, with those arguments. Returns the step's events."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(_PRELOADED)
    receiver, sender = processes.Pipe(duplex=False)
    process = processes.Process(target=_carry_out, args=(arguments, origin, worker, sender))
    process.start()
    sender.close()
    try:
        # The pipe alone cannot tell: a model's process may outlive the step's, and keep it open.
        while not receiver.poll(_SECONDS_BETWEEN_LOOKS) and process.is_alive():
            if not is_wanted():
                raise StepLostError("its run was no longer heard from")
        outcome: list[str] | Exception | None = receiver.recv() if receiver.poll() else None
    except EOFError:
        outcome = None
    finally:
        receiver.close()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(cast(int, process.pid), signal.SIGKILL)
        process.kill()
        process.join()
    if outcome is None:
        raise StepLostError(f"its process on {worker} was killed")
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _carry_out(arguments: dict[str, Any], origin: Origin, worker: str, sender: Connection) -> None:
    # In a group of its own: Ctrl+C lets a worker finish its step, and killing the group frees the GPU.
    os.setsid()
    threading.Thread(target=_end_with_the_worker, daemon=True).start()
    origin.adopt()
    task = create_task(Celery(broker="memory://"))  # type: ignore[no-untyped-call]
    task.push_request(hostname=worker)
    try:
        sender.send(task.run(**arguments))
    except UserError as error:
        sender.send(UserError(str(error)))
    except Exception:
        sender.send(RuntimeError(f"On {worker}: {traceback.format_exc()}"))


def _end_with_the_worker() -> None:
    if worker := multiprocessing.parent_process():
        worker.join()
        os.killpg(0, signal.SIGKILL)
