"""A real Redis and real workers, on loopback."""

import os
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

import raquel2_assets
from raquel2_assets_tests.commands import PROGRAM
from raquel2_assets_tests.llm.stand_in import StandIn, obliging

PATIENCE = 400
"""Seconds. Only a test that is failing waits that long."""
SECRET = "correcthorse"
PASSWORD = f"{SECRET}/@?"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.1)
    return found


def kill_all(process):
    """With the processes that it started, as when a machine is lost."""
    if process.poll() is None:
        for one in (process, *psutil.Process(process.pid).children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                one.kill()
    process.wait()


def environment(**more):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("RAQUEL2_", "DAGSTER_HOME"))}
    return kept | {"PYTHONPATH": str(Path(raquel2_assets.__file__).parents[1])} | more


class Cluster:
    def __init__(self, folder):
        self.folder, self.port, self._logs = folder, free_port(), {}
        self.url = f"redis://:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/0"

    def __enter__(self):
        settings = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", PASSWORD, "--save", ""]
        self._server = self._start(["redis-server", *settings])
        wait_for(lambda: "Ready to accept" in self.log(self._server))
        return self

    def __exit__(self, *_):
        for process in reversed(self._logs):
            kill_all(process)

    def workers(self, count):
        # Their own settings are wrong on purpose: those of the run must win.
        settings = {"RAQUEL2_BROKER": self.url, "RAQUEL2_SEED": "99", "RAQUEL2_DATA": "elsewhere"}
        living = [process for process in self._logs if process is not self._server and process.poll() is None]
        living += [self._start([*PROGRAM, "worker"], **settings) for _ in range(count - len(living))]
        for worker in living:
            wait_for(lambda worker=worker: "takes steps" in self.log(worker) or worker.poll() is not None)
            assert worker.poll() is None, self.log(worker)
        return living

    def log(self, process):
        return self._logs[process].read_text(encoding="utf-8")

    def _start(self, command, **settings):
        path = self.folder / f"{len(self._logs)}.log"
        with path.open("wb") as log:
            process = subprocess.Popen(command, cwd=self.folder, env=environment(**settings), stdout=log, stderr=log)
        self._logs[process] = path
        return process


class HeldModel(StandIn):
    """It answers no one until it is released."""

    def __init__(self):
        self.released, self._first, self.on_first_request = threading.Event(), threading.Lock(), lambda: None
        super().__init__(self._hold)

    def _hold(self, body):
        if self._first.acquire(blocking=False):
            self.on_first_request()
        return self.released.wait() and obliging(body)

    def caller_among(self, processes):
        """The one that has a descendant connected to this server."""
        for process in processes:
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if any(open.raddr and open.raddr.port == self.server_port for open in child.net_connections()):
                        return process
        return None

    def __exit__(self, *error):
        self.released.set()
        super().__exit__(*error)
