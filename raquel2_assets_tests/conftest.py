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
