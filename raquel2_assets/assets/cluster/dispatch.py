"""Dagster's Celery executor, with a watch on each step that it sends.

Left to itself, it waits for ever where no worker listens or one dies, and spins once a task has raised. So, like
Dagster's Docker and Kubernetes variants of it, this one gives the same loop its own function to send a step.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dagster as dg
from celery.exceptions import OperationalError, TaskRevokedError
from celery.result import AsyncResult
from dagster._core.execution.plan.objects import StepFailureData, UserFailureData
from dagster._core.execution.retries import RetryMode
from dagster_celery.core_execution_loop import core_celery_execution_loop
from dagster_celery.executor import CeleryExecutor, _submit_task
from dagster_shared.error import SerializableErrorInfo
from redis import RedisError

from raquel2_assets import progress
from raquel2_assets.assets.cluster.broker import PATIENCE_SECONDS, Broker
from raquel2_assets.assets.cluster.origin import Origin
from raquel2_assets.assets.cluster.step_process import StepLostError
from raquel2_assets.assets.queues import GPU_QUEUE
from raquel2_assets.assets.reporting import USER_ERROR
from raquel2_assets.errors import UserError

_TRIES = 3


class WatchfulExecutor(CeleryExecutor):  # type: ignore[misc]
    def __init__(self, data: Path) -> None:
        self._data, self._broker = data, Broker()
        super().__init__(RetryMode.DISABLED, **self._broker.celery_arguments())

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        origin = Origin.here(self._data, plan_context.instance)
        run = _Run(self._broker, plan_context.run_id, origin.model_dump_json())

        def send(app: Any, context: Any, step: Any, queue: str, priority: int, known_state: Any) -> _Errand:
            def submit() -> AsyncResult:
                with warnings.catch_warnings():
                    # Dagster declares its task anew for each step.
                    warnings.filterwarnings("ignore", "Task name 'execute_plan' is already registered")
                    # Redis keeps a list for each priority. With 0, all of a queue is in the list of its name.
                    return _submit_task(app, context, step, queue, 0, known_state)

            return _Errand(run, context.for_step(step), queue, submit)

        try:
            yield from core_celery_execution_loop(plan_context, execution_plan, send)
        finally:
            # Workers stop the steps of a run that they no longer hear from.
            with suppress(RedisError):
                self._broker.withdraw("run", run.id)


@dataclass
class _Run:
    broker: Broker
    id: str
    origin: str
    busy: set[str] = field(default_factory=set)
    """Benchmarks with a step under way. A second would only take up a worker while it waited for their lock."""
    _missing_since: dict[str, float] = field(default_factory=dict)

    def has_lacked(self, what: str, is_there: bool) -> bool:
        """Whether it has been missing for too long."""
        if is_there:
            self._missing_since.pop(what, None)
            return False
        return time.monotonic() - self._missing_since.setdefault(what, time.monotonic()) > PATIENCE_SECONDS


class _Errand:
    """One step. Dagster's loop takes it for Celery's result, and asks once a second whether it is ready."""

    def __init__(self, run: _Run, context: Any, queue: str, submit: Callable[[], AsyncResult]) -> None:
        self._run, self._context, self._queue, self._submit = run, context, queue, submit
        self._benchmark, _, asset = context.step.key.rpartition("__")
        self._label = f"{self._benchmark}/{asset}"
        self._task: AsyncResult | None = None
        self._worker: str | None = None
        self._events: list[str] | None = None
        self._has_turn, self._revoked, self._tries = False, False, 0
        self.ready()

    def ready(self) -> bool:
        if self._events is None and not self._revoked:
            try:
                self._advance()
            except (RedisError, OperationalError):
                if self._run.has_lacked("redis", is_there=False):
                    self._refuse(f"Redis at {self._run.broker.name} stopped answering. Start it, and build again.")
        return self._events is not None or self._revoked

    def get(self) -> list[str]:
        if self._has_turn:
            self._run.busy.discard(self._benchmark)
        if self._events is None:
            raise TaskRevokedError
        return self._events

    def revoke(self) -> None:
        self._revoked = True

    def _advance(self) -> None:
        run, broker = self._run, self._run.broker
        if not self._has_turn and self._benchmark in run.busy:
            return
        self._has_turn = True
        run.busy.add(self._benchmark)
        broker.signal("run", run.id, run.origin)
        if self._task is None:
            self._task = self._submit()
            if not broker.heard("queue", self._queue):
                progress.announce(f"Waiting for a worker for {self._label}")
        # In this order: a worker gives up its claim only after it has stored the result.
        worker = broker.heard("task", self._task.id)
        if self._task.ready():
            self._finish(self._task.result)
        elif worker:
            if worker != self._worker:
                progress.announce(f"{self._label} on {worker}")
            self._worker = worker
        elif self._worker:
            self._send_again(f"the worker {self._worker} stopped answering")
        elif run.has_lacked(f"queue {self._queue}", bool(broker.heard("queue", self._queue))):
            command = "raquel2 worker --gpu" if self._queue == GPU_QUEUE else "raquel2 worker"
            self._refuse(f"No worker takes the step {self._label} from Redis at {broker.name}. Start one: {command}")
        elif run.has_lacked(self._task.id, broker.has_waiting_steps(self._queue)):
            self._send_again("it left the queue, and no worker has it")
        run.has_lacked("redis", is_there=True)

    def _finish(self, outcome: list[str] | BaseException) -> None:
        if isinstance(outcome, StepLostError):
            self._send_again(str(outcome))
        elif isinstance(outcome, UserError):
            self._refuse(str(outcome))
        elif isinstance(outcome, BaseException):
            self._fail(str(outcome), type(outcome), None)
        else:
            self._events = outcome

    def _send_again(self, reason: str) -> None:
        """Safe, since a step writes under a lock and by renaming, and reuses what is finished."""
        self._tries += 1
        if self._tries == _TRIES:
            self._refuse(
                f"The step {self._label} was lost {_TRIES} times, the last because {reason}. "
                "Check that the workers have enough memory, and build again: finished steps are reused."
            )
        else:
            self._context.log.warning(f"Sending the step again, because {reason}.")
            self._task = self._worker = None

    def _refuse(self, message: str) -> None:
        for_user = UserFailureData("intentional-failure", message, {USER_ERROR: message})  # type: ignore[no-untyped-call]
        self._fail(message, UserError, for_user)

    def _fail(self, message: str, kind: type, for_user: UserFailureData | None) -> None:
        failure = StepFailureData(SerializableErrorInfo(message, [], kind.__name__), for_user)  # type: ignore[no-untyped-call]
        self._events = [dg.serialize_value(dg.DagsterEvent.step_failure_event(self._context, failure))]
