"""Putting one benchmark into a release folder, beside whatever else is there."""

import filecmp
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import Side, content_sha256, read_database, storage_version
from raquel2_assets.files import closed_bits, reporting_no_space, restrict, write_parquet
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.card import CARD, write_card_and_manifest
from raquel2_assets.release.commit import commit, duplicate, staging
from raquel2_assets.release.layout import Published, database_path, table_path
from raquel2_assets.release.manifest import (
    MANIFEST,
    BenchmarkEntry,
    DatabaseFile,
    Provenance,
    TableFile,
)
from raquel2_assets.release.ownership import (
    backup_path,
    earlier_files,
    existing_manifest,
    holds_rows,
    is_plain,
    require_closed,
)


class Written(NamedTuple):
    entry: BenchmarkEntry
    backups: dict[str, str]
    """Where each file that someone had changed is kept."""


def write_benchmark(
    release: Path, name: str, provenance: Provenance, tables: Iterable[Published], databases: dict[Side, Path]
) -> Written:
    """All of it or none. A file that is already right is left alone."""
    with reporting_no_space(release), staging(release) as staged:
        manifest = existing_manifest(release, name)
        earlier = earlier_files(release, name, manifest)
        entry = BenchmarkEntry(
            **dict(provenance),
            files=[_stage_table(table, staged) for table in tables],
            databases={
                side: _stage_database(file, database_path(name, side), staged) for side, file in databases.items()
            },
        )
        manifest.benchmarks = dict(sorted((manifest.benchmarks | {name: entry}).items()))
        write_card_and_manifest(manifest, staged)
        return Written(entry, _replace(release, staged, entry, earlier))


def _replace(release: Path, staged: Path, entry: BenchmarkEntry, earlier: dict[str, bool]) -> dict[str, str]:
    wanted = [*entry.paths, MANIFEST, CARD]
    same = {path for path in wanted if _has_same_bytes(release, staged, path)}
    for database in entry.databases.values():
        require_closed(release / database.path)
        if database.path not in same and holds_rows(release, database.path, database.content_sha256):
            earlier[database.path] = True
            if storage_version(release / database.path) == storage_version(staged / database.path):
                same.add(database.path)
    backups = {path: backup_path(release, path) for path, is_ours in earlier.items() if not (is_ours or path in same)}
    for path, backup in backups.items():
        duplicate(release / path, staged / backup)
    same |= {backup for backup in backups.values() if _has_same_bytes(release, staged, backup)}

    for path in (*wanted, *backups.values()):
        if path in same:
            (staged / path).unlink()
        elif path not in earlier and os.path.lexists(release / path):
            raise UserError(f"{release / path} is in the way, and no build wrote it. Move it, or give another --out.")
    # A table's name changes with its content, so the new files are as private as any of those that they replace.
    closed = closed_bits(release / path for path in earlier if path not in (MANIFEST, CARD))
    for path in set(entry.paths) - same:
        restrict(staged / path, closed)
    commit(release, removed=[path for path in earlier if path not in wanted])
    return backups


def _has_same_bytes(release: Path, staged: Path, path: str) -> bool:
    filecmp.clear_cache()
    return is_plain(release, path) and filecmp.cmp(release / path, staged / path, shallow=False)


def _stage_table(published: Published, staged: Path) -> TableFile:
    written = staged / "table.parquet"
    write_parquet(published.table, written)
    sha256 = file_sha256(written)
    path = table_path(published.config, published.split, sha256)
    (staged / path).parent.mkdir(parents=True, exist_ok=True)
    written.replace(staged / path)
    return TableFile(
        config=published.config, split=published.split, path=path, rows=published.table.height, sha256=sha256
    )


def _stage_database(source: Path, path: str, staged: Path) -> DatabaseFile:
    (staged / path).parent.mkdir(parents=True, exist_ok=True)
    rows = read_database(shutil.copyfile(source, staged / path))
    return DatabaseFile(path=path, rows=rows.height, content_sha256=content_sha256(rows))
