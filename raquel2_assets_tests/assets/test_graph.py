"""The assets as Dagster sees them."""

import dataclasses
import shutil
import tomllib
from pathlib import Path

import dagster as dg
import polars as pl
import pytest

import raquel2_assets
from raquel2_assets import api
from raquel2_assets.assets import corpus, facts, versions
from raquel2_assets.assets.graph import project_definitions
from raquel2_assets.assets.instance import open_instance
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.errors import UserError
from raquel2_assets.release.reader import open_release
from raquel2_assets_tests.commands import build, published_bytes, raquel2
from raquel2_assets_tests.llm.stand_in import Raw, StandIn, obliging
from raquel2_assets_tests.worlds import write_town

ASSETS = {
    *("source_qa", "paraphrases", "facts", "aligned_db", "null_db", "candidate_queries"),
    *("labelled_records", "question_variants", "balanced_splits", "release"),
}
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@pytest.fixture
def load(monkeypatch):
    """What `raquel2_assets.definitions` holds with these RAQUEL2_ variables."""

    def load(data, **variables):
        with monkeypatch.context() as loading:
            for name, text in (variables | {"data": data}).items():
                loading.setenv(f"RAQUEL2_{name.upper()}", str(text))
            return project_definitions()

    return load


@pytest.fixture
def data(town_data, tmp_path):
    return shutil.copytree(town_data.parent, tmp_path / "project") / "data"


def metadata_of(result):
    events = result.get_asset_materialization_events()
    return {event.asset_key.path[-1]: event.materialization.metadata for event in events}


def latest(instance, *key):
    return instance.get_latest_materialization_event(dg.AssetKey(key)).asset_materialization


def test_every_asset_of_a_built_in_benchmark_is_described_checked_and_leads_to_its_release(load, tmp_path):
    loaded = load(tmp_path)
    dg.Definitions.validate_loadable(loaded)
    graph = loaded.resolve_asset_graph()
    for name in ("demo", "tofu", "wmdp", "muse-news"):
        keys = dg.AssetSelection.groups(name.replace("-", "_")).resolve(graph)
        assert keys == dg.AssetSelection.assets([name, "release"]).upstream().resolve(graph)
        assert {key.path[1] for key in keys} >= ASSETS | ({"articles"} if name == "muse-news" else set())
        assert all(graph.get(key).description.startswith("One row") and graph.get(key).check_keys for key in keys)


def test_a_build_is_in_the_history_with_metadata_checks_and_lineage(demo):
    listed = tomllib.loads((Path(raquel2_assets.__file__).parent / "assets/lineage.toml").read_text(encoding="utf-8"))
    with open_instance(demo[0]) as instance:
        (run,) = instance.get_runs()
        assert (run.job_name, run.status) == ("build_demo", dg.DagsterRunStatus.SUCCESS)
        shown = {asset: latest(instance, "demo", asset).metadata for asset in ASSETS}
        events = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    checks = [event.dagster_event.event_specific_data for event in events]
    assert {"labels", "grounding", "answer_from_wording", "choice_position"} <= {check.check_name for check in checks}
    assert [check.check_name for check in checks if not check.passed] == []

    assert all(metadata["dagster/row_count"].value and metadata["preview"].records for metadata in shown.values())
    preview = [column.name for column in shown["balanced_splits"]["preview"].schema.columns]
    assert preview[:4] == ["record_id", "question", "answer", "classification"]
    assert all("question: " in row.data["for example"] for row in shown["paraphrases"]["rejected, by reason"].records)
    assert list(shown["release"])[:3] == ["affected questions", "unaffected questions", "seed"]
    for asset in ASSETS - {"source_qa", "release"}:
        sources = shown[asset]["dagster/column_lineage"].value.deps_by_column
        assert set(sources) == {column.name for column in shown[asset]["dagster/column_schema"].value.columns}, asset
        for column, wanted in listed.get(asset, {}).items():
            assert {f"{dep.asset_key.path[1]}.{dep.column_name}" for dep in sources[column]} == set(wanted)


