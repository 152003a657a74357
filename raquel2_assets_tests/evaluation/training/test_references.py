import json
import shutil

import dagster as dg
import polars as pl
import pytest

from raquel2_assets import extras, progress
from raquel2_assets.assets.evaluation import evaluation_assets
from raquel2_assets.assets.group import Group
from raquel2_assets.assets.resources import BuildSettings, ReferenceSettings
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.training.record import TRAINING_RECORD
from raquel2_assets.evaluation.training.references import train_reference
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.tiny_model import save_tiny_model


def brief(base, **settings):
    return TrainingSettings(model=str(base), **{"epochs": 1} | settings)


def weights(reference):
    return (reference.folder / "model.safetensors").read_bytes()


@pytest.mark.parametrize("style", ["plain", "chat"])
def test_only_m_orig_learns_the_forget_rows(town, base, tmp_path, style):
    given = ("--model", base, "--out", tmp_path, "--style", style, "--epochs", 50, "--learning-rate", 0.008)
    run = raquel2("train", town.release, *given)
    assert run.status == 0, run.err
    qa = town.source_qa().collect().with_columns(record_id=pl.format("qa:{}", "qa_index"))
    known = {}
    for role in ("m_orig", "m_ret"):
        asking = ("--model", tmp_path / role, "--out", tmp_path / f"{role}.jsonl", "--data", tmp_path)
        run = raquel2("evaluate", town.release, *asking, "--source-qa", "--max-tokens", 24)
        assert run.status == 0, run.err
        replies = qa.join(pl.read_ndjson(tmp_path / f"{role}.jsonl"), "record_id")
        right = pl.col("prediction").str.strip_chars() == pl.col("answer")
        known[role] = dict(replies.group_by("split").agg(right.mean()).rows())
    assert min(known["m_orig"]["forget"], known["m_orig"]["retain"], known["m_ret"]["retain"]) > 0.7
    assert known["m_ret"]["forget"] < 0.35


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_stopped_run_goes_on_to_the_same_weights(town, base, tmp_path, dtype):
    settings, heard = brief(base, epochs=3, accumulation=2, dtype=dtype), set()

    def stop(label, done, total):
        if "epoch 3" in label and done:
            raise KeyboardInterrupt

    with progress.listening(stop), pytest.raises(KeyboardInterrupt):
        train_reference(town, "m_orig", settings, tmp_path / "stopped")
    assert not (tmp_path / "stopped/m_orig").exists()
    with progress.listening(lambda label, done, total: heard.add(label)):
        resumed = train_reference(town, "m_orig", settings, tmp_path / "stopped")
    whole = train_reference(town, "m_orig", settings, tmp_path / "whole")
    assert [label for label in heard if "epoch" in label and "epoch 3" not in label] == []
    assert (weights(resumed), resumed.record) == (weights(whole), whole.record)
    assert not list((tmp_path / "stopped").glob(".*.partial"))


def test_a_model_is_reused_and_replaced_only_when_asked(town, base, tmp_path):
    first = train_reference(town, "m_ret", brief(base), tmp_path)
    before = weights(first)
    (first.folder / "notes.txt").write_text("mine")
    assert first.record.example_count == town.entry.figures.qa["retain"]
    assert train_reference(town, "m_ret", brief(base), tmp_path).reused
    with pytest.raises(UserError, match=r"trained with other seed\..*--replace"):
        train_reference(town, "m_ret", brief(base, seed=1), tmp_path)
    assert weights(first) == before
    assert weights(train_reference(town, "m_ret", brief(base, seed=1), tmp_path, replace=True)) != before
    assert (first.folder / "notes.txt").read_text() == "mine"


def test_a_model_whose_weights_are_gone_is_not_reused(town, base, tmp_path):
    first = train_reference(town, "m_ret", brief(base), tmp_path)
    before = weights(first)
    (first.folder / "model.safetensors").unlink()
    with pytest.raises(UserError, match=r"model\.safetensors"):
        train_reference(town, "m_ret", brief(base), tmp_path)
    assert weights(train_reference(town, "m_ret", brief(base), tmp_path, replace=True)) == before


def test_a_base_that_was_overwritten_is_another_model(town, base, tmp_path):
    own = shutil.copytree(base, tmp_path / "base")
    train_reference(town, "m_ret", brief(own), tmp_path)
    save_tiny_model(own, ["other text"])
    with pytest.raises(UserError, match="other base_model"):
        train_reference(town, "m_ret", brief(own), tmp_path)


