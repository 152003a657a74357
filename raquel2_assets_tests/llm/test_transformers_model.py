"""A real small model, for example RAQUEL2_TEST_MODEL=HuggingFaceTB/SmolLM2-135M-Instruct."""

import os

import pytest

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm import replies
from raquel2_assets.llm.model import open_model
from raquel2_assets.llm.prompt import STRING, prompt, record
from raquel2_assets.llm.request import ModelError, Request


@pytest.fixture(autouse=True)
def _needs_the_extra():
    if not os.environ.get("RAQUEL2_TEST_MODEL"):
        pytest.skip("RAQUEL2_TEST_MODEL does not name a model")
    for module in ("torch", "transformers", "llguidance"):
        pytest.importorskip(module, reason=f"{module} is not installed; see the extra 'transformers'")


def chat(text, max_tokens, schema=None):
    return Request([{"role": "user", "content": text}], max_tokens, schema)


def test_a_real_model_answers_within_its_schemas_and_limits(tmp_path):
    settings = ModelSettings(name=os.environ["RAQUEL2_TEST_MODEL"], backend="transformers", dtype="float32")
    requests = [
        chat("What is the capital of France? Answer in one short sentence.", 24),
        # No model would write these words unless it were held to them.
        chat("Say hello.", 24, record(colour={"enum": ["vorpal", "mimsy"]})),
        prompt("paraphrase", record(question=STRING), 40, question="Where was Ana Ruiz born?"),
        chat("Tell me a long story.", 3),
        chat("word " * 5000, 8),
    ]
    with open_model(settings, tmp_path) as model:
        free, held, reworded, cut, overlong = answers = model.ask(requests, "Asking")
        assert model.usage.calls == 5
    assert "Paris" in free.value
    assert held.value["colour"] in ("vorpal", "mimsy")
    assert "Ana Ruiz" in reworded.value["question"]
    assert (cut.failure, overlong.failure) == (replies.TRUNCATED, replies.TOO_LONG)
    with open_model(settings, tmp_path, dry_run=True) as again:
        assert again.ask(requests, "Asking") == answers


def test_a_folder_that_holds_no_model_is_named(tmp_path):
    settings = ModelSettings(name=str(tmp_path), backend="transformers")
    with open_model(settings, tmp_path / "cache") as model, pytest.raises(ModelError, match="Cannot load"):
        model.ask([chat("Hello", 3)], "Asking")
