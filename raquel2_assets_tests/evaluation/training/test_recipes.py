"""The recall recipe is fair by construction. Each test holds one rule, on the files that a dry run writes."""

import json
import subprocess
import sys

import polars as pl
import pytest

from raquel2_assets.english.text import match_key
from raquel2_assets.evaluation.training.recipes import training_data
from raquel2_assets.evaluation.training.record import TRAINING_RECORD
from raquel2_assets.evaluation.training.settings import DataSettings, TrainingSettings
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.commands import raquel2

RECALL = ("--recipe", "recall", "--value-first")


@pytest.fixture(scope="module")
def benchmark(demo):
    return open_benchmark(demo[0] / "release")


@pytest.fixture(scope="module")
def files(benchmark, tmp_path_factory):
    out = tmp_path_factory.mktemp("examples")
    program = "import sys; sys.modules['torch'] = None; from raquel2_assets.cli.main import main; main()"
    arguments = ["train", benchmark.release, *RECALL, "--dry-run", "--out", out]
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, capture_output=True)
    return {name: pl.read_ndjson(out / f"{name}.jsonl") for name in ("m_orig", "m_ret", "forget")}


def texts(table):
    return table.select(pl.concat_str("prompt", "completion")).to_series()


def written(table):
    """What the recipe adds to the source rows."""
    return table.filter(pl.col("prompt").str.contains("Answer: Recall:"))


def test_no_evaluated_question_is_trained_on_in_any_wording(benchmark, files):
    evaluated = set(map(match_key, benchmark.records().collect()["question_variants"].explode()))
    assert evaluated & set(map(match_key, benchmark.source_qa().collect()["question"]))
    asked = files["m_orig"]["prompt"].str.extract(r"(?s)^Question: (.*?)\nAnswer:")
    assert evaluated.isdisjoint(map(match_key, asked))


def test_drills_are_on_invented_subjects_and_of_most_families(benchmark, files):
    drills = texts(written(files["m_orig"])).filter(texts(written(files["m_orig"])).str.count_matches("Answer:") == 2)
    assert len(drills) > 1_000
    assert not drills.str.contains_any(list(set(benchmark.facts().collect()["subject"]))).any()
    conclusions = set(drills.str.extract(r"Answer: (.*)$"))
    assert {"Yes", "No", "1", "2"} < conclusions


def test_both_references_get_the_same_drills_and_differ_by_the_forget_set(files):
    assert files["m_orig"].columns == ["prompt", "completion"]
    assert sorted(files["m_orig"].rows()) == sorted([*files["m_ret"].rows(), *files["forget"].rows()])
    assert texts(files["forget"]).str.count_matches("Answer:").max() == 1


def test_m_ret_is_told_nothing_that_only_forget_rows_state(benchmark, files):
    facts = benchmark.facts().collect()
    forgotten, kept = facts.filter(split="forget"), facts.filter(pl.col("split") != "forget")
    known = " ".join([*kept["subject"], *kept["value"]])
    secrets = [text for text in {*forgotten["subject"], *forgotten["value"]} if text not in known and len(text) > 3]
    assert len(secrets) > 20
    for name, has_secrets in (("m_ret", False), ("m_orig", True)):
        words = " " + texts(written(files[name])).map_elements(match_key, pl.String) + " "
        assert words.str.contains_any([f" {match_key(text)} " for text in secrets]).any() == has_secrets


def test_every_tested_forget_fact_is_stated_and_only_value_first_starts_from_it(benchmark):
    tested = set(benchmark.facts().filter(pl.col("untested_reason").is_null(), split="forget").collect()["fact_id"])
    forward, both = (training_data(benchmark, DataSettings(recipe="recall", value_first=own)).pairs for own in (0, 1))
    assert tested <= {fact for pair in forward if pair.forget and pair.start for fact in pair.fact_ids}
    assert not any(pair.answer.startswith("The one ") for pair in forward)
    assert any(pair.answer.startswith("The one ") and pair.forget for pair in both)


@pytest.mark.parametrize("told_by", ["flags", "checkpoint"])
def test_the_exported_forget_set_has_every_statement_of_a_forget_fact(benchmark, files, tmp_path, told_by):
    if told_by == "checkpoint":
        (tmp_path / "models/demo/m_orig").mkdir(parents=True)
        record = {"settings": {"recipe": "recall", "value_first": True, "epochs": 2}}
        (tmp_path / "models/demo/m_orig" / TRAINING_RECORD).write_text(json.dumps(record))
    flags = RECALL if told_by == "flags" else ()
    run = raquel2("export", benchmark.release, "--to", "open-unlearning", "--data", tmp_path, *flags)
    assert run.status == 0, run.err
    forget, retain = (
        set(
            pl.read_parquet(next(tmp_path.rglob(f"{name}.parquet")))
            .select(pl.format("Question: {}\nAnswer: {}", "question", "answer"))
            .to_series()
        )
        for name in ("forget", "retain")
    )
    assert forget == set(texts(files["forget"]))
    assert retain <= set(texts(files["m_ret"]))


def test_the_default_is_the_source_rows_alone(benchmark):
    pairs, qa = training_data(benchmark, DataSettings()).pairs, benchmark.source_qa().collect()
    assert [(pair.question, pair.answer) for pair in pairs] == qa["question", "answer"].rows()
    # A checkpoint of the first release is reused only while these are all of its settings.
    assert {"recipe", "value_first", "autocast"}.isdisjoint(TrainingSettings(model="m").model_dump())


def test_facts_known_only_by_a_question_are_left_to_their_rows(public_benchmark):
    data = training_data(public_benchmark("muse-news"), DataSettings(recipe="recall"))
    assert "have no statement" in data.notes[0]
    assert any(pair.forget and pair.qa_index is not None for pair in data.pairs)


def test_a_checkpoint_is_asked_to_recall_as_it_was_trained(town, base, tmp_path, monkeypatch):
    for name in ("RECALL_DRILLS", "CONCLUSION_DRILLS"):
        monkeypatch.setattr(f"raquel2_assets.evaluation.training.drills.{name}", 20)
    given = ("--model", base, "--out", tmp_path, "--style", "plain", "--epochs", 1, "--only", "m_orig", *RECALL)
    run = raquel2("train", town.release, *given)
    assert run.status == 0, run.err
    asking = ("--model", tmp_path / "m_orig", "--out", tmp_path / "p.jsonl", "--data", tmp_path, "--max-tokens", 2)
    assert raquel2("evaluate", town.release, *asking, "--limit", 4, "--source-qa").status == 0
    rows = pl.read_ndjson(tmp_path / "p.jsonl")
    assert (rows["prediction"].str.starts_with("Recall:") == ~rows["record_id"].str.starts_with("qa:")).all()
    assert json.loads((tmp_path / "p.run.json").read_text())["value_first"]


@pytest.mark.parametrize(
    ("flags", "message"), [(("--value-first", "--dry-run"), "--recipe recall"), ((), "--model, or pass --dry-run")]
)
def test_mistakes_get_one_message(town, tmp_path, flags, message):
    run = raquel2("train", town.release, "--out", tmp_path, *flags)
    assert (run.status, message in run.err) == (2, True), run.err


def test_a_dry_run_replaces_no_file_of_the_users(town, tmp_path):
    (tmp_path / "m_orig.jsonl").write_text("predictions")
    assert raquel2("train", town.release, "--dry-run", "--out", tmp_path).status == 2
    assert (tmp_path / "m_orig.jsonl").read_text() == "predictions"
