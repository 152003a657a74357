"""A benchmark's files in the data folder, and the cache entries that say what each asset was made from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.checks.check import CheckResult
from raquel2_assets.files import write_json
from raquel2_assets.hashing import file_sha256
from raquel2_assets.locations import asset_folder

RUN = "made by run"
"""The metadata label of the run that computed an asset, which later runs keep when they reuse it."""


class CacheEntry(BaseModel):
    """An asset's last materialization. It has no format version, since an unreadable one only costs a rebuild."""

    version: str = ""
    """The asset's `asset_version` at the time."""
    upstream: dict[str, str] = {}
    """The `content` of each asset that it read."""
    weights: str = ""
    """Identifies the language model's weights, which can change under the same name."""
    reusable: bool = True
    content: str
    """A hash of what was made. It is the asset's data version in Dagster."""
    files: dict[str, str]
    """The SHA-256 of each file, by path. A relative one is in the benchmark's folder."""
    checks: list[CheckResult]
    metadata: dict[str, Any]
    notes: list[str]

    @property
    def run_id(self) -> str:
        return str(self.metadata.get(RUN))

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks if check.blocking)


@dataclass(frozen=True)
class Storage:
    data: Path
    benchmark: str

    @property
    def folder(self) -> Path:
        return asset_folder(self.data, self.benchmark)

    def table_path(self, name: str) -> Path:
        return self.folder / f"{name}.parquet"

    def database_path(self, side: str) -> Path:
        return self.folder / f"{side}.duckdb"

    def details_path(self, asset: str) -> Path:
        return self.folder / f"{asset}.json"

    def table(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.table_path(name), glob=False, hive_partitioning=False)

    def details(self, asset: str) -> Any:
        return json.loads(self.details_path(asset).read_bytes())

    def vocabulary(self) -> Vocabulary:
        """The declared relations, and those that extraction found."""
        return Vocabulary.model_validate(self.details("facts"))

    def entry(self, asset: str) -> CacheEntry | None:
        try:
            return CacheEntry.model_validate_json(self._entry_path(asset).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def entries(self, assets: Iterable[str]) -> dict[str, CacheEntry]:
        return {asset: entry for asset in assets if (entry := self.entry(asset))}

    def write_entry(self, asset: str, entry: CacheEntry) -> None:
        write_json(entry.model_dump(mode="json"), self._entry_path(asset))

    def hashes(self, paths: Iterable[Path]) -> dict[str, str]:
        return {path.name if path.parent == self.folder else str(path): file_sha256(path) for path in paths}

    def is_intact(self, entry: CacheEntry) -> bool:
        try:
            return self.hashes(self.folder / name for name in entry.files) == entry.files
        except OSError:
            return False

    def lock(self) -> BaseFileLock:
        """Held while an asset is written. The process that has it may take it again."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock", is_singleton=True)

    def remove_partial_files(self) -> None:
        """Deletes the half-written files of a killed run. Call it with the lock held."""
        for path in (*self.folder.glob(".*.partial*"), *self.folder.glob("receipts/.*.partial*")):
            path.unlink(missing_ok=True)

    def _entry_path(self, asset: str) -> Path:
        return self.folder / "receipts" / f"{asset}.json"
