"""Running `raquel2` in this process."""

import io
import sys
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

import dagster as dg

from raquel2_assets.assets import launch
from raquel2_assets.cli.main import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


PROGRAM = [sys.executable, "-c", "from raquel2_assets.cli.main import main; main()"]


def raquel2(*arguments, history=False):
    """Without `history` the run is recorded in memory, which halves the time of a small build."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with mock.patch.object(sys, "argv", ["raquel2", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            with nullcontext() if history else mock.patch.object(launch, "open_instance", _in_memory):
                main()
        except SystemExit as stop:
            status = int(stop.code or 0)
    return Run(status, out.getvalue(), err.getvalue())


def _in_memory(data):
    return dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})


def build(data, *arguments, history=False):
    run = raquel2("build", *arguments, "--data", data, history=history)
    assert run.status == 0, run.err
    return run


def published_bytes(release):
    """Every file but the databases, whose bytes DuckDB does not promise."""
    files = (path for path in release.rglob("*") if path.is_file() and path.suffix != ".duckdb")
    return {path.relative_to(release).as_posix(): path.read_bytes() for path in files}
