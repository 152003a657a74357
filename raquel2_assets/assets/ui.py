"""Serves Dagster's UI, and reloads the code location when files change, since code versions are set at load time."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from raquel2_assets.assets.catalog import attempts, known_benchmarks
from raquel2_assets.assets.group import LOCATION
from raquel2_assets.assets.instance import close_dead_runs, open_instance
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.tracing import record_ui
from raquel2_assets.benchmarks.saved import definition_files
from raquel2_assets.errors import UserError
from raquel2_assets.locations import dagster_home

_POLL_SECONDS, _SECONDS_TO_STOP, _SECONDS_TO_RELOAD = 3, 20, 300
_RELOAD = "mutation($name: String!) { reloadRepositoryLocation(repositoryLocationName: $name) { __typename } }"


def serve_ui(data: Path, out: Path, port: int) -> int:
    """Run the web server, and the daemon that starts its runs, until interrupted. Returns the exit status."""
    watcher = Watcher(BuildSettings.from_environment(data=str(data), out=str(out)))
    record_ui(data, port)
    command = [sys.executable, "-m", "dagster", "dev", "-m", LOCATION, "--log-level", "warning"]
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with open_instance(data) as instance:
        folders = {"DAGSTER_HOME": instance.root_directory, "RAQUEL2_DATA": data.absolute(), "RAQUEL2_OUT": out}
        environment = os.environ | {name: str(path) for name, path in folders.items()} | {"PYTHONWARNINGS": "ignore"}
        # In a group of its own, so that all its processes can be stopped: in the background it ignores SIGTERM.
        server = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], env=environment, start_new_session=True
        )
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    return server.wait(_POLL_SECONDS)
                close_dead_runs(instance)
                # A build may be removing files, or the UI not be up yet. The next poll tries again.
                with suppress(OSError, UserError, HTTPException):
                    watcher.look(lambda: _reload(port))
        except KeyboardInterrupt:
            server.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                server.wait(_SECONDS_TO_STOP)
            return 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


class Watcher:
    """Watches the definitions and their local sources."""

    def __init__(self, settings: BuildSettings) -> None:
        self._settings, self._only = settings, os.environ.get("RAQUEL2_BENCHMARKS", "")
        self._places = self._find_places()
        self._seen = self._loaded = self._stamps()

    def look(self, reload: Callable[[], None]) -> None:
        """Reloads once files have changed, and have then stayed the same for one more poll."""
        before, self._seen = self._seen, self._stamps()
        if before == self._seen != self._loaded:
            with suppress(UserError):
                self._places = self._find_places()
            self._seen = self._stamps()
            reload()
            self._loaded = self._seen

    def _find_places(self) -> list[Path]:
        data, overrides = self._settings.data_folder, self._settings.overrides
        sources = [path for own in known_benchmarks(data, self._only)[0] for path in (own.source.path, own.facts)]
        named = [Path(target.strip()) for target in self._only.split(",") if target.strip()]
        places = (data / "definitions", *definition_files(data).values(), *named, *sources)
        return list(dict.fromkeys(filter(None, (*places, overrides.source, overrides.facts))))

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        data, stamps = self._settings.data_folder, {}
        for path in (*(file for place in self._places for file in (place, *place.rglob("*"))), *attempts(data)):
            # A corpus's folder may hold the data folder, which changes with every run.
            with suppress(OSError):
                if path.is_file() and not path.is_relative_to(dagster_home(data)):
                    stamps[path] = path.stat().st_mtime_ns, path.stat().st_size
        return stamps


def _reload(port: int) -> None:
    with closing(HTTPConnection("127.0.0.1", port, timeout=_SECONDS_TO_RELOAD)) as connection:
        body = json.dumps({"query": _RELOAD, "variables": {"name": LOCATION}})
        connection.request("POST", "/graphql", body, {"Content-Type": "application/json"})
        connection.getresponse().read()
