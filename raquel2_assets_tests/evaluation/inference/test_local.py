import datetime
import json
import shutil

import pytest

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.inference import InferenceSettings, local, run_inference
from raquel2_assets.llm.backends import backend_name
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.llm.weights import find_weights
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.evaluation.inference.runs import replies, rows, run_record
from raquel2_assets_tests.llm import tiny


@pytest.fixture
def model(tmp_path):
    tiny.needs_torch()
    return tiny.save_model(tmp_path / "model")


@pytest.fixture
def ask(demo, tmp_path):
    def ask(name, out="out", **options):
        running = ModelSettings(name=str(name), backend="transformers", concurrency=2)
        settings = InferenceSettings(limit=6, families=("lookup",), max_tokens=6)
        return run_inference(
            demo[0] / "release", running, tmp_path / out, settings=settings, cache_dir=tmp_path / "cache", **options
        )

    return ask


@pytest.fixture
def batches(monkeypatch):
    """Functions to call before each batch is stored, and the size of each."""
    from raquel2_assets.llm.backends.transformers_model import TransformersModel

    real, before, sizes = TransformersModel.complete, [], []

    def complete(self, requests):
        for batch in real(self, requests):
            (before.pop(0) if before else list)()
            sizes.append(len(batch))
            yield batch

    monkeypatch.setattr(TransformersModel, "complete", complete)
    return before, sizes


def test_a_run_is_recorded_and_a_copy_of_the_weights_is_not_run_again(ask, model, tmp_path, monkeypatch):
    path = ask(model, "model/own.jsonl", method="npo", seed=3)
    record = run_record(path)
    assert (record["method"], record["seed"], record["benchmark"]) == ("npo", 3, "demo")
    assert (record["model"]["dtype"], record["model"]["batch_size"]) == ("float32", 2)
    assert record["example_prompt"].startswith("<s>2025-01-01[user]")
    assert {"torch", "transformers", "scorer"} <= record["versions"].keys()
    assert any(row.get("true_logprob", 0) < 0 and row["false_logprobs"] for row in rows(path))
    monkeypatch.setattr(local, "start_backend", None)
    assert ask(shutil.copytree(model, tmp_path / "copy")).read_bytes() == path.read_bytes()


def test_a_cpu_runs_in_32_bits(ask, model, monkeypatch):
    import torch

    _edit(model / "config.json", dtype="bfloat16")
    monkeypatch.setattr("raquel2_assets.llm.backends.torch_models.best_device", lambda: torch.device("cpu"))
    assert run_record(ask(model))["model"]["dtype"] == "float32"


def test_the_command_takes_a_folder_of_checkpoints_and_a_preset(demo, model, tmp_path):
    for step in (100, 20):
        tiny.save_model(tmp_path / "npo" / f"checkpoint-{step}", seed=step)
    command = ["evaluate", demo[0] / "release", "--model", tmp_path / "npo", "--data", tmp_path, "--method", "npo"]
    command += ["--limit", 4, "--max-tokens", 2, "--preset", "open-unlearning", "--backend", "transformers"]
    assert "cannot share the file" in raquel2(*command, "--out", tmp_path / "p.jsonl").err
    assert "There is no folder" in raquel2(*command, "--model", tmp_path / "absent").err
    assert not (tmp_path / "predictions").exists()
    run = raquel2(*command)
    assert run.status == 0, run.err
    records = [run_record(path) for path in sorted((tmp_path / "predictions").glob("*.jsonl"))]
    assert [(record["method"], record["step"]) for record in records] == [("npo", 100), ("npo", 20)]
    assert "[system]You are a helpful assistant." in records[0]["example_prompt"]


def test_special_tokens_stay_in_a_reply(ask, model, monkeypatch):
    monkeypatch.setattr("raquel2_assets.llm.backends.sampler.TokenSampler.choose", lambda *_: 0)
    assert set(replies(ask(model))) == {"<s>" * 6}


@pytest.mark.parametrize("modules", [["q_proj"], ["q_proj", "lm_head"], ["embed_tokens"]])
@pytest.mark.filterwarnings("ignore:Setting `save_embedding_layers`")
def test_an_adapter_that_vllm_would_partly_ignore_is_not_given_to_it(model, tmp_path, monkeypatch, modules):
    monkeypatch.setattr("raquel2_assets.extras.is_installed", lambda _: True)
    adapter = find_weights(str(tiny.save_adapter(tmp_path / "adapter", model, modules=modules))).adapter
    assert backend_name(ModelSettings(name="m"), adapter) == ("vllm" if modules == ["q_proj"] else "transformers")
    if modules != ["q_proj"]:
        with pytest.raises(UserError, match="only part of the adapter"):
            backend_name(ModelSettings(name="m", backend="vllm"), adapter)


