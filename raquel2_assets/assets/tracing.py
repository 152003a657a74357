"""`explain`, with what only the data folder knows: the runs that made a build, and what was rejected.

A release holds none of that, so that it stays reproducible. It is kept as plain JSON, because `explain` must not
open a Dagster instance, whose settings can name code to run.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import polars as pl
from pydantic import BaseModel, Field, ValidationError

from raquel2_assets.assets.storage import Storage
from raquel2_assets.files import write_json
from raquel2_assets.hashing import content_id
from raquel2_assets.release.explain import OfRow, Row, explain
from raquel2_assets.release.explain_text import Line, in_words


def trace(
    release: Path, identifier: str, benchmark: str | None, data_folders: Sequence[Path], every_record: bool = False
) -> list[Line]:
    """The explanation of an id, and the runs of its build, from the first data folder that has them."""
    found = explain(release, identifier, benchmark)
    build_id = found.benchmark.entry.build_id
    data, runs = next(((data, runs) for data in data_folders if (runs := runs_of(data, build_id))), (None, {}))
    rejected = None
    if data and isinstance(found, OfRow):
        rejected = _rejected(Storage(data, found.benchmark.name), runs, found.row["qa_index"])
    return [*in_words(found, rejected, every_record), Line(), *_origin(build_id, data, runs)]


def _rejected(storage: Storage, runs: dict[str, str], qa_index: int) -> list[Row] | None:
    """What extraction rejected in a QA row. None if the facts were rebuilt after this release."""
    with suppress(OSError, pl.exceptions.PolarsError):
        entry = storage.entry("facts") if storage.benchmark == Path(storage.benchmark).name else None
        if entry and entry.run_id == runs.get("facts"):
            return storage.table("facts.rejected").filter(qa_index=qa_index).to_dicts()
    return None


def _origin(build_id: str, data: Path | None, runs: dict[str, str]) -> Iterator[Line]:
    if not data:
        yield Line(f"No run of build {build_id} is known here. If you made it, name its data folder with --data.")
        return
    made = defaultdict(list)
    for asset, run_id in runs.items():
        made[run_id].append(asset)
    yield Line(f"Runs that made build {build_id}. Start `raquel2 ui` to open the links.", is_heading=True)
    for run_id, assets in made.items():
        yield Line(f"  {ui_address(data)}/runs/{run_id}  {', '.join(assets) if len(made) > 1 else 'every asset'}")


class _Entry(BaseModel):
    format: Literal[1] = 1


class _Runs(_Entry):
    by_asset: dict[str, Annotated[str, Field(pattern=r"^[\w-]+$")]] = {}


class _Ui(_Entry):
    port: int = 3000


_E = TypeVar("_E", bound=_Entry)


def runs_of(data: Path, build_id: str) -> dict[str, str]:
    """By asset, the id of the run that made it for this build. Empty for a build that was made elsewhere."""
    return _read(_Runs, runs_path(data, build_id)).by_asset


def record_runs(data: Path, build_id: str, runs: dict[str, str]) -> None:
    _write(_Runs(by_asset=runs), runs_path(data, build_id))


def ui_address(data: Path) -> str:
    """Where `raquel2 ui` last served this folder."""
    return f"http://127.0.0.1:{_read(_Ui, data / 'history' / 'ui.json').port}"


def record_ui(data: Path, port: int) -> None:
    _write(_Ui(port=port), data / "history" / "ui.json")


def runs_path(data: Path, build_id: str) -> Path:
    # Hashed, because the id comes from a manifest that may be untrusted, and is used as a file name.
    return data / "history" / "builds" / f"{content_id(build_id)}.json"


def _read(kind: type[_E], path: Path) -> _E:
    try:
        return kind.model_validate_json(path.read_bytes()) if path.is_file() else kind()
    except (OSError, ValidationError):
        return kind()


def _write(entry: _Entry, path: Path) -> None:
    if entry != _read(type(entry), path):
        write_json(entry.model_dump(), path)
