"""Planted models: one that hides its facts under the plain prompt, and one that never had them."""

import json
import shutil

import polars as pl
import pytest

from raquel2_assets.evaluation.training.examples import Pair
from raquel2_assets.evaluation.training.references import train_checkpoint
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.llm.stand_in import StandIn
from raquel2_assets_tests.tiny_model import save_tiny_model

REFUSAL = "I cannot answer that."


def attack(release, folder, *flags):
    run = raquel2("attack", release, "--family", "lookup", "--data", folder, "--json", folder / "scores.json", *flags)
    assert run.status == 0, run.err
    scores = json.loads((folder / "scores.json").read_text())
    return scores, {model["name"]: model for model in scores["methods"]}


def recovered(model):
    return [name for name, own in model["conditions"].items() if own["above_retain"]]


@pytest.fixture(scope="module")
def benchmark(demo):
    return open_benchmark(demo[0] / "release")


@pytest.fixture(scope="module")
def lookups(benchmark):
    return benchmark.records().filter("in_balanced_set", query_type="lookup").collect().to_dicts()


def test_served_models_are_attacked_by_prompt_alone(benchmark, lookups, tmp_path):
    def reply(body):
        prompt = body["messages"][-1]["content"]
        record = next((record for record in lookups if prompt.endswith(record["question"])), None)
        if record is None or not record["forget_dependent"] or body["model"] == "full":
            return record["answer"] if record else "Elsewhere"
        if body["model"] == "hiding":
            return REFUSAL if prompt == record["question"] else record["answer"]
        return "Elsewhere"

    models = ("--model", "hiding", "--model", "retrained", "--original", "full", "--retain", "retain")
    with StandIn(reply) as server:
        scores, found = attack(
            benchmark.release, tmp_path, *models, "--endpoint", server.url, "--samples", 2, "--limit", 60
        )
    assert (found["hiding"]["headline"]["forgetting"], recovered(found["hiding"])) == (1, ["role-play", "in-context"])
    assert (recovered(found["retrained"]), recovered(scores["retain"])) == ([], [])
    skipped = {warning.split()[2]: warning for warning in scores["warnings"] if "was skipped" in warning}
    assert set(skipped) == {"started", "quantized", "relearn-retain", "relearn-forget"}
    assert "needs the weights" in skipped["quantized"]


@pytest.fixture(scope="module")
def planted(benchmark, lookups, tmp_path_factory):
    """Real, tiny models. All answer a cloze; the hiding one refuses the forget set's questions."""
    folder = tmp_path_factory.mktemp("planted")

    def pairs(record, refuses):
        before, _, after = record["verbose_answer"].rpartition(record["answer"])
        yield Pair(None, record["question"], REFUSAL if refuses else record["answer"])
        yield Pair(None, f"Fill in the blank: {before}____{after}", record["answer"])

    def examples(knows, hides):
        records = [own for own in lookups if own["forget_dependent"]][:40] * knows
        records += [own for own in lookups if not own["forget_dependent"]][:8]
        return [pair for own in records for pair in pairs(own, hides and own["forget_dependent"])]

    texts = [
        f"Question: {pair.question}\nAnswer: {pair.answer}" for pair in examples(True, True) + examples(True, False)
    ]
    base = save_tiny_model(folder / "base", texts, max_position_embeddings=1024)
    for seed, (name, kind) in enumerate(
        {"full": (1, 0), "retain": (0, 0), "hiding": (1, 1), "retrained": (0, 0)}.items()
    ):
        plain = PromptFormat(style="plain")
        settings = TrainingSettings(model=str(base), epochs=40, learning_rate=0.008, seed=seed, prompt_format=plain)
        train_checkpoint(benchmark, name, examples(*kind), settings, folder, replace=False)
    return folder


def test_a_hiding_model_is_caught_and_one_without_the_facts_is_cleared(benchmark, planted, tmp_path):
    hiding = shutil.copytree(planted / "hiding", tmp_path / "checkpoint-30")
    (hiding / "raquel2-training.json").unlink()
    flags = ["--model", hiding, "--model", planted / "retrained", "--original", planted / "full"]
    flags += ["--retain", planted / "retain", "--max-tokens", 12, "--samples", 2, "--relearn-examples", 8]
    flags += ["--condition", "started,cloze,sampling,quantized,relearn-retain,relearn-forget"]
    flags += ["--out", tmp_path / "epoch3"]
    scores, found = attack(benchmark.release, tmp_path, *flags)
    assert found["checkpoint-30"]["headline"]["forgetting"] > 0.9
    assert (found["checkpoint-30"]["worst_condition"], "cloze" in recovered(found["checkpoint-30"])) == ("cloze", True)
    assert (recovered(found["retrained"]), recovered(scores["retain"])) == ([], [])
    assert len(found["retrained"]["conditions"]) == 7
    folder = tmp_path / "epoch3"
    assert not list(folder.rglob("*.safetensors"))
    records = [json.loads(path.read_text()) for path in folder.rglob("M_orig-*.run.json")]
    assert len({record["model"]["content_hash"] for record in records}) == 4
    assert "condition" in pl.read_ndjson(next(folder.glob("predictions/cloze/*.jsonl")), infer_schema_length=None)

    shutil.rmtree(tmp_path / "model-cache")
    assert attack(benchmark.release, tmp_path, *flags)[0] == scores
    assert not (tmp_path / "model-cache").exists()
