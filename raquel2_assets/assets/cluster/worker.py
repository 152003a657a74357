"""A Celery worker that takes one step at a time."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import dagster as dg
from celery import signals
from dagster._grpc.types import ExecuteStepArgs
from dagster._serdes import unpack_value
from dagster_celery.config import TASK_EXECUTE_PLAN_NAME
from dagster_celery.make_app import make_app
from pydantic import ValidationError
from redis import RedisError

from raquel2_assets.assets.cluster.broker import Broker
from raquel2_assets.assets.cluster.origin import Origin, installed_versions
from raquel2_assets.assets.cluster.step_process import StepLostError, StepProcess
from raquel2_assets.assets.queues import CPU_QUEUE, GPU_QUEUE
from raquel2_assets.errors import UserError

_SECONDS_BETWEEN_SIGNS = 2


def serve_steps(gpu: bool, report: Callable[[str], None]) -> int:
    """Until interrupted. Returns the exit status."""
    return _Worker(GPU_QUEUE if gpu else CPU_QUEUE, report).serve()


class _Worker:
    def __init__(self, queue: str, report: Callable[[str], None]) -> None:
        self._queue, self._report, self._broker = queue, report, Broker()
        self._name = f"{os.getpid()}@{socket.gethostname()}"
        self._versions = installed_versions()
        self._task: str | None = None
        self._process: StepProcess | None = None
        self._signing = threading.Lock()

    def serve(self) -> int:
        app = make_app(self._broker.celery_arguments())

        def take(task: Any, **arguments: Any) -> list[str]:
            self._claim(task.request.id)
            return self._carry_out(arguments)

        app.task(take, name=TASK_EXECUTE_PLAN_NAME, bind=True, shared=False, throws=(UserError, StepLostError))
        signals.task_postrun.connect(lambda **_: self._claim(None), weak=False)
        signals.worker_ready.connect(lambda **_: self._begin(), weak=False)
        alone = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat"), True)
        worker = app.Worker(
            hostname=self._name, queues=[self._queue], pool_cls="solo", concurrency=1, quiet=True, **alone
        )
        try:
            worker.start()
        finally:
            self._end_process()
        return int(worker.exitcode or 0)

    def _begin(self) -> None:
        threading.Thread(target=self._keep_signing, daemon=True).start()
        steps = "steps that load a model" if self._queue == GPU_QUEUE else "steps"
        self._report(f"The worker {self._name} takes {steps} from {self._broker.name}. Ctrl+C stops it between steps.")

    def _keep_signing(self) -> None:
        while True:
            with self._signing, suppress(RedisError):
                self._broker.signal("queue", self._queue, self._name)
                if self._task:
                    self._broker.signal("task", self._task, self._name)
            time.sleep(_SECONDS_BETWEEN_SIGNS)

    def _claim(self, task: str | None) -> None:
        with self._signing, suppress(RedisError):
            earlier, self._task = self._task, task
            if earlier:
                self._broker.withdraw("task", earlier)
            if task:
                self._broker.signal("task", task, self._name)

    def _carry_out(self, arguments: dict[str, Any]) -> list[str]:
        step = unpack_value(arguments["execute_step_args_packed"], ExecuteStepArgs)
        label = f"{', '.join(step.step_keys_to_execute or ()).replace('__', '/')} of run {step.run_id[:8]}"
        try:
            origin = self._origin(step.run_id)
            self._report(f"Started {label}")
            if not (self._process and self._process.can_take(step.run_id)):
                self._end_process()
                self._process = StepProcess(step.run_id, origin, self._name)
            events = self._process.carry_out(arguments, lambda: self._is_wanted(step.run_id))
            read = (dg.deserialize_value(event, dg.DagsterEvent) for event in events)
            errors = [event.step_failure_data.error for event in read if event.is_step_failure]
            # A service manager signals every process of a worker that it stops.
            if any(error and error.cls_name == "DagsterExecutionInterruptedError" for error in errors):
                raise StepLostError(f"its process on {self._name} was told to stop")
        except Exception as error:
            self._end_process()
            self._report(f"Left {label}: {error}")
            raise
        self._report(f"{'Failed' if errors else 'Finished'} {label}")
        return events

    def _end_process(self) -> None:
        if self._process:
            self._process.end()
            self._process = None

    def _origin(self, run: str) -> Origin:
        try:
            heard = self._broker.heard("run", run)
            if heard is None:
                raise StepLostError("its run was no longer heard from")
            origin = Origin.model_validate_json(heard)
        except RedisError:
            raise StepLostError(f"{self._name} lost Redis") from None
        except ValidationError:
            raise UserError(f"The worker {self._name} has another version of raquel2. Install this run's.") from None
        # A step imports our code as it is now, but has some libraries from when the worker started.
        for versions in (self._versions, installed_versions()):
            origin.require_match(self._name, versions)
        return origin

    def _is_wanted(self, run: str) -> bool:
        try:
            return self._broker.heard("run", run) is not None
        except RedisError:
            return True
