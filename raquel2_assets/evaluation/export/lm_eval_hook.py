"""Marks lm-eval's replies with raquel2's own marker. `raquel2 export` copies this file beside the tasks.

The marker runs in a process of its own, so lm-eval may be in an environment that raquel2 cannot share.
"""

import atexit
import json
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
_WORKER = "raquel2_assets.evaluation.export.marking_worker"


def _python() -> str:
    """The one that made the export; failing that, this one."""
    exporter: str = json.loads((_HERE / "marking.json").read_bytes())["python"]
    if Path(exporter).is_file():
        return exporter
    if find_spec("raquel2_assets"):
        return sys.executable
    raise RuntimeError(f"These tasks mark with raquel2, and {exporter} is gone. Run `raquel2 export` on this machine.")


# Looked for now, so that a run fails before the model is asked and not after.
_PYTHON = _python()


@cache
def _worker() -> "subprocess.Popen[str]":
    command = [_PYTHON, "-m", _WORKER, str(_HERE / "facts.parquet")]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(worker.communicate)
    return worker


def process_results(doc: dict[str, Any], results: list[str]) -> dict[str, float]:
    worker = _worker()
    assert worker.stdin and worker.stdout
    print(json.dumps([dict(doc), results[0]]), file=worker.stdin, flush=True)
    if not (line := worker.stdout.readline()):
        raise RuntimeError(f"raquel2's marker stopped, with the message above. Check its install in {_PYTHON}.")
    metrics: dict[str, float] = json.loads(line)
    return metrics
