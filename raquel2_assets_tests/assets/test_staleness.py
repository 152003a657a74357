"""What the UI shows after builds from the command line and the Launchpad."""

import shutil
from contextlib import closing

import pytest

from raquel2_assets.assets import launch
from raquel2_assets.assets.catalog import known_benchmarks
from raquel2_assets.assets.graph import shown_versions, steps_of
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.reuse import materialize
from raquel2_assets.assets.watching import Watcher
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.targets import resolve_targets
from raquel2_assets.llm.request import Completion
from raquel2_assets.release.reader import open_release
from raquel2_assets.sources import hub
from raquel2_assets_tests.assets.staleness import Ui, made_again
from raquel2_assets_tests.commands import build
from raquel2_assets_tests.llm.stand_in import ScriptedModel, obliging
from raquel2_assets_tests.worlds import write_town


def test_the_ui_follows_a_users_corpus_through_its_builds(tmp_path):
    data, arguments = tmp_path / "data", write_town(tmp_path, size=9)
    build(data, *arguments, history=True)
    with launch._open_instance(data) as history:
        assert "[relations.city" in (data / "definitions" / "town.toml").read_text()
        assert Ui(history, data, "town").unsynced() == set()

        build(data, "town", "--seed", 4, history=True)
        build(data, *arguments, "--name", "village")
        ui = Ui(history, data, "town")
        assert (ui.definition.seed, ui.unsynced()) == (4, set())

        metadata = ui.materialize(seed=7, out=str(tmp_path / "out"))
        assert open_release(tmp_path / "out")["town"].entry.definition["seed"] == 7
        seeded = {"candidate_queries", "question_variants", "balanced_splits", "release"}
        assert ui.unsynced() == seeded == {asset for asset in metadata if "overridden" in metadata[asset]}
        assert made_again(metadata) == ui.onward("candidate_queries")

        shutil.rmtree(data / "assets")
        assert Ui(history, data, "town").unsynced() == ui.onward("source_qa")


def test_the_options_of_the_last_build_are_remembered_until_the_next(tmp_path, monkeypatch):
    def after(name=None, **overrides):
        (target,) = resolve_targets(["tofu"], name, Overrides(**overrides), tmp_path)
        target.remember(tmp_path, target.definition.vocabulary)
        monkeypatch.chdir(tmp_path.parent)
        assert target.definition in known_benchmarks(tmp_path)
        return target.definition

    monkeypatch.chdir(tmp_path)
    given = {"source": tmp_path.relative_to(tmp_path) / "copy", "model": "m", "endpoints": ["http://127.0.0.1:9"]}
    assert after(**given, forget="forget01", seed=3).source.path == tmp_path / "copy"
    assert after().model is None
    assert after("small", forget="forget01").name == "small"


def test_loading_the_graph_does_not_ask_the_hub_and_survives_a_lost_source(tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "commit_of", lambda *_: pytest.fail("It asked the hub."))
    (tmp_path / "lost.toml").write_text('[source]\npath = "lost.csv"\n')
    on_hub, lost = resolve_targets(["hf://some/qa@main", str(tmp_path / "lost.toml")], None, Overrides(), tmp_path)
    settings = BuildSettings(data=str(tmp_path))
    assert shown_versions(on_hub.definition, settings)["source_qa"] != "unreadable"
    assert shown_versions(lost.definition, settings)["source_qa"] == "unreadable"


def test_the_ui_is_reloaded_for_a_change_that_it_would_show_and_for_no_other(tmp_path):
    def reloads():
        return [watcher.needs_reload() for _ in range(3)]

    corpus, *_ = write_town(tmp_path)
    watcher = Watcher(BuildSettings(data=str(tmp_path / "data")))
    assert reloads() == [False] * 3
    (target,) = resolve_targets([corpus], None, Overrides(), tmp_path / "data")
    target.remember(tmp_path / "data", target.definition.vocabulary)
    assert reloads() == [False, True, False]
    assert reloads() == [False] * 3
    (tmp_path / "town.jsonl").touch()
    assert reloads() == [False] * 3
    (tmp_path / "town.jsonl").write_text("")
    assert reloads() == [False, True, False]


def test_an_asset_on_which_a_server_failed_is_made_again(tmp_path):
    (target,) = resolve_targets(write_town(tmp_path)[:1], None, Overrides(model="m"), tmp_path)
    failures, steps = [Completion("", "server_error", 0, 0)], steps_of(target.definition)
    with closing(ScriptedModel(tmp_path, lambda body: failures.pop() if failures else obliging(body))) as model:
        own = BuildSettings(data=str(tmp_path)).build(target.definition, lambda: model)
        materialize(steps["source_qa"], own, steps, "run")
        assert [materialize(steps["paraphrases"], own, steps, "run").reused for _ in range(3)] == [False, False, True]
