"""Keeping the UI true. It learns what is stale only when it loads the graph, so a change of files must reload it."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from raquel2_assets.assets.catalog import known_benchmarks
from raquel2_assets.assets.graph import shown_versions
from raquel2_assets.assets.metadata import LOCATION
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.benchmarks.saved import definition_files
from raquel2_assets.errors import UserError

_SECONDS_BETWEEN_LOOKS = 3
_SECONDS_TO_RELOAD = 300
_RELOAD = "mutation($name: String!) { reloadRepositoryLocation(repositoryLocationName: $name) { __typename } }"


class Watcher:
    """It hashes files only when their times or sizes have changed, and have then stood still for one look."""

    def __init__(self, settings: BuildSettings) -> None:
        self._settings = settings
        self._places: list[Path] = []
        self._loaded = self._versions()
        self._seen = self._hashed = self._stamps()

    def needs_reload(self) -> bool:
        before, self._seen = self._seen, self._stamps()
        if self._seen != before or self._seen == self._hashed:
            return False
        loaded, self._loaded, self._hashed = self._loaded, self._versions(), self._seen
        return self._loaded != loaded

    def _versions(self) -> list[object]:
        data, overrides = self._settings.data_folder, self._settings.overrides
        benchmarks = known_benchmarks(data)
        inputs = (
            path for own in benchmarks for path in (own.source.path, own.facts, overrides.source, overrides.facts)
        )
        self._places = [data / "definitions", data / "assets", self._settings.release]
        self._places += dict.fromkeys([*definition_files(data).values(), *filter(None, inputs)])
        return [(own, shown_versions(own, self._settings)) for own in benchmarks]

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for path in (path for place in self._places for path in (place, *place.rglob("*"))):
            with suppress(OSError):
                status = path.stat()
                stamps[path] = status.st_ctime_ns, status.st_size
        return stamps


@contextmanager
def reloading(data: Path, out: Path, port: int) -> Iterator[None]:
    """While it lasts, the UI on this port is reloaded whenever what it shows is out of date."""
    settings = BuildSettings.from_environment(data=str(data), out=str(out))
    watcher, stopped = Watcher(settings), threading.Event()

    def watch() -> None:
        due = False
        while not stopped.wait(_SECONDS_BETWEEN_LOOKS):
            # A build may be removing files, or the UI not be up yet. The next look tries again.
            with suppress(OSError, UserError, HTTPException):
                if due := watcher.needs_reload() or due:
                    _reload(port)
                    due = False

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _reload(port: int) -> None:
    connection = HTTPConnection("127.0.0.1", port, timeout=_SECONDS_TO_RELOAD)
    try:
        body = json.dumps({"query": _RELOAD, "variables": {"name": LOCATION}})
        connection.request("POST", "/graphql", body, {"Content-Type": "application/json"})
        connection.getresponse().read()
    finally:
        connection.close()
