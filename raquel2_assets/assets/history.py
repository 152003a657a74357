"""What the data folder remembers of runs. A release holds none of it, so that its bytes can be repeated.

Plain JSON: `explain` must not open a Dagster instance, whose settings can name code to run.
"""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from raquel2_assets.files import write_json
from raquel2_assets.hashing import content_id

RUN = "made by run"
"""Its label in a receipt's metadata."""

_USUAL_PORT = 3000


class _Entry(BaseModel):
    format: Literal[1] = 1


class _Runs(_Entry):
    by_asset: dict[str, Annotated[str, Field(pattern=r"^[\w-]+$")]] = {}


class _Repairs(_Entry):
    by_asset: dict[str, int] = {}


class _Ui(_Entry):
    port: int = _USUAL_PORT


_E = TypeVar("_E", bound=_Entry)


def runs_of(data: Path, build_id: str) -> dict[str, str]:
    """By asset, the id of the run that made it for this build. Empty for a build that was made elsewhere."""
    return _read(_Runs, _build_path(data, build_id)).by_asset


def record_runs(data: Path, build_id: str, runs: dict[str, str]) -> None:
    _write(_Runs(by_asset=runs), _build_path(data, build_id))


def repairs_of(data: Path, benchmark: str) -> dict[str, int]:
    """For each asset that was ever made, how often its files were found lost or damaged."""
    return _read(_Repairs, _repairs_path(data, benchmark)).by_asset


def record_repairs(data: Path, benchmark: str, asset: str, count: int) -> None:
    _write(_Repairs(by_asset=repairs_of(data, benchmark) | {asset: count}), _repairs_path(data, benchmark))


def ui_address(data: Path) -> str:
    """Where `raquel2 ui` last served this folder."""
    return f"http://127.0.0.1:{_read(_Ui, data / 'history' / 'ui.json').port}"


def record_ui(data: Path, port: int) -> None:
    _write(_Ui(port=port), data / "history" / "ui.json")


def _build_path(data: Path, build_id: str) -> Path:
    # A stranger's manifest may give any text as its id.
    return data / "history" / "builds" / f"{content_id(build_id)}.json"


def _repairs_path(data: Path, benchmark: str) -> Path:
    return data / "history" / "repairs" / f"{benchmark}.json"


def _read(kind: type[_E], path: Path) -> _E:
    try:
        return kind.model_validate_json(path.read_bytes()) if path.is_file() else kind()
    except (OSError, ValidationError):
        return kind()


def _write(entry: _Entry, path: Path) -> None:
    if entry != _read(type(entry), path):
        write_json(entry.model_dump(), path)
