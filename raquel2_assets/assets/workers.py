"""Runs on Celery workers, through Dagster's own executor and task. It needs the `celery` extra.

The executor waits for ever on a step whose worker has died or never came, and spins once a task has raised. So the
run watches each step that it sends, through Celery's signals, and a worker refuses a step rather than raise.
"""

import json
import os
import socket
import threading
import time
import uuid
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, cast
from urllib.parse import urlsplit

import dagster as dg
import redis
from celery import Celery, Task, signals, states
from celery.exceptions import Ignore, OperationalError
from dagster_celery import celery_executor
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task
from filelock import FileLock
from pydantic import BaseModel

from raquel2_assets import progress
from raquel2_assets.assets.group import GPU_QUEUE
from raquel2_assets.assets.instance import REFUSAL_TAG
from raquel2_assets.assets.resources import BROKER_VARIABLE, MODEL_VARIABLE, BuildSettings
from raquel2_assets.assets.versions import code_hash
from raquel2_assets.errors import UserError
from raquel2_assets.files import write_text

PATIENCE_SECONDS = 30
"""How long a step may be without a worker."""

_TRIES = 3
_REFUSED = "REFUSED"
_CPU_QUEUE = "dagster"
_EXAMPLE = "redis://:PASSWORD@HOST:6379/0"
# Celery prefers these to any address that it is given.
_CONFLICTING_VARIABLES = (
    "CELERY_BROKER_URL",
    "CELERY_BROKER_READ_URL",
    "CELERY_BROKER_WRITE_URL",
    "CELERY_RESULT_BACKEND",
)
# The only environment variables that are sent to workers, so that no key or password is.
_VARIABLES = (*(f"RAQUEL2_{name.upper()}" for name in (*BuildSettings.model_fields, "benchmarks")), MODEL_VARIABLE)
_CELERY_SETTINGS = {
    # A step whose process is killed goes back on the queue, and a worker holds no step but the one that it runs.
    "task_acks_late": True,
    "task_reject_on_worker_lost": True,
    "worker_prefetch_multiplier": 1,
    # By default Redis hands a step that takes over an hour to a second worker.
    "broker_transport_options": {"visibility_timeout": 90 * 24 * 3600},
    # A new process for each step loads its run's definitions, and frees the GPU when it ends.
    "worker_max_tasks_per_child": 1,
    "task_track_started": True,
    "worker_redirect_stdouts": False,
}


def executor(data: Path) -> dg.ExecutorDefinition:
    def on_publish(sender: str, body: Any, headers: dict[str, Any], routing_key: str, **_: Any) -> None:
        if "origin" in headers.get("raquel2", {}):
            return
        headers["raquel2"] = {"origin": Origin.here(data).model_dump_json()}
        threading.Thread(target=_Watch(sender, body[1], headers, routing_key.partition(".")[0]).run).start()

    def config(_: object) -> dict[str, Any]:
        signals.before_task_publish.disconnect(dispatch_uid=__name__)
        signals.before_task_publish.connect(on_publish, weak=False, dispatch_uid=__name__)
        # Dagster declares its task anew for each step.
        warnings.filterwarnings("ignore", "Task name 'execute_plan' is already registered")
        return _celery_arguments(broker_url())

    # Not as run config, which the UI shows: the address may hold a password.
    configured: dg.ExecutorDefinition = celery_executor.configured(config, config_schema={})
    return configured


def serve_steps(gpu: bool, report: Callable[[str], None]) -> int:
    """Run a worker that takes one step at a time, until interrupted. Returns the exit status."""
    url, name = broker_url(), f"{os.getpid()}@{socket.gethostname()}"
    app = make_app(_celery_arguments(url))
    create_task(app, base=_Step, shared=False)
    # Caches the hash now: child processes run the code loaded here, even if the install changes later.
    code_hash()
    steps = "steps that load a model" if gpu else "steps"
    ready = f"The worker {name} takes {steps} from {_address(url)}. Ctrl+C stops it between steps."
    signals.worker_ready.connect(lambda **_: report(ready), weak=False)
    alone = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat", "quiet"), True)
    worker = app.Worker(hostname=name, queues=[GPU_QUEUE if gpu else _CPU_QUEUE], concurrency=1, **alone)
    worker.start()
    return int(worker.exitcode or 0)


