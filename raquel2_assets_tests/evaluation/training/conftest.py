import pytest

from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.tiny_model import save_tiny_model


@pytest.fixture(scope="session")
def town(town_data):
    return open_benchmark(town_data / "release")


@pytest.fixture(scope="session")
def base(town, tmp_path_factory):
    rows = town.source_qa().collect().select("question", "answer").rows()
    texts = [f"Question: {question}\nAnswer: {answer}" for question, answer in rows]
    return save_tiny_model(tmp_path_factory.mktemp("base"), texts, attention_dropout=0.05)
