"""Taking one benchmark out of a release folder."""

from pathlib import Path

from raquel2_assets.files import as_private_as
from raquel2_assets.release.card import CARD, write_card_and_manifest
from raquel2_assets.release.commit import commit, duplicate, remove_empty_parents, staging
from raquel2_assets.release.layout import table_keys
from raquel2_assets.release.manifest import MANIFEST, read_manifest
from raquel2_assets.release.ownership import backup_path, earlier_files


def remove_from_release(release: Path, name: str) -> None:
    """Atomic. Its tables and databases go with their backups. An edited card or manifest is kept as a backup."""
    with as_private_as(release / MANIFEST), staging(release) as staged:
        manifest = read_manifest(release)
        earlier = earlier_files(release, name, manifest)
        for path in (path for path in (MANIFEST, CARD) if earlier.get(path) is False):
            duplicate(release / path, staged / backup_path(release, path))
        patterns = [f"databases/{name}/*.bak", *(f"data/{config}/{split}-*.bak" for config, split in table_keys(name))]
        removed = {*earlier, *(path.relative_to(release).as_posix() for p in patterns for path in release.glob(p))}
        manifest.benchmarks.pop(name, None)
        if manifest.benchmarks:
            write_card_and_manifest(manifest, staged)
            removed -= {MANIFEST, CARD}
        commit(release, sorted(removed))
    remove_empty_parents(release, removed)
