"""Publishing a release as a dataset on the Hugging Face hub."""

import os
import re
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from raquel2_assets.errors import UserError
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.release.card import CARD
from raquel2_assets.release.commit import locked
from raquel2_assets.release.manifest import MANIFEST, read_manifest
from raquel2_assets.release.paths import plain_file
from raquel2_assets.release.publish_hub import Receiver, Upload, check_repository_name
from raquel2_assets.release.verify import verify_release

# What git allows of a name, less what `revision=` would read as a branch or a commit.
_TAG = re.compile(r"(?!(?:main|HEAD|[0-9a-f]{7,64})$)(?!.*\.lock$)\w[\w-]*(?:\.[\w-]+)*", re.ASCII)
_LONGEST_TAG = 100


@dataclass(frozen=True)
class Publication:
    repository: str
    tag: str
    public: bool
    sizes: dict[str, int]
    """In bytes, by the path of each file."""
    upload: Upload | None
    """None in a dry run."""


def publish_release(
    release: Path, repository: str, *, public: bool = False, tag: str | None = None, dry_run: bool = False
) -> Publication:
    """Verify a release, commit its files to a dataset repository, and tag them. A dry run makes no request at all.

    The default tag is a hash of the manifest and the card, so the same release always gets the same one.
    """
    check_repository_name(repository)
    if tag is not None and not (len(tag) <= _LONGEST_TAG and _TAG.fullmatch(tag)):
        raise UserError(f"'{tag}' cannot be a tag. Use a name such as v1.0, that looks like no branch or commit.")
    receiver = None if dry_run else Receiver(repository, public)
    if not read_manifest(release).benchmarks:
        raise UserError(f"{release} holds no benchmark. Run `raquel2 build` first.")
    # What is sent must be what was verified, so a build into the folder waits.
    with locked(release) if receiver and os.access(release, os.W_OK) else nullcontext():
        _require_verified(release)
        benchmarks = read_manifest(release).benchmarks
        paths = [CARD, MANIFEST, *(path for entry in benchmarks.values() for path in entry.paths)]
        files = {path: plain_file(release, path) for path in paths}
        sizes = {path: file.stat().st_size for path, file in files.items()}
        tag = tag or f"release-{content_id(file_sha256(files[MANIFEST]), file_sha256(files[CARD]))[:12]}"
        builds = ", ".join(f"{name} {entry.build_id}" for name, entry in benchmarks.items())
        upload = receiver.take(files, tag, f"Publish {builds}") if receiver else None
    return Publication(repository, tag, public, sizes, upload)


def _require_verified(release: Path) -> None:
    for benchmark, check, outcome in verify_release(release):
        if not outcome.passed:
            raise UserError(
                f"{release} fails `raquel2 verify`, so nothing was sent: {benchmark} {check}: {outcome.figures}. "
                "Build it again."
            )
