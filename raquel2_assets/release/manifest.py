"""manifest.json: what a release holds, how each benchmark was made, and the hash of every file."""

import hashlib
import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.checks.check import CheckResult
from raquel2_assets.errors import UserError
from raquel2_assets.files import write_json
from raquel2_assets.release.layout import FORMAT_VERSION
from raquel2_assets.release.paths import MOST_TEXT_BYTES, inside, plain_file

MANIFEST = "manifest.json"
GENERATOR = "raquel2"

_OWN_HASH = "content_sha256"
_RESTORE = "Restore it, or build into another folder."

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=255)]
"""It becomes part of paths, here and in exports."""
RelativePath = Annotated[str, Field(pattern=r"^[^\x00]+$", max_length=1024)]


class TableFile(BaseModel):
    config: Name
    split: Name
    path: RelativePath
    rows: int
    sha256: str


class DatabaseFile(BaseModel):
    path: RelativePath
    rows: int
    content_sha256: str
    """Of its rows as JSON Lines, since DuckDB does not promise the same bytes for the same rows."""


class ReviewFigures(BaseModel):
    extracted: int
    """Forget facts, before corrections."""
    sample: int
    right: int
    wrong: int
    """Both are of the random sample, whose other facts are unmarked."""
    unreviewed: int
    interval: tuple[float, float] | None
    """95%, of the precision. None unless over half of the sample is marked."""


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
    proposers: dict[str, dict[str, int]] = Field(default={}, exclude_if=lambda proposers: not proposers)
    """Facts, by proposer and split. Releases of 0.1.0 lack this and what follows."""
    corrected: list[str] = Field(default=[], exclude_if=lambda corrected: not corrected)
    """The ids of the forget facts that corrections took out."""
    review: ReviewFigures | None = Field(default=None, exclude_if=lambda review: review is None)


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


class BenchmarkEntry(Provenance):
    files: list[TableFile]
    databases: dict[str, DatabaseFile]

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files] + [database.path for database in self.databases.values()]


class CardFile(BaseModel):
    sha256: str
    template: str
    """A hash of what rendered it, so that a later version knows whether it can render the same text."""


class Manifest(BaseModel):
    generator: Literal["raquel2"] = "raquel2"
    format: int = FORMAT_VERSION
    benchmarks: dict[Name, BenchmarkEntry] = {}
    card: CardFile | None = None


class DamagedManifest(UserError):
    """It is missing or broken, as opposed to another program's or a later version's."""


def read_manifest(release: Path) -> Manifest:
    try:
        return Manifest.model_validate(_content(release))
    except ValidationError as error:
        raise DamagedManifest(f"{release / MANIFEST}: {first_problem(error)}. {_RESTORE}") from None


def write_manifest(manifest: Manifest, folder: Path) -> None:
    content = manifest.model_dump(mode="json")
    write_json(content | {_OWN_HASH: _digest(content)}, folder / MANIFEST)


def is_manifest_edited(release: Path) -> bool:
    content = _content(release)
    return bool(content.pop(_OWN_HASH, None) != _digest(content))


def _digest(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _content(release: Path) -> dict[str, Any]:
    path = release / MANIFEST
    if not os.path.exists(inside(release, MANIFEST)):  # noqa: PTH110 (Path.exists raises on some bad paths)
        raise DamagedManifest(f"Cannot read {path}: there is no such file. Name a folder that `raquel2 build` wrote.")
    try:
        content = json.loads(plain_file(release, MANIFEST, MOST_TEXT_BYTES).read_bytes())
        # Half a surrogate pair is valid JSON, and could be neither shown nor written.
        json.dumps(content, ensure_ascii=False).encode()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    except (ValueError, RecursionError) as error:
        raise DamagedManifest(f"{path} is not valid JSON: {error}. {_RESTORE}") from None
    if not isinstance(content, dict) or content.get("generator") != GENERATOR:
        raise UserError(f"{path} was not written by raquel2. Name another folder.")
    if content.get("format") != FORMAT_VERSION:
        raise UserError(
            f"{path} has format {content.get('format')}, and this version reads {FORMAT_VERSION}. Upgrade it."
        )
    return content
