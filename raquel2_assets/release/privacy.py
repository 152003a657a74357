"""Keeping all that a build writes as private as its corpus."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.files import as_private_as, restrict
from raquel2_assets.locations import asset_folder, dagster_home, model_cache
from raquel2_assets.release.card import CARD
from raquel2_assets.release.layout import table_keys
from raquel2_assets.release.manifest import MANIFEST
from raquel2_assets.sources.documents import source_parts
from raquel2_assets.sources.layouts.part import LocalPart


@contextmanager
def private_build(definition: Definition, data: Path, release: Path) -> Iterator[None]:
    """What earlier builds wrote is restricted too: it may be reused, and the caches and the history are added to."""
    with as_private_as(*_sources(definition)) as closed:
        for place in _written(definition.name, data, release) if closed else ():
            for path in _tree(place):
                restrict(path, closed)
        yield


def _sources(definition: Definition) -> Iterator[Path]:
    """The files that are read, and the folders of the corpus that hold them."""
    root = definition.source.path
    yield from filter(None, (root, definition.facts))
    with suppress(UserError):  # the asset that reads them reports it
        for part in chain(*source_parts(definition.source, definition.model is not None).values()):
            if root and isinstance(part, LocalPart):
                yield from (path for path in (part.path, *part.path.parents) if path.is_relative_to(root))


def _written(name: str, data: Path, release: Path) -> Iterator[Path]:
    yield from (asset_folder(data, name), data / "history", model_cache(data), dagster_home(data))
    yield from (data / "definitions").glob(f"{glob.escape(name)}.*")
    if (release / MANIFEST).exists():
        yield from (release / MANIFEST, release / CARD, release / "databases" / name)
        for config, split in table_keys(name):
            yield from (release / "data" / config).glob(f"{split}-*.parquet")


def _tree(place: Path) -> Iterator[Path]:
    yield place
    for parent, folders, files in os.walk(place):
        yield from (Path(parent, name) for name in (*folders, *files))