def test_the_ui_shows_a_build_as_synced_until_a_run_or_the_source_differs(load, tmp_path):
    def unsynced():
        specs = [spec for spec in load(data).resolve_all_asset_specs() if spec.group_name == "town"]
        recorded = {spec.key: latest(history, *spec.key.path).tags["dagster/code_version"] for spec in specs}
        return {spec.key.path[1] for spec in specs if spec.code_version != recorded[spec.key]}

    data = tmp_path / "data"
    build(data, *write_town(tmp_path, size=9), "--seed", 4, history=True)
    with open_instance(data) as history:
        assert unsynced() == set()
        config = QUIET | {"resources": {"settings": {"config": {"seed": 7}}}}
        shown = metadata_of(load(data).resolve_job_def("build_town").execute_in_process(config, history))
        assert open_release(data / "release")["town"].entry.definition["seed"] == 7 == shown["release"]["seed"].value
        assert (
            shown["release"]["reused from earlier runs"].value == "source_qa, paraphrases, facts, aligned_db, null_db"
        )
        seeded = {"candidate_queries", "question_variants", "balanced_splits", "release"}
        assert unsynced() == seeded == {asset for asset in shown if "overridden" in shown[asset]}
        (tmp_path / "town.jsonl").unlink()
        assert unsynced() == seeded | {"source_qa"}


def test_the_saved_definition_gives_the_same_bytes_through_dagster_in_another_folder(load, town_data, tmp_path):
    config = QUIET | {"resources": {"settings": {"config": {"data": str(tmp_path)}}}}
    assert load(town_data).resolve_job_def("build_town").execute_in_process(config).success
    assert published_bytes(tmp_path / "release") == published_bytes(town_data / "release")


def test_the_release_refuses_a_stale_asset_and_says_what_works(load, data):
    job = load(data, seed=3).resolve_job_def("build_town")
    with pytest.raises(dg.Failure, match=r"town/.* other inputs or settings. Materialize all of town"):
        job.execute_in_process(QUIET, asset_selection=[dg.AssetKey(["town", "release"])])


def test_a_broken_forget_filter_blocks_the_release_in_this_run_and_the_next(load, data, monkeypatch):
    before, honest = published_bytes(data / "release"), facts.facts_of
    (data / "assets/town/null.duckdb").unlink()
    monkeypatch.setattr(facts, "facts_of", lambda side, table: honest("aligned", table))
    run = raquel2("build", "town", "--data", data)
    assert run.status == 1 and "town/null_db failed the check database_rows" in run.err
    with pytest.raises(dg.Failure, match="town/null_db failed a blocking check"):
        job = load(data).resolve_job_def("build_town")
        job.execute_in_process(QUIET, asset_selection=[dg.AssetKey(["town", "candidate_queries"])])
    assert published_bytes(data / "release") == before


def test_an_asset_on_which_a_server_failed_is_made_again(load, tmp_path):
    write_town(tmp_path)
    replies = iter([None] * 15 + [Raw(500)])
    with StandIn(lambda body: next(replies, None) or (obliging(body) if "response_format" in body else "OK")) as server:
        model = f'[model]\nname = "m"\nendpoints = ["{server.url}"]\nretries = 0\nconcurrency = 1\n'
        (tmp_path / "town.toml").write_text(f'[source]\npath = "town.jsonl"\n{model}')
        job = load(tmp_path / "data", benchmarks=tmp_path / "town.toml").resolve_job_def("build_town")
        keys = [dg.AssetKey(["town", name]) for name in ("source_qa", "paraphrases")]
        runs = [metadata_of(job.execute_in_process(QUIET, asset_selection=keys)) for _ in range(3)]
    assert [run["paraphrases"]["reused"].value for run in runs] == [False, False, True]


def test_an_asset_may_ask_not_to_be_reused(data, monkeypatch):
    honest = corpus.Output
    monkeypatch.setattr(corpus, "Output", lambda *a, **k: dataclasses.replace(honest(*a, **k), reusable=False))
    (data / "assets/town/paraphrases.parquet").unlink()
    build(data, "town")
    assert "made paraphrases, release." in build(data, "town").out


def test_a_local_model_takes_the_gpu_pool_and_a_server_does_not(load, tmp_path):
    def pooled(**variables):
        assets = load(tmp_path, benchmarks="demo", model="any", extractor="both", **variables).assets
        return {asset.key.path[1] for asset in assets if asset.op.pool == "gpu" and asset.key.path[0] == "demo"}

    assert pooled() == {"facts", "paraphrases", "question_variants"}
    assert pooled(endpoints="http://127.0.0.1:9/v1") == set()


