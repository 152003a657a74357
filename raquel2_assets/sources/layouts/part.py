"""What every layout gives: the tables that make up a corpus, wherever they lie."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.sources import hub, limits
from raquel2_assets.sources.tables import SUFFIXES, read_table, unreadable


@dataclass(frozen=True)
class LocalPart:
    name: str
    """Its place in the source, with no local path."""
    path: Path
    header: tuple[str, ...] | None = None

    def __str__(self) -> str:
        return str(self.path)

    def read(self, notes: list[str]) -> pl.DataFrame:
        return read_table(self.path, self.header, notes)

    def identity(self) -> str:
        try:
            if self.path.exists() and not self.path.is_file():
                raise UserError(f"{self.path} is not a regular file. Save the table to a file first.")
            limits.check_bytes(self.path.stat().st_size, self.path)
            return file_sha256(self.path)
        except OSError as error:
            raise unreadable(self.path, error) from None


@dataclass(frozen=True)
class HubPart:
    repository: str
    revision: str | None
    config: str | None
    split: str | None

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.repository, self.config, self.split)))

    def __str__(self) -> str:
        return self.name

    @cached_property
    def commit(self) -> str:
        return hub.commit_of(self.repository, self.revision)

    def read(self, notes: list[str]) -> pl.DataFrame:
        return hub.read_dataset(self.repository, self.commit, self.config, self.split, notes)

    def identity(self) -> str:
        return self.commit


Part = LocalPart | HubPart
Parts = dict[str, list[Part]]
"""By the role that they play in a layout."""


@dataclass(frozen=True)
class Reading:
    qa: pl.DataFrame
    """The columns of SOURCE_QA that the source itself gives: all but the index and the flags."""
    notes: list[str]


def identities(parts: Parts) -> dict[str, str]:
    return {part.name: part.identity() for found in parts.values() for part in found}


def fingerprint(parts: Parts) -> str:
    return content_id(*sorted(identities(parts).items()))


def existing_folder(path: Path, expected: str) -> Path:
    if not path.is_dir():
        problem = "is not a folder" if path.exists() else "does not exist"
        raise UserError(f"{path} {problem}. Point --source at a folder that holds {expected}.")
    return path


def entries(folder: Path) -> list[Path]:
    """What a folder holds, less hidden files and Office's lock files; nothing if there is no such folder."""
    try:
        found = sorted(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        raise unreadable(folder, error) from None
    return [entry for entry in found if not entry.name.startswith((".", "~$"))]


def tables_in(folder: Path) -> list[Path]:
    return [file for file in entries(folder) if _unzipped(file).suffix in SUFFIXES]


def stem_of(file: Path) -> str:
    return _unzipped(file).stem


def _unzipped(file: Path) -> Path:
    return Path(file.name.lower().removesuffix(".gz"))


def named_tables(folder: Path, stem: str) -> list[Path]:
    """STEM.*, the hub's shards STEM-00000-of-00002.parquet in order, or what `save_to_disk` wrote to STEM/."""
    if (folder / stem / "state.json").is_file():
        return named_tables(folder / stem, "data")
    found = [file for file in tables_in(folder) if stem_of(file) == stem]
    if len(found) > 1:
        raise UserError(f"{folder} has both {found[0].name} and {found[1].name}. Keep only one of them there.")
    shards = [file for file in tables_in(folder) if file.match(f"{stem}-[0-9]*-of-[0-9]*")]
    total = shards[0].stem.split("-of-")[-1].partition("-")[0] if shards and not found else ""
    if total.isdigit() and int(total) != len(shards):
        raise UserError(f"{folder} has {len(shards)} of the {int(total)} files {stem}-*. Copy the folder again.")
    return found or shards


def local_parts(root: Path, files: list[Path], header: tuple[str, ...] | None = None) -> list[Part]:
    # A file's name need not be valid UTF-8, but a table's text must.
    names = [os.fsencode(file.relative_to(root).as_posix()).decode(errors="backslashreplace") for file in files]
    return [LocalPart(name, file, header) for name, file in zip(names, files, strict=True)]
