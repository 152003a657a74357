"""The manual's table of changes. They are made one after another, to one benchmark."""

import json
import re
import runpy
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from raquel2_assets.assets import graph, question_steps, resources
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.reuse import materialize
from raquel2_assets.benchmarks.saved import link_definition
from raquel2_assets.hashing import content_id
from raquel2_assets.llm import prompt
from raquel2_assets_tests.assets.staleness import Ui, made_again, new_history
from raquel2_assets_tests.commands import published_bytes
from raquel2_assets_tests.llm.stand_in import ScriptedModel, obliging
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


def table_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "pipeline.md").read_text(encoding="utf-8")
    lines = re.search(r"^\| Change \|.*?\n\n", page, re.M | re.S)[0].strip().splitlines()[2:]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def assets_named(cell, ui):
    named = re.findall(r"`(\w+)`( onward)?", cell)
    return {asset for name, onward in named for asset in (ui.onward(name) if onward else [name])}


def open_model(settings, cache):
    """Its rewordings depend on its name and on the instructions, as a real model's do."""

    def respond(body):
        tail = "".join("aeiou"[int(digit, 16) % 5] for digit in content_id(settings.name, body["messages"][0])[:6])
        return re.sub("please|if you would", rf"\g<0> {tail}", json.dumps(obliging(body)))

    return closing(ScriptedModel(cache, respond, name=settings.name))


@pytest.fixture
def changes(tmp_path, edit_package, monkeypatch):
    write_town(tmp_path, size=9)
    (tmp_path / "town.toml").write_text(DEFINITION)
    link_definition(tmp_path / "data", "town", tmp_path / "town.toml")
    facts = [json.loads(line) for line in (tmp_path / "facts.jsonl").read_text().splitlines()]
    years = [fact for fact in facts if fact["relation"] == "birth_year"]
    assets = tmp_path / "data" / "assets" / "town"

    def edit(name, old, new):
        text = (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new, 1))

    def correct():
        wrong = "".join(f'{part} = "{years[2][part]}"\n' for part in ("subject", "relation", "value"))
        edit("town.toml", "[model]", f'[[corrections]]\n{wrong}reason = "misread"\n\n[model]')

    def edit_prompt():
        edited = edit_package("llm/prompts/paraphrase.toml", 'instructions = """', 'instructions = """Be brief. ')
        monkeypatch.setattr(prompt, "__file__", str(edited.parents[1] / "prompt.py"))
        prompt._load.cache_clear()

    def edit_balancing():
        edited = edit_package("queries/balance.py", "lottery(", "lottery('anew', ")
        monkeypatch.setattr(question_steps, "balance_records", runpy.run_path(str(edited))["balance_records"])

    def edit_the_rest():
        for name in ("api.py", "new.py", "extras.py", "assets/evaluation_new.py", "evaluation/__init__.py"):
            edit_package(name, "", "ADDED = 1\n")
        edit_package("queries/labels.py", "\n\n\ndef ", "\n\n\ndef unused(): ...\n\n\ndef ")
        edit_package("llm/prompts/facts.toml", 'instructions = """', 'instructions = """Be brief. ')

    forget = json.dumps(list(dict.fromkeys(fact["subject"] for fact in facts))[:4])
    yield {
        "Nothing": lambda: None,
        "The seed": lambda: edit("town.toml", "seed = 0", "seed = 1"),
        "The forget set": lambda: edit("town.toml", "[source]", f"[source]\nforget_subjects = {forget}"),
        "A value in one source row": lambda: edit("town.jsonl", f'"{years[0]["value"]}"', '"1901"'),
        "Other words in one source row": lambda: edit("town.jsonl", "'s book?", "'s book, then?"),
        "A relation": lambda: edit("town.toml", 'type = "name"', 'type = "name"\ncoincidental = true'),
        "A correction": correct,
        "The prompt for paraphrases": edit_prompt,
        "The model, where it reads no facts": lambda: edit("town.toml", '"first"', '"second"'),
        "The code of balancing": edit_balancing,
        "Code that no asset reaches": edit_the_rest,
        "A deleted `null.duckdb`": (assets / "null.duckdb").unlink,
        "A damaged `labelled_records.parquet`": lambda: (assets / "labelled_records.parquet").write_bytes(b"damaged"),
        "A deleted file of the release": lambda: next(tmp_path.glob("data/release/data/facts/*")).unlink(),
    }
    prompt._load.cache_clear()


def built_from_nothing(definition, data):
    steps = graph.steps_of(definition)
    with open_model(definition.model, data / "model-cache") as model:
        for step in steps.values():
            materialize(step, BuildSettings(data=str(data)).build(definition, lambda: model), steps, "run")
    return published_bytes(data / "release")


def test_each_change_redoes_what_the_manual_says(changes, tmp_path, monkeypatch):
    data, history, unsynced_in_turn = tmp_path / "data", new_history(), set()

    def watched(step, *more):
        unsynced_in_turn.update(ui.unsynced(step.name))
        return materialize(step, *more)

    # Running each label again would take half of this test's time, and has tests of its own.
    quicker = [replace(step, checks=()) if step is question_steps.LABELLED else step for step in graph._STEPS]
    monkeypatch.setattr(graph, "_STEPS", quicker)
    monkeypatch.setattr(resources, "open_model", open_model)
    monkeypatch.setattr(graph, "materialize", watched)
    ui = Ui(history, data, "town")
    assert made_again(ui.materialize()) == ui.onward("source_qa")
    expected = published_bytes(data / "release")

    table = table_in_the_manual()
    assert [change for change, _, _ in table] == list(changes)
    for number, (change, unsynced, redone) in enumerate(table):
        changes[change]()
        ui = Ui(history, data, "town")
        assert ui.unsynced() == assets_named(unsynced, ui), change
        unsynced_in_turn.clear()
        # When an asset's turn comes, Dagster finds it stale exactly if it has to be made.
        assert made_again(ui.materialize()) == assets_named(redone, ui) == unsynced_in_turn, change
        assert ui.unsynced() == set(), change
        if redone and not change.startswith(("A deleted", "A damaged")):
            before, expected = expected, built_from_nothing(ui.definition, tmp_path / f"fresh-{number}")
            assert expected != before, change
        assert published_bytes(data / "release") == expected, change
