"""Whole builds against a loopback server."""

import json
import shutil

import polars as pl

from raquel2_assets.release.reader import open_release
from raquel2_assets_tests.commands import build, published_bytes, raquel2
from raquel2_assets_tests.llm.stand_in import Raw, StandIn, obliging
from raquel2_assets_tests.worlds import invented, write_town


def test_replies_are_counted_asked_for_once_and_can_be_handed_on(tmp_path, monkeypatch):
    monkeypatch.setenv("RAQUEL2_API_KEY", "sk-very-secret")
    town, data = [*write_town(tmp_path), "--model", "stand-in"], tmp_path / "data"
    with StandIn(key="sk-very-secret") as server:
        dry = build(data, *town, "--endpoint", server.url, "--dry-run")
        assert "calls to come: 36" in dry.out
        assert not server.requests and not (data / "release").exists()

        build(data, *town, "--endpoint", server.url)
        calls = len(server.requests)
        shutil.rmtree(data / "assets")
        build(data, *town, "--endpoint", server.url)
        assert len(server.requests) == calls > 0

    benchmark = open_release(data / "release")["town"]
    assert benchmark.source_qa().collect()["paraphrase_source"].unique().to_list() == ["stand-in"]
    assert benchmark.records().collect()["question"].str.contains(", please").any()
    assert not [path for path in data.rglob("*") if path.is_file() and b"sk-very-secret" in path.read_bytes()]

    shutil.copytree(data / "model-cache", tmp_path / "laptop" / "model-cache")
    build(tmp_path / "laptop", *town)
    assert published_bytes(tmp_path / "laptop" / "release") == published_bytes(data / "release")

    with StandIn(lambda body: json.dumps(obliging(body)).replace("if you would", "if you can")) as other_weights:
        build(data, *town, "--endpoint", other_weights.url)
    paraphrases = open_release(data / "release")["town"].source_qa().collect()["paraphrased_question"]
    assert paraphrases.str.ends_with("if you can?").sum() == 36


def test_a_server_that_refuses_the_key_stops_the_build_with_one_message(tmp_path):
    with StandIn(lambda body: Raw(401, {"error": {"message": "No."}})) as server:
        run = raquel2(
            "build", *write_town(tmp_path), "--data", tmp_path / "data", "--model", "m", "--endpoint", server.url
        )
        assert len(server.requests) <= 36
    assert run.status == 2
    assert "RAQUEL2_API_KEY" in run.err and "Traceback" not in run.err
    assert not (tmp_path / "data" / "release").exists()


def test_a_folder_of_documents_builds_with_a_model_and_not_without(tmp_path):
    for at in range(12):
        path = tmp_path / "notes" / ("forget" if at < 4 else "retain") / f"{at}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        owner = f"{invented(at)} {invented(-at - 1)}"
        path.write_text(
            f"{owner} owns {invented(at + 50)} Mill. "
            + " ".join(f"It has {at * 20 + n} old sacks of flour in it." for n in range(8))
        )
    assert "Pass --model" in raquel2("build", tmp_path / "notes", "--data", tmp_path / "data").err
    with StandIn() as server:
        build(tmp_path / "data", tmp_path / "notes", "--model", "stand-in", "--endpoint", server.url)
    qa = open_release(tmp_path / "data" / "release")["notes"].source_qa().collect()
    assert qa.filter(split="forget")["document_id"].sort().to_list() == [f"forget/{at}.txt" for at in range(4)]
    assert pl.read_parquet(tmp_path / "data/assets/notes/articles.parquet").height == 12
