"""Taking one benchmark out of a release folder."""

from contextlib import suppress
from pathlib import Path

from raquel2_assets.files import as_private_as, write_text
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.card import CARD, card_entry, render_card
from raquel2_assets.release.commit import commit, duplicate, staging
from raquel2_assets.release.layout import table_keys
from raquel2_assets.release.manifest import MANIFEST, read_manifest, write_manifest
from raquel2_assets.release.ownership import earlier_files


def remove_from_release(release: Path, name: str) -> None:
    """Atomic. Its tables and databases go with their backups. An edited card or manifest is kept as a backup."""
    with as_private_as(release / MANIFEST), staging(release) as staged:
        manifest = read_manifest(release)
        earlier = earlier_files(release, name, manifest)
        for path in (path for path in (MANIFEST, CARD) if earlier.get(path) is False):
            duplicate(release / path, (staged / path).with_suffix(f".{file_sha256(release / path)[:8]}.bak"))
        patterns = [f"databases/{name}/*.bak", *(f"data/{config}/{split}-*.bak" for config, split in table_keys(name))]
        removed = {*earlier, *(path.relative_to(release).as_posix() for p in patterns for path in release.glob(p))}
        manifest.benchmarks.pop(name, None)
        if manifest.benchmarks:
            card = render_card(manifest)
            manifest.card = card_entry(card)
            write_manifest(manifest, staged)
            write_text(card, staged / CARD)
            removed -= {MANIFEST, CARD}
        commit(release, sorted(removed))
    for folder in sorted({parent for path in removed for parent in Path(path).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (release / folder).rmdir()
