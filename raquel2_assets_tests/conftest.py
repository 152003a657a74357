import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds tofu/, muse-news/, mmlu/ and pistol/."""
    folder = os.environ.get("RAQUEL2_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("RAQUEL2_TEST_DATA does not name a folder of the public corpora")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("RAQUEL2_") and not name.startswith("RAQUEL2_TEST_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The data folder of one build of the demo, and what it printed. No test may change it."""
    from raquel2_assets_tests.commands import build

    data = tmp_path_factory.mktemp("demo")
    return data, build(data, "demo", history=True).out


@pytest.fixture(scope="session")
def whole_town(tmp_path_factory):
    from raquel2_assets_tests.worlds import World, town

    return World(town(), tmp_path_factory.mktemp("town"))


@pytest.fixture(scope="session")
def town_data(tmp_path_factory):
    """The data folder of one build of a 36-row corpus, named town. No test may change it."""
    from raquel2_assets_tests.commands import build
    from raquel2_assets_tests.worlds import write_town

    folder = tmp_path_factory.mktemp("built-town")
    build(folder / "data", *write_town(folder))
    return folder / "data"
