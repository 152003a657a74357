"""Publishing a release as a dataset on the Hugging Face hub."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.release.card import CARD, write_card_and_manifest
from raquel2_assets.release.commit import locked
from raquel2_assets.release.manifest import MANIFEST, BenchmarkEntry, read_manifest
from raquel2_assets.release.paths import plain_file
from raquel2_assets.release.publish_hub import HubRepository, Upload, check_repository_name
from raquel2_assets.release.verify import verify_release

# What git allows of a name, less what `revision=` would read as a branch or a commit.
_TAG = re.compile(r"(?!(?:main|HEAD|[0-9a-f]{7,64})$)(?!.*\.lock$)\w[\w-]*(?:\.[\w-]+)*", re.ASCII)
_LONGEST_TAG = 100


@dataclass(frozen=True)
class Publication:
    repository: str
    tag: str
    public: bool
    benchmarks: dict[str, BenchmarkEntry]
    sizes: dict[str, int]
    """In bytes, by the path of each file."""
    upload: Upload | None = None
    """None until it is sent, and in a dry run."""


def publish_release(
    release: Path,
    repository: str,
    *,
    benchmarks: Sequence[str] = (),
    public: bool = False,
    tag: str | None = None,
    dry_run: bool = False,
    announce: Callable[[Publication], None] = lambda planned: None,
) -> Publication:
    """Verify benchmarks, commit their files to a dataset repository, and tag them. A dry run makes no request at all.

    `announce` is called before the first request. The default tag is a hash of the manifest and the card.
    """
    check_repository_name(repository)
    if tag is not None and not (len(tag) <= _LONGEST_TAG and _TAG.fullmatch(tag)):
        raise UserError(f"'{tag}' cannot be a tag. Use a name such as v1.0, that looks like no branch or commit.")
    hub = None if dry_run else HubRepository(repository, public)
    left_out = _left_out(release, benchmarks)
    with ExitStack() as held:
        # What is sent must be what was verified, so a build into the folder waits.
        if hub and os.access(release, os.W_OK):
            held.enter_context(locked(release))
        _require_verified(release)
        manifest = read_manifest(release)
        files = {path: plain_file(release, path) for path in (CARD, MANIFEST)}
        if left_out:
            # The card and the manifest describe every benchmark, and quote its corrections.
            manifest.benchmarks = {name: manifest.benchmarks[name] for name in sorted(set(benchmarks))}
            folder = Path(held.enter_context(TemporaryDirectory(prefix="raquel2-")))
            write_card_and_manifest(manifest, folder)
            files = {path: folder / path for path in files}
        files |= {path: plain_file(release, path) for entry in manifest.benchmarks.values() for path in entry.paths}
        sizes = {path: file.stat().st_size for path, file in files.items()}
        tag = tag or f"release-{content_id(file_sha256(files[MANIFEST]), file_sha256(files[CARD]))[:12]}"
        planned = Publication(repository, tag, public, manifest.benchmarks, sizes)
        announce(planned)
        builds = ", ".join(f"{name} {entry.build_id}" for name, entry in manifest.benchmarks.items())
        return replace(planned, upload=hub.upload(files, tag, f"Publish {builds}", left_out) if hub else None)


def _left_out(release: Path, chosen: Sequence[str]) -> set[str]:
    names = read_manifest(release).benchmarks
    if not names:
        raise UserError(f"{release} holds no benchmark. Run `raquel2 build` first.")
    if not chosen and len(names) > 1:
        raise UserError(f"{release} holds {', '.join(names)}. Name each that is to be sent with --benchmark.")
    for name in chosen:
        if name not in names:
            raise UserError(f"{release} has no benchmark '{name}'. {suggestion(name, names)}")
    return set(names) - set(chosen or names)


def _require_verified(release: Path) -> None:
    for benchmark, check, outcome in verify_release(release):
        if not outcome.passed:
            raise UserError(
                f"{release} fails `raquel2 verify`, so nothing was sent: {benchmark} {check}: {outcome.figures}. "
                "Build it again."
            )
