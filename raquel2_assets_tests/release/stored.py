"""A small release that version 0.1.0 wrote in format 1, with its corpus, and ways to write and change it."""

import json
import os
import tarfile
from pathlib import Path

import polars as pl

from raquel2_assets.facts.databases import SIDES, content_sha256, facts_of, write_database
from raquel2_assets.files import write_parquet
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.card import card_entry, render_card
from raquel2_assets.release.layout import Published, table_path
from raquel2_assets.release.manifest import Provenance, read_manifest, write_manifest
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets.release.writer import write_benchmark


def unpack(folder):
    """Gives release/ and town.toml. Never make the archive again: it shows that old releases still open."""
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


def write_copy(source, release, name="town"):
    """Write the benchmark in `source` as a build would, with no Dagster."""
    benchmark = open_benchmark(source)
    tables = [
        Published(
            name if file.config == "town" else file.config,
            name if file.split == "town" else file.split,
            pl.read_parquet(source / file.path),
        )
        for file in benchmark.entry.files
    ]
    provenance = Provenance(**dict(benchmark.entry))
    return write_benchmark(release, name, provenance, tables, {side: benchmark.database(side) for side in SIDES})


def contents(folder):
    """Every file, link and empty folder."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            name = path.relative_to(folder).as_posix()
            if path.is_symlink():
                found[name] = f"a link to {path.readlink()}"
            elif path.is_file():
                found[name] = path.read_bytes()
            elif not any(path.iterdir()):
                found[name] = "an empty folder"
    return found


def table_of(release, table):
    """`table` is a split of the records, `facts` or `source-qa`."""
    files = read_manifest(release).benchmarks["town"].files
    return release / next(file.path for file in files if table in (file.split, file.config))


def edit_manifest(release, change):
    manifest = json.loads((release / "manifest.json").read_bytes())
    change(manifest["benchmarks"]["town"])
    (release / "manifest.json").write_text(json.dumps(manifest))


def forge(release, table, change, databases=False):
    """Change a table as someone would who then mends every hash, file name and row count, and the card."""
    manifest, path = read_manifest(release), table_of(release, table)
    entry = manifest.benchmarks["town"]
    (file,) = (file for file in entry.files if release / file.path == path)
    rows = pl.read_parquet(path)
    rows = change(rows) if callable(change) else rows.with_columns(change)
    write_parquet(rows, path)
    file.sha256, file.rows = file_sha256(path), rows.height
    file.path = table_path(file.config, file.split, file.sha256)
    path.rename(release / file.path)
    for side in SIDES if databases else ():
        facts, database = facts_of(side, rows), entry.databases[side]
        write_database(facts, release / database.path)
        database.rows, database.content_sha256 = facts.height, content_sha256(facts)
    seal(release, manifest)


def seal(release, manifest, card=None):
    card = card or render_card(manifest)
    manifest.card = card_entry(card)
    write_manifest(manifest, release)
    (release / "README.md").write_bytes(card.encode())
