"""The engine's process: its start, its faults and its end. A few lines stand in for vLLM itself."""

import json
import os
import tempfile
from pathlib import Path

import pytest

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm import replies
from raquel2_assets.llm.model import open_model
from raquel2_assets.llm.request import ModelError, Request

FAKE_VLLM = """
import os
from types import SimpleNamespace as SamplingParams, SimpleNamespace as Bag

class EngineArgs:
    enable_mamba_shared_prefix_checkpoint = False

class LLM:
    def __init__(self, model, **settings):
        if model == "absent":
            raise OSError("absent is no model")
        if model.endswith("refusing") and "prefix_match_unit" in settings:
            raise ValueError("Invalid prefix_match_unit=16")
        with open("options.txt", "a") as file:
            print(*settings, file=file)
        self.llm_engine, self.waiting, self.count = self, [], 0

    def get_tokenizer(self):
        encode = lambda messages, **_: {"input_ids": list(messages[0]["content"].encode())}
        return Bag(chat_template="any", apply_chat_template=encode)

    def enqueue(self, prompts, params, **options):
        self.count += 1
        self.waiting.append((str(self.count), bytes(prompts[0]["prompt_token_ids"]).decode()))
        return [f"{self.count}-5f3a"]

    def has_unfinished_requests(self):
        return bool(self.waiting)

    def step(self):
        request_id, text = self.waiting.pop()
        if text == "crash":
            os._exit(1)
        reply = Bag(text=f"{text} {os.getpid()}", finish_reason="stop", token_ids=[1])
        return [Bag(request_id=request_id, finished=True, outputs=[reply], prompt_token_ids=[1])]
"""


def save_config(folder, **config):
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))


@pytest.fixture(autouse=True)
def _fake_vllm(tmp_path, monkeypatch):
    (tmp_path / "vllm").mkdir()
    (tmp_path / "vllm" / "__init__.py").write_text(FAKE_VLLM)
    (tmp_path / "vllm" / "sampling_params.py").write_text("StructuredOutputsParams = dict")
    monkeypatch.chdir(tmp_path)
    for name in ("m", "absent"):
        save_config(tmp_path / name)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])]))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def ask(model, *texts):
    found = model.ask([Request([{"role": "user", "content": text}], 9) for text in texts], "Asking")
    return [reply.failure or reply.value for reply in found]


def test_one_process_serves_a_build_and_ends_with_it(tmp_path):
    with open_model(ModelSettings(name="m"), tmp_path) as model:
        pid = int(ask(model, "a")[0].split()[1])
        assert ask(model, "b", "long" * 2000, "c") == [f"b {pid}", replies.TOO_LONG, f"c {pid}"]
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    assert not list(tmp_path.glob("*.log"))


def test_a_model_that_does_not_load_gives_the_cause_and_the_log(tmp_path):
    with open_model(ModelSettings(name="absent"), tmp_path) as model, pytest.raises(ModelError) as caught:
        ask(model, "a")
    (log,) = tmp_path.glob("*.log")
    assert f"OSError: absent is no model. Its log is {log}" in str(caught.value)


@pytest.mark.parametrize(
    ("name", "layer", "finer"),
    [
        ("hybrid", "linear_attention", True),
        ("sliding", "sliding_attention", False),
        ("refusing", "linear_attention", False),
    ],
)
def test_only_a_hybrid_model_gets_the_finer_prefix_cache(tmp_path, name, layer, finer):
    save_config(tmp_path / name, text_config={"layer_types": [layer, "full_attention"]})
    with open_model(ModelSettings(name=name), tmp_path) as model:
        assert ask(model, "a")[0].startswith("a ")
    options = (tmp_path / "options.txt").read_text().split()
    assert ("prefix_match_unit" in options, "gpu_memory_utilization" in options) == (finer, False)


def test_replies_that_came_before_a_crash_are_kept(tmp_path):
    with open_model(ModelSettings(name="m"), tmp_path) as model, pytest.raises(ModelError, match="vLLM stopped"):
        ask(model, "crash", "b", "c")
    with open_model(ModelSettings(name="m"), tmp_path, dry_run=True) as model:
        assert [reply.split()[0] for reply in ask(model, "b", "c")] == ["b", "c"]
