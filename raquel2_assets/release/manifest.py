"""manifest.json: what a release holds, how each benchmark was made, and the hash of every file."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError
from raquel2_assets.release.layout import FORMAT_VERSION

MANIFEST = "manifest.json"
GENERATOR = "raquel2"


class TableFile(BaseModel):
    config: str
    split: str
    path: str
    rows: int
    sha256: str


class DatabaseFile(BaseModel):
    path: str
    rows: int
    content_sha256: str
    """Of its rows as JSON Lines, since DuckDB does not promise the same bytes for the same rows."""


class CheckResult(BaseModel):
    name: str
    description: str
    blocking: bool
    passed: bool
    figures: str


class Figures(BaseModel):
    qa: dict[str, int]
    """By split."""
    facts: dict[str, int]
    """By split."""
    forget_facts_tested: int
    usable_forget_rows: int
    forget_rows_tested: int
    conflicts: int
    doubtful: int
    families: dict[str, dict[str, int]]
    """Balanced records, by family and class."""
    slices: dict[str, int]
    skipped_families: dict[str, str]


class Provenance(BaseModel):
    build_id: str
    definition: dict[str, Any]
    """With no local path."""
    source_hashes: dict[str, str]
    extractor: str
    model: str | None
    versions: dict[str, str]
    checks: list[CheckResult]
    figures: Figures


class Benchmark(Provenance):
    files: list[TableFile]
    databases: dict[str, DatabaseFile]

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files] + [database.path for database in self.databases.values()]


class Manifest(BaseModel):
    generator: Literal["raquel2"] = "raquel2"
    format: int = FORMAT_VERSION
    benchmarks: dict[str, Benchmark] = {}


def read_manifest(release: Path) -> Manifest:
    path = release / MANIFEST
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Name a folder that `raquel2 build` wrote.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON: {error}. Restore it, or build into another folder.") from None
    if not isinstance(content, dict) or content.get("generator") != GENERATOR:
        raise UserError(f"{path} was not written by raquel2. Name another folder.")
    if content.get("format") != FORMAT_VERSION:
        raise UserError(
            f"{path} has format {content.get('format')}, and this version reads {FORMAT_VERSION}. Upgrade it."
        )
    try:
        return Manifest.model_validate(content)
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}. Restore it, or build into another folder.") from None
