import tomllib
from pathlib import Path

import dagster as dg
import polars as pl
import pytest

from raquel2_assets.assets import lineage, question_steps
from raquel2_assets.assets.catalog import known_benchmarks
from raquel2_assets.assets.graph import build_definitions, steps_of
from raquel2_assets.assets.metadata import shown
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.storage import Storage
from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.targets import resolve_targets
from raquel2_assets_tests.commands import build, published_bytes, raquel2
from raquel2_assets_tests.worlds import write_town

GRAPH = {
    "source_qa": set(),
    "paraphrases": {"source_qa"},
    "facts": {"source_qa"},
    "aligned_db": {"facts"},
    "null_db": {"facts"},
    "candidate_queries": {"source_qa", "facts", "aligned_db", "null_db"},
    "labelled_records": {"candidate_queries", "facts", "aligned_db", "null_db"},
    "question_variants": {"labelled_records", "candidate_queries", "source_qa"},
    "balanced_splits": {"question_variants", "facts"},
    "release": {"source_qa", "paraphrases", "facts", "aligned_db", "null_db", "candidate_queries", "balanced_splits"},
}


def definitions(data, **settings):
    return build_definitions(known_benchmarks(data), BuildSettings(data=str(data), **settings))


def test_the_graph_of_each_built_in_benchmark(tmp_path):
    loaded = definitions(tmp_path)
    dg.Definitions.validate_loadable(loaded)
    found = {}
    for spec in loaded.resolve_all_asset_specs():
        found.setdefault(spec.group_name, {})[spec.key.path[1]] = {dep.asset_key.path[1] for dep in spec.deps}
        assert "row" in spec.description
    assert found == {
        **dict.fromkeys(("demo", "tofu", "wmdp"), GRAPH),
        "muse_news": GRAPH | {"articles": set(), "source_qa": {"articles"}},
    }


def test_a_build_is_in_the_history_with_metadata_and_checks(demo):
    with dg.DagsterInstance.from_config(str(demo[0] / "dagster")) as instance:
        (run,) = instance.get_runs()
        assert (run.job_name, run.status) == ("build_demo", dg.DagsterRunStatus.SUCCESS)
        assert not instance.telemetry_enabled
        for asset in GRAPH:
            metadata = instance.get_latest_materialization_event(
                dg.AssetKey(["demo", asset])
            ).asset_materialization.metadata
            assert metadata["dagster/row_count"].value > 0
            assert metadata["preview"].records and metadata["dagster/column_schema"].schema.columns
        events = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    checks = [event.dagster_event.event_specific_data for event in events]
    assert {"labels", "grounding", "answer_from_wording", "choice_position"} <= {check.check_name for check in checks}
    assert [check.check_name for check in checks if not check.passed] == []


def test_every_column_says_where_it_comes_from(demo):
    storage, steps = Storage(demo[0], "demo"), steps_of(load_definition(BUILTIN["demo"]))
    declared = tomllib.loads((Path(lineage.__file__).with_suffix(".toml")).read_text(encoding="utf-8"))
    for name in GRAPH.keys() - {"source_qa", "release"}:
        metadata = shown(steps[name], storage.receipt(name), storage, reused=False)
        sources = metadata["dagster/column_lineage"].deps_by_column
        assert set(sources) == {column.name for column in metadata["dagster/column_schema"].columns}, name
        for column, wanted in declared.get(name, {}).items():
            assert {f"{dep.asset_key.path[1]}.{dep.column_name}" for dep in sources[column]} == set(wanted)


@pytest.fixture
def town(tmp_path):
    build(tmp_path / "data", *write_town(tmp_path))


def test_the_saved_definition_gives_the_same_bytes_through_dagster_in_another_folder(town, tmp_path):
    loaded = build_definitions(known_benchmarks(tmp_path / "data"), BuildSettings(data=str(tmp_path / "elsewhere")))
    assert loaded.resolve_job_def("build_town").execute_in_process().success
    assert published_bytes(tmp_path / "elsewhere" / "release") == published_bytes(tmp_path / "data" / "release")


def test_the_release_refuses_a_stale_asset(town, tmp_path):
    job = definitions(tmp_path / "data", seed=3).resolve_job_def("build_town")
    with pytest.raises(dg.Failure, match=r"town/.* is missing or out of date"):
        job.execute_in_process(asset_selection=[dg.AssetKey(["town", "release"])])


def test_a_wrong_label_blocks_the_release(town, tmp_path, monkeypatch):
    before, honest = published_bytes(tmp_path / "data" / "release"), question_steps.label_candidates
    monkeypatch.setattr(
        question_steps,
        "label_candidates",
        lambda *given: honest(*given).with_columns(classification=pl.lit("affected")),
    )
    run = raquel2("build", *write_town(tmp_path), "--seed", 1, "--data", tmp_path / "data")
    assert run.status == 1
    assert "town/labelled_records failed the check" in run.err
    assert published_bytes(tmp_path / "data" / "release") == before


def test_a_local_model_takes_the_gpu_pool_and_a_server_does_not(tmp_path):
    def pooled(**overrides):
        (target,) = resolve_targets(["demo"], None, Overrides(model="any", extractor="both", **overrides), tmp_path)
        assets = build_definitions([target.definition], BuildSettings()).assets
        return {asset.key.path[1] for asset in assets if asset.op.pool == "gpu"}

    assert pooled() == {"facts", "paraphrases", "question_variants"}
    assert pooled(endpoints=["http://127.0.0.1:9/v1"]) == set()


def test_settings_come_from_the_environment(monkeypatch, tmp_path):
    for name, text in {
        "OUT": str(tmp_path),
        "SEED": "-4",
        "ENDPOINTS": "http://127.0.0.1:1,http://127.0.0.1:2",
    }.items():
        monkeypatch.setenv(f"RAQUEL2_{name}", text)
    settings = BuildSettings.from_environment()
    assert (settings.release, settings.overrides.seed, len(settings.overrides.endpoints)) == (tmp_path, -4, 2)