class Origin(BaseModel):
    """What a worker must share with the process that started a run, if a step is to give the same bytes there."""

    code: str
    variables: dict[str, str]
    working_folder: Path
    data: Path
    data_id: str
    """Kept in the data folder. A folder of the same name on another disk lacks it."""
    machine: str

    @classmethod
    def here(cls, data: Path) -> Self:
        data.mkdir(parents=True, exist_ok=True)
        with FileLock(data / ".shared-storage.lock"):
            if not _data_id(data):
                write_text(uuid.uuid4().hex, data / ".shared-storage")
        variables = {name: os.environ[name] for name in _VARIABLES if name in os.environ} | {"RAQUEL2_DATA": str(data)}
        places = {"working_folder": Path.cwd(), "data": data}
        return cls(code=code_hash(), variables=variables, **places, data_id=_data_id(data), machine=_machine())

    def mismatch(self, history_in_sqlite: bool) -> str | None:
        """Why this process must not take the run's steps."""
        if self.code != code_hash():
            return "has other code or libraries than this run. Install the same on both, and start the worker again."
        if self.data_id != _data_id(self.data):
            return f"does not see {self.data}. Put it on storage that every machine mounts at the same path."
        # Dagster's SQLite files are in WAL mode, whose locks are in shared memory.
        if history_in_sqlite and self.machine != _machine():
            return (
                "is on another machine, where writing would damage a history of runs in SQLite. "
                "Keep the history in PostgreSQL: add `storage: postgres` to the data folder's dagster/dagster.yaml."
            )
        return None

    def adopt(self) -> None:
        for name in _VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(self.variables)
        # It matters only to relative paths, so it need not be shared.
        with suppress(OSError):
            os.chdir(self.working_folder)


class _Step(Task):  # type: ignore[misc]
    """The worker's side of a step."""

    def __call__(self, **arguments: Any) -> Any:
        worker, tries = f"The worker {self.request.hostname}", f"raquel2-tries-{self.request.id}"
        try:
            origin = Origin.model_validate_json(self.request.raquel2["origin"])
            in_sqlite = "sqlite" in json.dumps(arguments["execute_step_args_packed"]["instance_ref"]["storage_data"])
            if mismatch := origin.mismatch(in_sqlite):
                raise UserError(f"{worker} {mismatch}")
            if self.backend.client.incr(tries) > _TRIES:
                raise UserError(f"A step lost its process {_TRIES} times. Check that the workers have enough memory.")
            self.backend.client.expire(tries, self.backend.expires)
            origin.adopt()
            return self.run(**arguments)
        except Exception as error:
            reason = str(error) if isinstance(error, UserError) else f"{worker} could not run a step: {error!r}"
            self.update_state(state=_REFUSED, meta={"reason": reason})
            raise Ignore from None


