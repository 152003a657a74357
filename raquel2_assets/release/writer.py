"""Putting one benchmark into a release folder, beside whatever else is there."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock

from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import Side, content_sha256, read_database
from raquel2_assets.files import write_json, write_parquet, write_text
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.release.card import CARD, render_card
from raquel2_assets.release.layout import Published, split_name
from raquel2_assets.release.manifest import (
    MANIFEST,
    Benchmark,
    DatabaseFile,
    Manifest,
    Provenance,
    TableFile,
    read_manifest,
)
from raquel2_assets.release.reader import inside

_STAGING = ".raquel2-partial-"


def write_benchmark(
    release: Path, name: str, provenance: Provenance, tables: Iterable[Published], databases: dict[Side, Path]
) -> Benchmark:
    """All is written aside first and then renamed into place. Only files that the manifest listed are ever removed."""
    release.mkdir(parents=True, exist_ok=True)
    with _lock(release), tempfile.TemporaryDirectory(dir=release, prefix=_STAGING) as folder:
        manifest, staging = existing_manifest(release, name), Path(folder)
        for left_by_a_killed_run in set(release.glob(f"{_STAGING}*")) - {release / staging.name}:
            shutil.rmtree(left_by_a_killed_run)
        benchmark = Benchmark(
            **dict(provenance),
            files=[_stage_table(table, staging) for table in tables],
            databases={
                side: _stage_database(path, f"databases/{name}/{side}.duckdb", staging)
                for side, path in databases.items()
            },
        )
        _keep_edited_card(release, manifest)
        previous = manifest.benchmarks.get(name)
        manifest.benchmarks = dict(sorted((manifest.benchmarks | {name: benchmark}).items()))
        write_json(manifest.model_dump(mode="json"), staging / MANIFEST)
        write_text(render_card(manifest), staging / CARD)

        current = benchmark.paths
        for path in current:
            inside(release, path).parent.mkdir(parents=True, exist_ok=True)
        for path in (*current, MANIFEST, CARD):
            (staging / path).replace(release / path)
        for path in set(previous.paths if previous else ()) - set(current):
            inside(release, path).unlink(missing_ok=True)
    return benchmark


def existing_manifest(release: Path, name: str) -> Manifest:
    """The release so far, if the benchmark can be written into it without harm to anything else."""
    if release.exists() and not release.is_dir():
        raise UserError(f"{release} is a file. Give --out a folder.")
    if not (release / MANIFEST).exists():
        if (release / CARD).exists():
            raise UserError(f"{release} has a {CARD} and is no release. Give --out an empty or a new folder.")
        return Manifest()
    manifest = read_manifest(release)
    for other in manifest.benchmarks:
        if other != name and split_name(other).lower() == split_name(name).lower():
            raise UserError(f"{release} already holds '{other}', which '{name}' would clash with. Choose another name.")
    return manifest


def _keep_edited_card(release: Path, manifest: Manifest) -> None:
    card = release / CARD
    if card.exists() and (text := card.read_bytes()) != render_card(manifest).encode():
        card.with_name(f"README.{content_id(text)[:8]}.bak").write_bytes(text)


def _lock(release: Path) -> FileLock:
    # Kept out of the release, which must be fit to upload as it is.
    return FileLock(Path(tempfile.gettempdir()) / f"raquel2-{content_id(release.resolve())}.lock")


def _stage_table(published: Published, staging: Path) -> TableFile:
    """The hash is in the name, since `datasets` serves cached rows for as long as the card's header is unchanged."""
    written = staging / "table.parquet"
    write_parquet(published.table, written)
    sha256 = file_sha256(written)
    path = f"data/{published.config}/{published.split}-{sha256[:12]}.parquet"
    (staging / path).parent.mkdir(parents=True, exist_ok=True)
    written.replace(staging / path)
    return TableFile(
        config=published.config, split=published.split, path=path, rows=published.table.height, sha256=sha256
    )


def _stage_database(source: Path, path: str, staging: Path) -> DatabaseFile:
    (staging / path).parent.mkdir(parents=True, exist_ok=True)
    rows = read_database(shutil.copyfile(source, staging / path))
    return DatabaseFile(path=path, rows=rows.height, content_sha256=content_sha256(rows))
