"""Checks on the files of a release: their hashes, the card, and any that should not be there."""

import os
from pathlib import Path

from raquel2_assets.checks.check import Outcome, correctness, none_of
from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import SIDES, content_sha256, read_database
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.card import CARD, card_entry, header_configs, read_card, render_card, split_card
from raquel2_assets.release.commit import is_half_renamed
from raquel2_assets.release.layout import FACTS_CONFIG, SOURCE_CONFIG, TABLE_PATH, database_path, table_path
from raquel2_assets.release.manifest import MANIFEST, Manifest, is_manifest_edited
from raquel2_assets.release.paths import inside, plain_file
from raquel2_assets.release.reader import ReleasedBenchmark

# `datasets` lets these overrule the card's header, or refuses a folder that has them.
_OVERRULING = (".huggingface.yaml", "dataset_infos.json", "state.json")
_DATA_SUFFIXES = (".parquet", ".duckdb", ".wal")


@correctness
def file_hashes(benchmark: ReleasedBenchmark) -> Outcome:
    """Every table and database has the hash that the manifest gives."""
    entry, faults = benchmark.entry, []
    for file in benchmark.table_files():
        try:
            sha256 = file_sha256(plain_file(benchmark.release, file.path))
            if (file.sha256, file.path) != (sha256, table_path(file.config, file.split, sha256)):
                faults.append(file.path)
        except UserError as error:
            faults.append(str(error))
    for side in SIDES:
        path, listed = database_path(benchmark.name, side), entry.databases.get(side)
        try:
            rows = read_database(benchmark.database(side), foreign=True)
            found = (path, rows.height, content_sha256(rows))
            if not listed or (listed.path, listed.rows, listed.content_sha256) != found:
                faults.append(path)
        except UserError as error:
            faults.append(str(error))
    faults += sorted(set(entry.databases) - set(SIDES))
    return none_of(faults, len(entry.files) + len(SIDES), "files are missing or changed")


def manifest_hash(release: Path, manifest: Manifest) -> Outcome:
    if is_half_renamed(release):
        return Outcome(False, "a build was cut short while it renamed files. Run it again")
    if not manifest.benchmarks:
        return Outcome(False, f"{MANIFEST} lists no benchmark")
    if is_manifest_edited(release):
        return Outcome(False, f"{MANIFEST} has changed since it was written")
    return Outcome(True, f"{MANIFEST} is as it was written")


def card(release: Path, manifest: Manifest) -> Outcome:
    text, expected = read_card(release), render_card(manifest)
    parts, found = split_card(text), card_entry(text)
    if parts[0].get("configs") != header_configs(manifest):
        return Outcome(False, f"the header of {CARD} does not lead to the manifest's tables, and to those alone")
    if manifest.card and manifest.card.sha256 != found.sha256:
        return Outcome(False, f"{CARD} has changed since it was written")
    if parts == split_card(expected):
        return Outcome(True, f"{CARD} says what the manifest does")
    if manifest.card and manifest.card.template == found.template:
        return Outcome(False, f"{CARD} does not say what the manifest does")
    return Outcome(True, f"the header of {CARD} is right. Another version wrote its text, which was not recomputed")


def stray_files(release: Path, manifest: Manifest) -> Outcome:
    """Data that a reader could take for the release's. A user's notes and other folders are no concern of ours."""
    listed = {path for entry in manifest.benchmarks.values() for path in entry.paths}
    ours = {f"data/{config}" for config in (*manifest.benchmarks, SOURCE_CONFIG, FACTS_CONFIG)}
    ours |= {f"databases/{name}" for name in manifest.benchmarks}
    found = [name for name in (*_OVERRULING, f"{release.resolve().name}.py") if (release / name).exists()]
    for folder in sorted(ours | {f"data/{name}" for name in _names_in(release, "data")}):
        for path in (f"{folder}/{name}" for name in _names_in(release, folder)):
            is_data = TABLE_PATH.fullmatch(path) or (folder in ours and path.lower().endswith(_DATA_SUFFIXES))
            # A dangling symlink is a table that a build is adding or removing.
            if is_data and path not in listed and (release / path).exists():
                found.append(path)
    return none_of(found, len(listed) + len(found), "data files are not in the manifest")


def _names_in(release: Path, folder: str) -> list[str]:
    try:
        return sorted(os.listdir(inside(release, folder)))  # noqa: PTH208
    except (UserError, OSError):
        return []