class _Watch:
    """The run's side of a step: it sends the step again if its worker dies, and ends it if none will take it."""

    def __init__(self, task: str, arguments: dict[str, Any], headers: dict[str, Any], queue: str) -> None:
        self._task, self._arguments, self._queue = task, arguments, queue
        self._id, self._headers = headers["id"], {"raquel2": headers["raquel2"]}
        self._step = cast(Any, dg.deserialize_value(json.dumps(arguments["execute_step_args_packed"])))
        self._label = self._step.step_keys_to_execute[0].replace("__", "/")
        progress.announce(f"{self._label}, on a worker")

    def run(self) -> None:
        # An app of its own, since Celery's Redis client is not for sharing between threads. Should Redis go away, the
        # executor fails by itself.
        with suppress(redis.RedisError, OperationalError), make_app(_celery_arguments(broker_url(False))) as app:
            if reason := self._wait(app):
                with dg.DagsterInstance.from_ref(self._step.instance_ref) as instance:
                    instance.report_engine_event(reason, instance.get_run_by_id(self._step.run_id))
                    instance.add_run_tags(self._step.run_id, {REFUSAL_TAG: reason})
                app.backend.mark_as_revoked(self._id, reason)

    def _wait(self, app: Celery) -> str | None:
        """Waits for the step. Returns None when it ends, or the reason why it never will."""
        attended = asked = time.monotonic()
        while (meta := app.backend.get_task_meta(self._id, cache=False))["status"] not in states.READY_STATES:
            if meta["status"] == _REFUSED:
                return str(meta["result"]["reason"])
            time.sleep(0.2)
            if time.monotonic() - asked < PATIENCE_SECONDS / 6:
                continue
            asked, started = time.monotonic(), meta["status"] == states.STARTED
            if self._has_worker(app, started):
                attended = asked
            elif asked - attended > PATIENCE_SECONDS and started:
                # Safe, since an asset is written under a lock and by renaming.
                app.backend.forget(self._id)
                app.send_task(
                    self._task, (), self._arguments, task_id=self._id, queue=self._queue, headers=self._headers
                )
                attended = asked
            elif asked - attended > PATIENCE_SECONDS:
                command = "raquel2 worker --gpu" if self._queue == GPU_QUEUE else "raquel2 worker"
                return f"No worker takes the step {self._label}. Finished steps are kept. Start one: {command}"
        return None

    def _has_worker(self, app: Celery, started: bool) -> bool:
        workers = app.control.inspect()
        if started:
            # An interrupted run revokes its steps, but would then wait for those under way.
            if any(self._id in revoked for revoked in (workers.revoked() or {}).values()):
                app.control.revoke(self._id, terminate=True)
            return any((workers.query_task(self._id) or {}).values())
        return any(queue["name"] == self._queue for own in (workers.active_queues() or {}).values() for queue in own)


def broker_url(ping: bool = True) -> str:
    """Raises `UserError` unless the Redis server that RAQUEL2_BROKER names answers. No message holds its password."""
    url = os.environ.get(BROKER_VARIABLE, "").strip()
    if not url:
        raise UserError(f"Set {BROKER_VARIABLE} to the address of a Redis server, such as {_EXAMPLE}.")
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0
    except ValueError:
        well_formed = False
    # With a raw / ? or # in it, part of the password would be read as the host, and shown.
    if not well_formed or "@" in parts.query or parts.fragment or not (parts.path.strip("/") or "0").isdecimal():
        raise UserError(
            f"{BROKER_VARIABLE} must be an address such as {_EXAMPLE}, or rediss:// for TLS. "
            "Percent-encode the password's punctuation: / is %2F."
        )
    if rival := next(filter(os.environ.get, _CONFLICTING_VARIABLES), None):
        raise UserError(f"Celery would use {rival} in place of {BROKER_VARIABLE}. Unset {rival}.")
    # Unless told to, Celery does not check the server's certificate.
    if parts.scheme == "rediss" and "ssl_cert_reqs=" not in parts.query:
        url += f"{'&' if parts.query else '?'}ssl_cert_reqs=required"
    try:
        with redis.Redis.from_url(url, socket_timeout=10, socket_connect_timeout=10) as server:
            if ping:
                server.ping()
    except redis.AuthenticationError:
        raise UserError(f"Redis at {_address(url)} refused the password. Check {BROKER_VARIABLE}.") from None
    except (redis.RedisError, OSError) as error:
        reason = str(error).rstrip(".")
        raise UserError(f"Cannot use Redis at {_address(url)}: {reason}. Check it, and {BROKER_VARIABLE}.") from None
    except (TypeError, ValueError):
        raise UserError(f"{BROKER_VARIABLE} has an option after '?' that Redis's client does not take.") from None
    return url


def _celery_arguments(url: str) -> dict[str, Any]:
    return {"broker": url, "backend": url, "config_source": _CELERY_SETTINGS}


def _address(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _data_id(data: Path) -> str:
    with suppress(OSError):
        return (data / ".shared-storage").read_text(encoding="utf-8")
    return ""


def _machine() -> str:
    """Containers on one machine differ in their host name, and share a kernel."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    return boot.read_text(encoding="utf-8") if boot.exists() else socket.gethostname()
