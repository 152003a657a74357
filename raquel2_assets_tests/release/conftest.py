import shutil

import polars as pl
import pytest

from raquel2_assets.hashing import content_id
from raquel2_assets.release import reader
from raquel2_assets.release.manifest import read_manifest
from raquel2_assets.release.verify import run
from raquel2_assets_tests.release.stored import forge, seal, unpack, write_copy


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("format-1"))


@pytest.fixture(scope="session")
def first_town(format_1, tmp_path_factory):
    """The stored release, as this version writes it."""
    folder = tmp_path_factory.mktemp("first") / "release"
    write_copy(format_1 / "release", folder)
    return folder


@pytest.fixture(scope="session")
def second_town(first_town, tmp_path_factory):
    """A sound release with one more fact, so that its tables and both databases differ from the first's."""
    folder = shutil.copytree(first_town, tmp_path_factory.mktemp("second") / "release")

    def with_another(facts):
        fact = facts.filter(value="Lyon").with_columns(relation=pl.lit("home"))
        return pl.concat([facts, fact.with_columns(fact_id=pl.lit(content_id("Di Moreau", "home", "Lyon")))])

    forge(folder, "facts", with_another, databases=True)
    forge(folder, "affected", pl.DataFrame.reverse)
    manifest = read_manifest(folder)
    manifest.benchmarks["town"].figures.facts["retain"] += 1
    seal(folder, manifest)
    return folder


@pytest.fixture
def town_release(first_town, tmp_path):
    return shutil.copytree(first_town, tmp_path / "copy")


@pytest.fixture
def without_limits(monkeypatch):
    """Saves starting a process, where its limits are not what is tested."""
    for module in (run, reader):
        monkeypatch.setattr(module, "run_with_limits", lambda work, *arguments, size: work(*arguments))
