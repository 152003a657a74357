"""An explanation from the release, with what only the data folder knows: the runs, and what was rejected."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from raquel2_assets.assets.history import RUN, runs_of, ui_address
from raquel2_assets.assets.storage import Storage
from raquel2_assets.release.explain import OfRow, Row, explain
from raquel2_assets.release.explain_text import Line, in_words


def trace(
    release: Path, identifier: str, benchmark: str | None, data_folders: Sequence[Path], every_record: bool = False
) -> list[Line]:
    """Of the data folders, the first that has made this build is used."""
    found = explain(release, identifier, benchmark)
    build_id = found.benchmark.entry.build_id
    data, runs = next(((data, runs) for data in data_folders if (runs := runs_of(data, build_id))), (None, {}))
    rejected = None
    if data and isinstance(found, OfRow):
        rejected = _rejected(Storage(data, found.benchmark.name), runs, found.row["qa_index"])
    return [*in_words(found, rejected, every_record), Line(), *_origin(build_id, data, runs)]


def _rejected(storage: Storage, runs: dict[str, str], qa_index: int) -> list[Row] | None:
    """None where the facts have been made again since."""
    with suppress(OSError, pl.exceptions.PolarsError):
        receipt = storage.receipt("facts") if storage.benchmark == Path(storage.benchmark).name else None
        if receipt and receipt.metadata.get(RUN) == runs.get("facts"):
            return storage.table("facts.rejected").filter(qa_index=qa_index).to_dicts()
    return None


def _origin(build_id: str, data: Path | None, runs: dict[str, str]) -> Iterator[Line]:
    if not data:
        yield Line(f"No run of build {build_id} is known here. If you made it, name its data folder with --data.")
        return
    made = defaultdict(list)
    for asset, run_id in runs.items():
        made[run_id].append(asset)
    yield Line(f"Build {build_id} was made by (`raquel2 ui` serves these pages)", is_heading=True)
    for run_id, assets in made.items():
        yield Line(f"  {ui_address(data)}/runs/{run_id}  {', '.join(assets) if len(made) > 1 else 'every asset'}")
