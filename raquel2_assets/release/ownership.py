"""Which files of a release folder are a build's own. No other is ever removed or overwritten."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import SIDES, content_sha256, log_of, read_database
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.card import CARD, is_card_edited, read_card, split_card
from raquel2_assets.release.layout import TABLE_PATH, database_path, is_table_of, split_name
from raquel2_assets.release.manifest import MANIFEST, DamagedManifest, Manifest, is_manifest_edited, read_manifest
from raquel2_assets.release.paths import inside, plain_file


def existing_manifest(release: Path, name: str) -> Manifest:
    """The release so far, if the benchmark can be written into it without harm to anything else."""
    if release.exists() and not release.is_dir():
        raise UserError(f"{release} is a file. Give --out a folder.")
    # In this order, since a first build may be putting both there just now.
    has_card, has_manifest = (release / CARD).exists(), (release / MANIFEST).exists()
    if not has_card and not has_manifest:
        return Manifest()
    try:
        manifest = read_manifest(release)
    except DamagedManifest:
        listed = _tables_on_card(release)
        if listed and all(is_table_of(name, path) for path in listed):
            return Manifest()
        if has_manifest:
            raise
        if listed:
            raise UserError(f"{release} has lost its {MANIFEST}. Restore it, or build into another folder.") from None
        raise UserError(f"{release} has a {CARD} and is no release. Give --out an empty or a new folder.") from None
    for other in manifest.benchmarks:
        if other != name and split_name(other).lower() == split_name(name).lower():
            raise UserError(f"{release} already holds '{other}', which '{name}' would clash with. Choose another name.")
    return manifest


def earlier_files(release: Path, name: str, manifest: Manifest) -> dict[str, bool]:
    """The files that are there from the benchmark's last build, and whether each is still as that build wrote it.

    A manifest can list anything, so a path counts only if it is one that a build gives.
    """
    entry, found = manifest.benchmarks.get(name), {}
    listed = entry.paths if entry else []
    if not manifest.benchmarks:
        listed = _tables_on_card(release)
    for path in listed:
        if is_table_of(name, path) and is_plain(release, path) and (named := TABLE_PATH.fullmatch(path)):
            found[path] = file_sha256(release / path).startswith(named["hash"])
    for side in SIDES if listed else ():
        if is_plain(release, path := database_path(name, side)):
            written = entry.databases.get(side) if entry else None
            found[path] = written is not None and holds_rows(release, path, written.content_sha256)
    if is_plain(release, MANIFEST):
        found[MANIFEST] = bool(manifest.benchmarks) and not is_manifest_edited(release)
    if is_plain(release, CARD):
        found[CARD] = bool(manifest.benchmarks) and not is_card_edited(release, manifest)
    return found


def backup_path(release: Path, path: str) -> str:
    """Where a file that someone has edited is kept."""
    return str(PurePosixPath(path).with_suffix(f".{file_sha256(release / path)[:8]}.bak"))


def is_plain(release: Path, path: str) -> bool:
    file = release / path
    return not file.is_symlink() and inside(release, path).is_file()


def holds_rows(release: Path, path: str, sha256: str) -> bool:
    with suppress(UserError):
        if is_plain(release, path):
            return content_sha256(read_database(plain_file(release, path), foreign=True)) == sha256
    return False


def require_closed(database: Path) -> None:
    """DuckDB would apply the old file's log to the new one."""
    if os.path.lexists(log := log_of(database)):
        raise UserError(f"{log} holds someone's changes. Close the program that has the database open, or move it.")


def _tables_on_card(release: Path) -> list[str]:
    try:
        configs = split_card(read_card(release))[0]["configs"]
        paths = [file["path"] for config in configs for file in config["data_files"]]
        return paths if all(map(TABLE_PATH.fullmatch, paths)) else []
    except (UserError, LookupError, TypeError):
        return []
