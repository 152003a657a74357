import shutil

import pytest

from raquel2_assets import extras
from raquel2_assets_tests.assets.cluster.machines import Cluster


@pytest.fixture(scope="session")
def running_cluster(tmp_path_factory):
    if not extras.is_installed("celery") or not shutil.which("redis-server"):
        pytest.skip("needs the 'celery' extra and redis-server")
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster, monkeypatch):
    """Builds go to its Redis. `workers(count)` starts as many as are missing."""
    monkeypatch.setenv("RAQUEL2_BROKER", running_cluster.url)
    return running_cluster
