"""Where a run's predictions go. Only --overwrite replaces those of another run."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.predictions import read_run_record, run_record_path
from raquel2_assets.files import require_replaceable, write_json, write_text
from raquel2_assets.hashing import file_sha256

_ENDING = ".jsonl"
_NAME_LENGTH = 80


def output_folder(out: Path) -> Path:
    """`out` is a .jsonl file, or a folder in which the file is named after the run."""
    if out.suffix == _ENDING and not out.is_dir():
        return out.parent
    if out.is_file() or (out.suffix.lower() in (".json", ".csv", ".tsv", ".parquet", ".txt", ".gz", _ENDING)):
        raise UserError(f"Predictions cannot be written to {out}. Name a {_ENDING} file, or a folder.")
    return out


def output_file(out: Path, label: str, run_id: str) -> Path:
    name = re.sub(r"[^\w.]+", "-", label).strip("-.")[-_NAME_LENGTH:] or "model"
    return out / f"{name}-{run_id[:8]}{_ENDING}" if output_folder(out) == out else out


@contextmanager
def claiming(path: Path, run_id: str, overwrite: bool) -> Iterator[None]:
    """Locks the output file for this run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0).acquire()
    except Timeout:
        raise UserError(f"Another run is writing {path}. Wait for it, or pass another --out.") from None
    with lock:
        is_ours = overwrite or (path.exists() and getattr(read_run_record(path), "run_id", None) == run_id)
        problem = "holds the predictions of another run: its build, weights, prompt or settings differ"
        require_replaceable(path, is_ours, "pass another --out or --overwrite", problem)
        yield


def save(path: Path, rows: Sequence[dict[str, Any]], record: dict[str, Any], overwrite: bool) -> None:
    """Removes old predictions, then writes the run record, then the new ones: a crash leaves no mismatched pair."""
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
    if path.exists() and not overwrite and _holds_other_answers(path, rows):
        kept = path.replace(path.with_name(f"{path.name}.{file_sha256(path)[:8]}.bak"))
        record["notes"].append(
            f"An earlier run with the same settings gave other replies. They are now in {kept.name}."
        )
    elif overwrite:
        path.unlink(missing_ok=True)
    write_json(record, run_record_path(path))
    write_text("".join(lines), path)


def _holds_other_answers(path: Path, rows: Sequence[dict[str, Any]]) -> bool:
    try:
        old = [json.loads(line) for line in path.read_bytes().splitlines()]
        return any("error" not in was and not was.items() <= now.items() for was, now in zip(old, rows, strict=True))
    except (ValueError, TypeError, AttributeError):
        return True
