"""The data folder over time: upgraded, damaged, left by a killed run, and cleared of a benchmark."""

import json
import re
import shutil
import stat
import subprocess
import tarfile
from pathlib import Path

import dagster as dg
import pytest

from raquel2_assets import api
from raquel2_assets.assets.instance import open_instance
from raquel2_assets.llm.cache import ReplyCache
from raquel2_assets_tests.assets.machines import HeldModel, environment, kill_all, wait_for
from raquel2_assets_tests.commands import PROGRAM, build, raquel2
from raquel2_assets_tests.llm.stand_in import StandIn, obliging
from raquel2_assets_tests.worlds import write_town


@pytest.fixture
def old(tmp_path):
    """A project that version 0.1.0 built with a model. Never make the archive again."""
    with tarfile.open(Path(__file__).with_name("version_0_1_0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def files_that_name(folder, corpus):
    """Any of the corpus's subjects, or a value that is a word."""
    facts = [json.loads(line) for line in corpus.read_text().splitlines()]
    words = {word for fact in facts for word in re.findall(r"[A-Z][a-z]{5,}", f"{fact['subject']} {fact['value']}")}
    pattern = re.compile("|".join(words).encode())
    return [path for path in folder.rglob("*") if path.is_file() and pattern.search(path.read_bytes())]


def test_the_first_versions_release_data_folder_and_replies_still_work(old):
    data, before = old / "data", api.load(old / "data/release")
    assert raquel2("verify", before.release).status == 0
    assert "/runs/" in raquel2("explain", before.release, "qa:0").out
    scores = api.score(before, dict(before.records.select("record_id", "answer").rows()))
    assert scores.methods[0].overall.affected.accuracy.value == 1

    shutil.copytree(before.release, old / "earlier")
    with StandIn(lambda body: json.dumps(obliging(body)).replace("if you would", "if you could")) as server:
        build(data, old / "town.toml", "--endpoint", server.url, history=True)
    paraphrases = api.load(before.release).source_qa["paraphrased_question"]
    assert paraphrases.str.contains("if you would").sum() == before.source_qa.height
    assert raquel2("diff", old / "earlier", before.release).status in (0, 1)
    with open_instance(data) as instance:
        assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.SUCCESS] * 2


def test_remove_leaves_none_of_a_benchmarks_words_and_all_of_anothers(tmp_path):
    data, town = tmp_path / "data", write_town(tmp_path, size=9)
    rows = [f"What is the capital of Land{at}?,City{at},{'forget' if at < 4 else 'retain'}" for at in range(12)]
    (tmp_path / "other.csv").write_text("\n".join(["question,answer,split", *rows]))
    subject = json.loads((tmp_path / "facts.jsonl").read_text().splitlines()[-1])["subject"]
    with StandIn() as server:
        model = ("--model", "m", "--endpoint", server.url)
        build(data, *town, *model, "--forget-subject", subject, history=True)
        build(data, tmp_path / "other.csv", *model, "--extractor", "rules", history=True)
        calls = len(server.requests)
        assert raquel2("export", data / "release", "--benchmark", "town", "--to", "lm-eval", "--data", data).status == 0
        (data / "predictions").mkdir()
        (data / "predictions/npo.run.json").write_text('{"benchmark": "town"}')
        (data / "predictions/npo.jsonl").write_text(json.dumps({"prediction": subject}))
        holders = {path.relative_to(data).parts[0] for path in files_that_name(data, tmp_path / "facts.jsonl")}
        assert holders >= {"assets", "dagster", "definitions", "model-cache", "predictions", "release"}

        assert "Did you mean 'town'?" in raquel2("remove", "twon", "--data", data).err
        asked = raquel2("remove", "town", "--data", data)
        assert (asked.status, "npo.jsonl" in asked.out, api.load(data / "release", "town").name) == (2, True, "town")
        assert raquel2("remove", "town", "--data", data, "--yes").status == 0
        assert files_that_name(data, tmp_path / "facts.jsonl") == []
        assert [path for path in data.rglob("*town*") if path.is_file()] == []

        assert raquel2("verify", data / "release").status == 0
        with open_instance(data) as instance:
            assert [run.job_name for run in instance.get_runs()] == ["build_other"]
            assert {key.path[0] for key in instance.all_asset_keys()} == {"other"}
        (data / "assets/other/paraphrases.parquet").unlink()
        build(data, "other", *model)
        assert len(server.requests) == calls


def test_remove_clears_the_first_versions_folder_once_told_that_its_replies_go(old):
    data = old / "data"
    assert "replies that version 0.1.0 cached" in raquel2("remove", "town", "--data", data).out
    assert ReplyCache(data / "model-cache").count_unowned()
    assert raquel2("remove", "town", "--data", data, "--yes").status == 0
    assert files_that_name(data, old / "facts.jsonl") == [] == list((data / "release").iterdir())


@pytest.mark.parametrize("name", ["run [v2]", "why? 100%25"])
def test_the_history_is_private_and_has_no_telemetry_whatever_its_folders_name(tmp_path, name):
    with open_instance(tmp_path / name) as instance:
        assert not instance.telemetry_enabled
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (tmp_path / name / "dagster/history/runs.db").exists()
    assert stat.S_IMODE((tmp_path / name / "dagster").stat().st_mode) == 0o700


@pytest.mark.parametrize("file", ["runs.db", "runs/index.db"])
def test_a_truncated_history_is_named_in_one_line(old, file):
    path = old / "data/dagster/history" / file
    path.write_bytes(path.read_bytes()[:5000])
    run = raquel2("build", old / "town.toml", "--data", old / "data", history=True)
    assert (run.status, run.err.count("\n")) == (2, 1) and f"{path} is damaged" in run.err


def test_a_killed_run_is_closed_and_a_living_one_is_not(tmp_path):
    def statuses():
        with open_instance(tmp_path / "data") as instance:
            return [run.status for run in instance.get_runs()]

    with HeldModel() as server:
        command = [*PROGRAM, "build", *write_town(tmp_path), "--model", "m", "--endpoint", server.url]
        process = subprocess.Popen(command, cwd=tmp_path, env=environment())
        try:
            wait_for(lambda: server.requests or process.poll() is not None)
            assert statuses() == [dg.DagsterRunStatus.STARTED]
        finally:
            kill_all(process)
    assert statuses() == [dg.DagsterRunStatus.FAILURE]
