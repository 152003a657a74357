"""What a change makes again, seen only through the command, its files and Dagster's own records."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import raquel2_assets
from raquel2_assets_tests.commands import PROGRAM, build, published_bytes
from raquel2_assets_tests.llm.stand_in import StandIn, obliging
from raquel2_assets_tests.worlds import write_town

DEFINITION = """\
seed = 0
facts = "facts.jsonl"

[source]
path = "town.jsonl"

[sizes]
scale = 0.3

[model]
name = "first"

[relations.city]
type = "name"
"""
ORDER = (
    *("source_qa", "paraphrases", "facts", "aligned_db", "null_db", "candidate_queries"),
    *("labelled_records", "question_variants", "balanced_splits", "release"),
)


def onward(asset):
    return set(ORDER[ORDER.index(asset) :])


def made(printed):
    listed = re.search(r"Reused \d+ assets; made (.*)\.", printed)
    return set(listed[1].split(", ")) - {"none"} if listed else set(ORDER)


def by_its_name(body):
    """Rewordings that depend on the model, as real ones do."""
    return re.sub("please|if you would", rf"\g<0> {body['model']}", json.dumps(obliging(body)))


@pytest.fixture
def server():
    with StandIn(by_its_name) as server:
        yield server


def test_each_change_makes_again_only_what_it_touches(tmp_path, server):
    write_town(tmp_path, size=9)
    (tmp_path / "town.toml").write_text(DEFINITION)
    facts = [json.loads(line) for line in (tmp_path / "facts.jsonl").read_text().splitlines()]
    years = [fact for fact in facts if fact["relation"] == "birth_year"]
    wrong = "".join(f'{part} = "{years[2][part]}"\n' for part in ("subject", "relation", "value"))
    forget = json.dumps(list(dict.fromkeys(fact["subject"] for fact in facts))[:4])
    data, arguments = tmp_path / "data", (tmp_path / "town.toml", "--endpoint", server.url)
    edits = [
        ("town.toml", "seed = 0", "seed = 1", onward("candidate_queries")),
        ("town.toml", "[source]", f"[source]\nforget_subjects = {forget}", onward("source_qa")),
        ("town.jsonl", f'"{years[0]["value"]}"', '"1901"', onward("source_qa")),
        ("town.toml", 'type = "name"', 'type = "name"\ncoincidental = true', onward("facts")),
        ("town.toml", "[model]", f'[[corrections]]\n{wrong}reason = "misread"\n\n[model]', onward("facts")),
        (
            "town.jsonl",
            "'s book?",
            "'s book, then?",
            {"source_qa", "paraphrases", "facts", "candidate_queries", "question_variants", "release"},
        ),
        ("town.toml", '"first"', '"second"', {"paraphrases"} | onward("question_variants")),
    ]
    build(data, *arguments)
    calls = len(server.requests)
    assert made(build(data, *arguments).out) == set() and len(server.requests) == calls

    for name, old, new, expected in edits:
        before, text = published_bytes(data / "release"), (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new, 1))
        assert made(build(data, *arguments).out) == expected, new
        assert published_bytes(data / "release") != before, new

    build(tmp_path / "fresh", *arguments)
    expected = published_bytes(tmp_path / "fresh" / "release")
    assert published_bytes(data / "release") == expected

    (data / "assets/town/null.duckdb").unlink()
    (data / "assets/town/labelled_records.parquet").write_bytes(b"damaged")
    next(data.glob("release/data/facts/*")).unlink()
    assert made(build(data, *arguments).out) == {"null_db", "labelled_records", "release"}
    assert published_bytes(data / "release") == expected


def test_a_change_of_code_makes_its_stage_again_and_none_before_it(tmp_path):
    data, arguments = tmp_path / "data", write_town(tmp_path, size=9)
    build(data, *arguments)
    before = published_bytes(data / "release")
    package = shutil.copytree(Path(raquel2_assets.__file__).parent, tmp_path / "code" / "raquel2_assets")
    for file in ("cli/main.py", "evaluation/__init__.py"):
        (package / file).write_text((package / file).read_text() + "ADDED = 1\n")
    balance = package / "queries" / "balance.py"
    balance.write_text(balance.read_text().replace("(seed, record_id)", "(seed, 'anew', record_id)"))

    command = [*PROGRAM, "build", *arguments]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    again = made(subprocess.check_output(command, cwd=tmp_path, env=environment, text=True))
    assert "balanced_splits" in again and not again & {"source_qa", "facts", "aligned_db", "null_db"}
    assert published_bytes(data / "release") != before
