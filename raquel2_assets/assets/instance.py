"""The Dagster instance in the data folder, which holds the history of runs."""

import os
import socket
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg
from filelock import FileLock

from raquel2_assets.errors import UserError
from raquel2_assets.files import reporting_no_space, write_text
from raquel2_assets.locations import dagster_home

MACHINE_TAG = "raquel2/machine"
REFUSAL_TAG = "raquel2/refusal"
"""A run tag that says why no worker ran one of its steps."""

_UNFINISHED = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
_SECONDS_TO_START = 180


@contextmanager
def open_instance(data: Path) -> Iterator[dg.DagsterInstance]:
    """Its `root_directory` is what DAGSTER_HOME must be while it is open."""
    home = dagster_home(data.absolute())
    home.mkdir(parents=True, exist_ok=True)
    if not (home / "dagster.yaml").exists():
        write_text(Path(__file__).with_name("dagster.yaml").read_text(encoding="utf-8"), home / "dagster.yaml")
    # The history quotes the corpus, and SQLite makes its files readable by all.
    if home.stat().st_uid == os.geteuid():
        home.chmod(home.stat().st_mode & ~0o077)
    try:
        with reporting_no_space(data), _plainly_named(home) as plain:
            # Two first builds would both try to create its tables.
            with FileLock(home / ".lock"):
                instance = dg.DagsterInstance.from_config(str(plain))
            with instance:
                close_dead_runs(instance)
                yield instance
    except Exception as error:
        if not isinstance(error, UserError | OSError) and (damaged := next(filter(_is_damaged, databases(home)), None)):
            raise UserError(
                f"{damaged} is damaged. Delete {home / 'history'}: only the history of runs is lost."
            ) from None
        raise


@contextmanager
def _plainly_named(home: Path) -> Iterator[Path]:
    """The folder, through a symlink if its path has glob or URL characters.

    Dagster would misread those, miss dagster.yaml, and turn telemetry on.
    """
    if not set(str(home)) & set("[*?%"):
        yield home
        return
    with TemporaryDirectory(prefix="raquel2-") as folder:
        (link := Path(folder, "dagster")).symlink_to(home)
        yield link


def databases(home: Path) -> list[Path]:
    return sorted(home.rglob("*.db"))


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as database:
            return bool(database.execute("PRAGMA quick_check").fetchone() != ("ok",))
    except sqlite3.OperationalError:
        return False
    except sqlite3.DatabaseError:
        return True


def close_dead_runs(instance: dg.DagsterInstance) -> None:
    """A run whose process was killed would keep its place in the GPU pool, and later runs would queue for ever."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        run = record.dagster_run
        if run.tags.get(MACHINE_TAG, socket.gethostname()) != socket.gethostname():
            continue
        starts = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RUN_START)
        if starts and (event := starts[-1].dagster_event) and event.pid:
            is_dead = not _is_running(event.pid, since=starts[-1].timestamp)
        else:
            is_dead = time.time() - record.update_timestamp.timestamp() > _SECONDS_TO_START
        if is_dead:
            instance.report_run_failed(run, "Its process ended before it did.")


def _is_running(pid: int, since: float) -> bool:
    import psutil

    try:
        process = psutil.Process(pid)
        # A later process may have been given the same id. Start times are known to about a second.
        return bool(process.create_time() < since + 2 and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
