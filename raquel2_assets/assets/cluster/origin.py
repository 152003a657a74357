"""What a worker must share with the process that started a run, if a step is to give the same bytes there."""

import os
import socket
import uuid
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Self

import dagster as dg
from filelock import FileLock
from pydantic import BaseModel

from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.versions import LIBRARIES
from raquel2_assets.errors import UserError
from raquel2_assets.files import write_text
from raquel2_assets.hashing import content_id, file_sha256

_PACKAGE = Path(__file__).parents[2]
_MARK = ".shared-storage"
# By name, so that no key or password travels.
_SETTINGS = tuple(f"RAQUEL2_{name.upper()}" for name in BuildSettings.model_fields)


class Origin(BaseModel):
    versions: dict[str, str]
    settings: dict[str, str]
    working_folder: Path
    data: Path
    mark: str
    """What a file in the data folder holds. A folder of the same name on another disk lacks it."""
    history_machine: str | None
    """The only machine that can write to the history of runs, if that is in SQLite."""

    @classmethod
    def here(cls, data: Path, instance: dg.DagsterInstance) -> Self:
        data.mkdir(parents=True, exist_ok=True)
        with FileLock(data / f"{_MARK}.lock"):
            if not _mark(data):
                write_text(uuid.uuid4().hex, data / _MARK)
        stores = (instance.run_storage, instance.event_log_storage)
        return cls(
            versions=installed_versions(),
            settings={name: os.environ[name] for name in _SETTINGS if name in os.environ} | {"RAQUEL2_DATA": str(data)},
            working_folder=Path.cwd(),
            data=data,
            mark=_mark(data),
            history_machine=_machine() if any("Sqlite" in type(store).__name__ for store in stores) else None,
        )

    def require_match(self, worker: str, versions: dict[str, str]) -> None:
        if name := next((name for name in versions if versions[name] != self.versions.get(name)), None):
            raise UserError(
                f"The worker {worker} has {name} {versions[name]}, and this run has {self.versions.get(name)}. "
                "Install the same on both machines, and start the worker again."
            )
        if _mark(self.data) != self.mark:
            raise UserError(
                f"The worker {worker} does not see {self.data}. "
                "Put the data folder on storage that every machine mounts at the same path."
            )
        # Dagster's SQLite files are in WAL mode, whose locks are in shared memory.
        if self.history_machine not in (None, _machine()):
            raise UserError(
                f"The worker {worker} is on another machine, where writing would damage a history of runs in SQLite. "
                "Keep the history in PostgreSQL: add `storage: postgres` to the data folder's dagster/dagster.yaml."
            )

    def adopt(self) -> None:
        """Make this process load the definitions that the run's own process did."""
        for name in _SETTINGS:
            os.environ.pop(name, None)
        os.environ.update(self.settings)
        # It matters only to relative paths, so it need not be shared.
        with suppress(OSError):
            os.chdir(self.working_folder)


def installed_versions() -> dict[str, str]:
    # An editor's swap files and Python's caches are no code.
    files = sorted(path for path in _PACKAGE.rglob("[!.]*.*") if path.is_file() and "__pycache__" not in path.parts)
    code = content_id(*((path.relative_to(_PACKAGE).as_posix(), file_sha256(path)) for path in files))
    return {"raquel2's code": code} | {library: version(library) for library in ("dagster", *LIBRARIES)}


def _mark(data: Path) -> str:
    try:
        return (data / _MARK).read_text(encoding="utf-8")
    except OSError:
        return ""


def _machine() -> str:
    """Containers on one machine differ in their host name, and share a kernel."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    return boot.read_text(encoding="utf-8") if boot.exists() else socket.gethostname()
