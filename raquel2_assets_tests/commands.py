"""Running `raquel2` in this process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from raquel2_assets.cli.main import main


class Run(NamedTuple):
    status: int
    out: str
    err: str


def raquel2(*arguments):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with mock.patch.object(sys, "argv", ["raquel2", *map(str, arguments)]), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            status = int(stop.code or 0)
    return Run(status, out.getvalue(), err.getvalue())


def build(data, *arguments):
    run = raquel2("build", *arguments, "--data", data)
    assert run.status == 0, run.err
    return run


def published_bytes(release):
    """Every file but the databases, whose bytes DuckDB does not promise."""
    files = (path for path in release.rglob("*") if path.is_file() and path.suffix != ".duckdb")
    return {path.relative_to(release).as_posix(): path.read_bytes() for path in files}