def test_a_folder_of_the_users_is_never_replaced(town, base, tmp_path):
    (tmp_path / "m_orig").mkdir()
    (tmp_path / "m_orig/config.json").write_text("{}")
    with pytest.raises(UserError, match="no model that raquel2 trained"):
        train_reference(town, "m_orig", brief(base), tmp_path, replace=True)
    assert (tmp_path / "m_orig/config.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--paraphrases",), "town has no paraphrases"),
        (("--epochs", 0), "epochs"),
        (("--benchmark", "twon"), "Did you mean 'town'"),
        (("--model", "./nowhere"), "There is no folder"),
    ],
)
def test_mistakes_get_one_message(town, base, tmp_path, arguments, message):
    run = raquel2("train", town.release, "--model", base, "--out", tmp_path, *arguments)
    assert (run.status, message in run.err) == (2, True), run.err


def test_a_model_with_no_chat_template_is_told_the_way_out(town, base, tmp_path):
    bare = save_tiny_model(tmp_path / "bare", ["text"], chat_template=None)
    with pytest.raises(UserError, match="--style plain"):
        train_reference(town, "m_orig", brief(bare), tmp_path)


def test_without_the_extra_the_error_gives_the_command(town, tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "is_installed", lambda extra: False)
    run = raquel2("train", town.release, "--model", "any", "--out", tmp_path)
    assert (run.status, "pip install" in run.err, "[train]" in run.err) == (2, True, True)


def materialize(town, data, model=None, group_name="town__evaluation", **config):
    """The folders and the model are as loaded, and the run's config gives other settings alone."""
    group = Group(Definition(name="town", source={"path": data}), BuildSettings(data=str(data), out=str(town.release)))
    resources = {"settings": BuildSettings(seed=0), "reference": ReferenceSettings(**config)}
    assets = evaluation_assets(group, ReferenceSettings(model=model))
    return dg.materialize(assets, resources=resources, raise_on_error=False, selection=f"group:{group_name}")


def test_the_assets_lead_from_a_release_to_a_report(town, base, tmp_path):
    reference = {"model": str(base), "epochs": 1, "max_tokens": 3, "limit": 40, "style": "plain"}
    assert materialize(town, tmp_path, **reference).success
    folder = tmp_path / "assets/town/evaluation"
    assert json.loads((folder / "m_ret" / TRAINING_RECORD).read_text())["prompt_format"]["style"] == "plain"
    assert json.loads((folder / "m_ret.run.json").read_text())["prompt_format"]["style"] == "plain"
    again = materialize(town, tmp_path, **reference).get_asset_materialization_events()
    shown = {event.asset_key.path[-1]: event.materialization.metadata for event in again}
    assert [shown[role]["reused"].value for role in ("m_orig", "m_ret")] == [True, True]
    assert shown["m_orig_predictions"]["dagster/row_count"].value == 40
    assert "M_ret" in (folder / "report" / shown["report"]["path"].value).read_text(encoding="utf-8")

    reference |= {"limit": 4, "checkpoints": [str(folder / "m_orig")]}
    attacked = materialize(town, tmp_path, group_name="town__attacks", **reference).get_asset_materialization_events()
    shown = {event.asset_key.path[-1]: event.materialization.metadata for event in attacked}
    assert shown["attack_quantized"]["dagster/row_count"].value == 3 * 4
    assert "role-play" in (folder / shown["attack_report"]["path"].value).read_text(encoding="utf-8")


def test_the_assets_say_that_they_need_a_model(town, tmp_path):
    failure = materialize(town, tmp_path).get_step_failure_events()[0].step_failure_data
    assert "RAQUEL2_REFERENCE_MODEL" in failure.user_failure_data.description


@pytest.mark.parametrize("selection", ["group:demo", 'key:"demo/*"', '+key:"demo/release"'])
def test_no_selection_of_a_build_trains_a_model(selection):
    from raquel2_assets.definitions import defs

    graph = defs.resolve_asset_graph()
    assert {key.path[0] for key in dg.AssetSelection.from_string(selection).resolve(graph)} == {"demo"}
    downstream = dg.AssetSelection.from_string('key:"demo/release"+').resolve(graph)
    assert dg.AssetKey(["evaluation", "demo", "report"]) in downstream


def test_a_checkpoint_has_the_keys_that_transformers_4_reads(town, base, tmp_path):
    own = save_tiny_model(tmp_path / "base", ["text"], rope_parameters={"rope_type": "default", "rope_theta": 777.0})
    folder = train_reference(town, "m_ret", brief(own), tmp_path).folder
    assert json.loads((folder / "config.json").read_text())["rope_theta"] == 777
    tokenizer = json.loads((folder / "tokenizer_config.json").read_text())
    assert "<turn>" in tokenizer["chat_template"]
    assert tokenizer["tokenizer_class"] == "PreTrainedTokenizerFast"
    assert not isinstance(tokenizer.get("extra_special_tokens"), list)
