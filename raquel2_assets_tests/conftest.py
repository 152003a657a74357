import os
import signal
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell starts a background job with SIGINT ignored, and the tests of Ctrl-C would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_checkout(tmp_path_factory):
    """Commands default to ./data, where the checkout has its user's builds."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("RAQUEL2_TEST_DATA", "RAQUEL2_TEST_MODEL"):
            if (given := os.environ.get(name)) and Path(given).is_dir():
                patch.setenv(name, str(Path(given).resolve()))
        patch.chdir(tmp_path_factory.mktemp("working-folder"))
        yield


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


@pytest.fixture(scope="session", autouse=True)
def _no_reader_from_the_hub():
    """A build in a test reads with the rules alone, unless it names a reader's folder. Gives the real look-up."""
    from raquel2_assets.llm import reader

    def folder_only(name, real=reader.model_folder):
        if not Path(name).is_dir():
            raise ConnectionError("tests use no network")
        return real(name)

    real = reader.model_folder
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "model_folder", folder_only)
        yield real


@pytest.fixture(scope="session")
def reader_folder(_no_reader_from_the_hub):
    if not (name := os.environ.get("RAQUEL2_TEST_READER")):
        pytest.skip("RAQUEL2_TEST_READER does not name the reader, on the hub or as a folder")
    return _no_reader_from_the_hub(name)


@pytest.fixture(scope="session")
def reader(reader_folder, tmp_path_factory):
    from raquel2_assets.llm.cache import ReplyCache
    from raquel2_assets.llm.reader import Reader

    return Reader(str(reader_folder), ReplyCache(tmp_path_factory.mktemp("spans")))


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Gives a build's data folder and what it printed. All of xdist's workers share it, so no test may change it."""
    from raquel2_assets_tests.commands import build

    own = tmp_path_factory.getbasetemp()
    root = own.parent if os.environ.get("PYTEST_XDIST_WORKER") else own

    def built_once(name, *options, history=False):
        data, printed = root / f"built-{name}", root / f"built-{name}.txt"
        with FileLock(root / f"built-{name}.lock"):
            if not printed.exists():
                printed.write_text(build(data, name, *options, history=history).out, encoding="utf-8")
        return data, printed.read_text(encoding="utf-8")

    return built_once


@pytest.fixture(scope="session")
def demo(built_once):
    return built_once("demo", history=True)


@pytest.fixture(scope="session")
def public_benchmark(built_once, real_data):
    from raquel2_assets.release.reader import open_benchmark

    return lambda name: open_benchmark(built_once(name, "--source", real_data / name)[0] / "release")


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
