"""The Dagster instance in the data folder, which holds the history of runs."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from raquel2_assets.files import write_text
from raquel2_assets.locations import dagster_home

_SECONDS_TO_STOP = 20


def prepared_home(data: Path) -> Path:
    home = dagster_home(data.absolute())
    if not (home / "dagster.yaml").exists():
        write_text((Path(__file__).parent / "dagster.yaml").read_text(encoding="utf-8"), home / "dagster.yaml")
    return home


def serve_ui(data: Path, out: Path, port: int) -> int:
    """Run the web server, and the daemon that starts its runs, until interrupted. Returns the exit status."""
    folders = {"DAGSTER_HOME": prepared_home(data), "RAQUEL2_DATA": data.absolute(), "RAQUEL2_OUT": out}
    command = [sys.executable, "-m", "dagster", "dev", "-m", "raquel2_assets.definitions", "--log-level", "warning"]
    environment = os.environ | {name: str(path) for name, path in folders.items()} | {"PYTHONWARNINGS": "ignore"}
    # In a group of its own, so that all its processes can be stopped: in the background it ignores SIGTERM.
    server = subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)], env=environment, start_new_session=True
    )
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        return server.wait()
    except KeyboardInterrupt:
        server.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            server.wait(_SECONDS_TO_STOP)
        return 0
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
