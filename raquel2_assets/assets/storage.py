"""Where a benchmark's assets lie, and the receipts that say what each was made from."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from raquel2_assets.checks.check import CheckResult
from raquel2_assets.files import write_json
from raquel2_assets.hashing import file_sha256


class Receipt(BaseModel):
    """A cache entry. One that cannot be read only costs a rebuild of its asset, so it needs no format version."""

    inputs: str
    """A hash of the code, the settings, and the content of all that was read."""
    content: str
    """A hash of what was made."""
    files: dict[str, str]
    """The SHA-256 of each file, by path; a relative one is in the benchmark's folder."""
    checks: list[CheckResult]
    metadata: dict[str, Any]
    notes: list[str]


@dataclass(frozen=True)
class Storage:
    data: Path
    benchmark: str

    @property
    def folder(self) -> Path:
        return self.data / "assets" / self.benchmark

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

    def receipt(self, asset: str) -> Receipt | None:
        try:
            return Receipt.model_validate_json(self._receipt_path(asset).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def write_receipt(self, asset: str, receipt: Receipt) -> None:
        write_json(receipt.model_dump(mode="json"), self._receipt_path(asset))

    def is_intact(self, receipt: Receipt) -> bool:
        paths = {self.folder / name: sha256 for name, sha256 in receipt.files.items()}
        return all(path.is_file() and file_sha256(path) == sha256 for path, sha256 in paths.items())

    def lock(self) -> BaseFileLock:
        """Held while assets are written. The process that has it may take it again."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock", is_singleton=True)

    def remove_partial_files(self) -> None:
        """What a killed run left. Call it with the lock held."""
        for path in self.folder.rglob(".*.partial*"):
            path.unlink(missing_ok=True)

    def _receipt_path(self, asset: str) -> Path:
        return self.folder / "receipts" / f"{asset}.json"