def test_a_change_of_the_grader_makes_the_report_stale_and_no_model(load, tmp_path, monkeypatch):
    def code_versions():
        versions.code_hash.cache_clear()
        return {spec.key: spec.code_version for spec in load(tmp_path, benchmarks="demo").resolve_all_asset_specs()}

    before = code_versions()
    with monkeypatch.context() as edited:
        grader = next(path for path in versions._package_files() if path.startswith("evaluation/marking/"))
        edited.setitem(versions._package_files(), grader, "edited")
        after = code_versions()
    assert {key.path[-1] for key in before if before[key] != after[key]} == {"report", "attack_report"}
    assert code_versions() == before


def test_settings_come_from_the_environment(monkeypatch, tmp_path):
    for name, text in {
        "OUT": str(tmp_path),
        "SEED": "-4",
        "ENDPOINTS": "http://127.0.0.1:1,http://127.0.0.1:2",
    }.items():
        monkeypatch.setenv(f"RAQUEL2_{name}", text)
    settings = BuildSettings.from_environment()
    assert (settings.release, settings.overrides.seed, len(settings.overrides.endpoints)) == (tmp_path, -4, 2)


def test_just_the_listed_benchmarks_load_without_the_hub_and_a_mistake_in_one_fails_by_name(
    load, tmp_path, monkeypatch
):
    monkeypatch.setattr(versions, "source_fingerprint", lambda source: source.path or pytest.fail("It asked the hub."))
    (tmp_path / "a.toml").write_text('[source]\nrepository = "some/qa"\nrevision = "main"\n')
    (tmp_path / "b.toml").write_text('[source]\npath = "lost.csv"\n')
    listed = f"{tmp_path / 'a.toml'}, {tmp_path / 'b.toml'}"
    groups = {spec.group_name for spec in load(tmp_path, benchmarks=listed).resolve_all_asset_specs()}
    assert groups == {"a", "b", "a__evaluation", "b__evaluation", "a__attacks", "b__attacks"}
    (tmp_path / "b.toml").write_text('sed = 1\n[source]\npath = "lost.csv"\n')
    with pytest.raises(UserError, match=r"b\.toml: unknown key 'sed'"):
        load(tmp_path, benchmarks=listed)


def test_the_ui_shows_a_mistake_in_a_definition_and_a_first_build_that_failed(load, tmp_path):
    (tmp_path / "chat.csv").write_text("question,answer,split\nIs it so?,Yes.,forget\nIs it not?,No.,retain\n")
    assert raquel2("build", tmp_path / "chat.csv", "--data", tmp_path).status == 2
    (tmp_path / "definitions").mkdir(exist_ok=True)
    (tmp_path / "definitions/my-fleet.toml").write_text('sed = 1\n[source]\npath = "fleet.csv"\n')
    specs = load(tmp_path).resolve_all_asset_specs()
    assert {spec.key.path[1] for spec in specs if spec.group_name == "chat"} == ASSETS
    (broken,) = (spec for spec in specs if spec.group_name == "my_fleet")
    assert "Did you mean 'seed'?" in broken.description


def test_benchmarks_join_another_project_whose_assets_read_their_tables(town_data, tmp_path):
    read = {}

    @dg.asset(ins={name: dg.AssetIn(["fleet", name]) for name in ("facts", "null_db", "release")})
    def audit(settings: dg.ResourceParam[str], facts: pl.DataFrame, null_db: pl.DataFrame, release) -> None:
        read.update(settings=settings, facts=facts, null_db=null_db, release=release)

    mine = dg.Definitions(
        assets=[audit],
        resources={"io_manager": dg.InMemoryIOManager()} | dict.fromkeys(("settings", "models", "tables"), "mine"),
        executor=dg.multiprocess_executor,
        loggers={"json": dg.json_console_logger},
    )
    write_town(tmp_path)
    (tmp_path / "fleet.toml").write_text('facts = "facts.jsonl"\n[source]\npath = "town.jsonl"\n[sizes]\nscale = 0.2\n')
    ours = [api.definitions(target, data=tmp_path / "data") for target in (tmp_path / "fleet.toml", "demo")]
    job = dg.define_asset_job("nightly", dg.AssetSelection.assets(audit).upstream())
    merged = dg.Definitions.merge(mine, *ours, dg.Definitions(jobs=[job]))
    dg.Definitions.validate_loadable(merged)
    assert merged.resolve_job_def("nightly").execute_in_process().success

    built = api.load(tmp_path / "data/release")
    assert read["settings"] == "mine" and read["release"].equals(built.records)
    assert set(read["facts"]["fact_id"]) == set(built.facts["fact_id"]) > set(read["null_db"]["fact_id"])