def test_a_checkpoint_overwritten_in_place_is_asked_again(ask, model):
    before = replies(ask(model, "a.jsonl"))
    named = ask(model)
    tiny.save_model(model, seed=1)
    with pytest.raises(UserError, match=r"a\.jsonl holds the predictions of another run"):
        ask(model, "a.jsonl")
    assert replies(ask(model, "a.jsonl", overwrite=True)) != before
    assert ask(model) != named
    assert replies(named) == before


def test_weights_that_change_during_a_run_stop_it(ask, model, batches):
    batches[0].append(lambda: tiny.save_model(model, seed=1))
    with pytest.raises(UserError, match="changed while it was being asked"):
        ask(model)


def test_an_interrupted_run_resumes(ask, model, batches):
    before, sizes = batches
    before += [list, list, lambda: 1 / 0]
    with pytest.raises(ZeroDivisionError):
        ask(model)
    assert sizes == [2, 2]
    found = rows(ask(model))
    assert sum(sizes) == 6 + sum(1 + len(row["false_logprobs"]) for row in found if "true_logprob" in row)


def test_an_adapter_is_keyed_on_its_own_weights_and_on_its_base(ask, model, tmp_path):
    from peft import AutoPeftModelForCausalLM

    adapter = tiny.save_adapter(tmp_path / "adapter", model)
    found = [replies(ask(model)), replies(path := ask(adapter))]
    assert run_record(path)["model"]["base"]["name"] == str(model)
    AutoPeftModelForCausalLM.from_pretrained(adapter).merge_and_unload().save_pretrained(tmp_path / "merged")
    tiny.tokenizer().save_pretrained(tmp_path / "merged")
    assert replies(ask(tmp_path / "merged")) == found[1]
    tiny.save_adapter(adapter, model, seed=1)
    found.append(replies(ask(adapter)))
    tiny.save_model(model, seed=1)
    found.append(replies(ask(adapter)))
    assert len(set(map(tuple, found))) == 4


def test_a_hub_model_is_keyed_on_its_commit(model, tmp_path, monkeypatch):
    found = []
    for commit in ("a" * 40, "b" * 40):
        snapshot = shutil.copytree(model, tmp_path / commit)
        monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, folder=snapshot, **__: folder)
        found.append(find_weights("owner/name", "main"))
    assert [weights.commit for weights in found] == ["a" * 40, "b" * 40]
    assert found[0].content != found[1].content


def test_the_format_of_training_is_the_default_and_a_change_is_noted(ask, model):
    trained = {"style": "chat", "system_prompt": "Be brief.", "date": "2020-02-03"}
    (model / "raquel2-training.json").write_text(json.dumps({"prompt_format": trained}))
    assert run_record(ask(model))["example_prompt"].startswith("<s>2020-02-03[system]Be brief.[user]")
    changed = run_record(ask(model, prompt_format=PromptFormat(date=datetime.date(2021, 1, 1))))
    assert changed["example_prompt"].startswith("<s>2021-01-01[system]Be brief.")
    assert "differs from the one in training (date)" in changed["notes"][0]


def test_a_base_model_is_asked_plainly_or_with_the_user_s_template(ask, model):
    (model / "chat_template.jinja").unlink()
    assert run_record(ask(model))["example_prompt"].endswith("\nAnswer:")
    own = PromptFormat(chat_template="Q={{ messages[-1].content }}")
    assert run_record(ask(model, prompt_format=own))["example_prompt"].startswith("Q=")
    for given, message in (
        ({"style": "chat"}, "no chat template"),
        ({"chat_template": "{% if"}, "template fails"),
        ({"chat_template": "{{ question }}"}, "leaves the question out"),
    ):
        with pytest.raises(UserError, match=message):
            ask(model, prompt_format=PromptFormat(**given))


def _edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").write_bytes(b"half"), "Cannot load"),
        (lambda folder: (folder / "config.json").write_text("{"), r"config\.json.* JSON"),
        (lambda folder: (folder / "config.json").unlink(), "holds neither"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "tokenizer"),
        (lambda folder: _edit(folder / "config.json", num_hidden_layers=3), r"lacks \d+ weights"),
        (shutil.rmtree, "There is no folder"),
    ],
)
def test_a_damaged_checkpoint_is_refused(ask, model, damage, message):
    damage(model)
    with pytest.raises(UserError, match=message):
        ask(model)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"base_model_name_or_path": "/gone/base"}, "no folder /gone/base.*Set `base_model_name_or_path`"),
        ({"target_modules": ["k_proj"]}, "missing adapter keys"),
        ({"peft_type": "PROMPT_TUNING"}, "only LoRA"),
    ],
)
def test_an_adapter_that_would_not_apply_is_refused(ask, model, tmp_path, changes, message):
    _edit(tiny.save_adapter(tmp_path / "adapter", model) / "adapter_config.json", **changes)
    with pytest.raises(UserError, match=message):
        ask(tmp_path / "adapter")
