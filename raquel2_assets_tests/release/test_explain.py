import shutil
import tomllib
from pathlib import Path

import polars as pl
import pytest

from raquel2_assets.assets.graph import project_definitions
from raquel2_assets.assets.instance import open_instance
from raquel2_assets.assets.tracing import record_runs
from raquel2_assets.release.explain import explain
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.commands import build, raquel2
from raquel2_assets_tests.worlds import write_town


@pytest.fixture
def release(demo):
    return demo[0] / "release"


def test_a_fact_and_its_row_lead_to_just_the_records_that_rest_on_them(release):
    benchmark = open_benchmark(release)
    facts, records = benchmark.facts().collect().to_dicts(), benchmark.records().collect().to_dicts()
    for fact in facts[::40]:
        resting = {record["record_id"] for record in records if fact["fact_id"] in record["causal_fact_ids"]}
        assert {record["record_id"] for record in explain(release, fact["fact_id"]).records} == resting
        row = fact["qa_indices"][0]
        stated = {other["fact_id"] for other in facts if row in other["qa_indices"]}
        resting = [record["record_id"] for record in records if stated.intersection(record["causal_fact_ids"])]
        assert sorted(record["record_id"] for record in explain(release, f" QA:{row}").records) == sorted(resting)


def test_it_says_why_a_fact_gave_no_record_and_a_row_no_fact(demo, release, tmp_path):
    benchmark = open_benchmark(release)
    for fact in benchmark.facts().filter(pl.col("status") != "ok").collect().unique("status").to_dicts():
        assert f"No record rests on it: {fact['status']}" in raquel2("explain", release, fact["fact_id"]).out
    unusable = benchmark.source_qa().filter(~pl.col("usable_standalone")).collect().row(0, named=True)
    out = raquel2("explain", release, f"qa:{unusable['qa_index']}").out
    assert f"cannot be answered alone: {unusable['quality_flags'][0]}" in out

    stating = benchmark.facts().collect()["qa_indices"].explode().implode()
    silent = benchmark.source_qa().filter("usable_standalone", ~pl.col("qa_index").is_in(stating)).collect()
    copy, row = shutil.copytree(release, tmp_path / "copy"), f"qa:{silent['qa_index'][0]}"
    assert "the extractor found nothing in it" in raquel2("explain", copy, row, "--data", demo[0]).out
    assert "name it with --data" in raquel2("explain", copy, row, "--data", tmp_path).out


@pytest.mark.parametrize(
    ("given", "message"), [("qa:9999", "Its rows are qa:0 to qa:307"), ("1", "written qa:1"), ("qa:x", "no such fact")]
)
def test_a_wrong_id_gets_advice(release, given, message):
    run = raquel2("explain", release, given)
    assert run.status == 2 and message in run.err


def test_the_correction_can_be_pasted_and_each_asset_leads_to_the_run_that_made_it(tmp_path):
    data, arguments = tmp_path / "data", write_town(tmp_path, size=9)
    build(data, *arguments, history=True)
    old = shutil.copytree(data / "release", tmp_path / "old")
    fact = open_benchmark(old).facts().filter(relation="birth_year").collect().row(0, named=True)
    out = raquel2("explain", old, fact["fact_id"], "--data", data).out
    pasted = out[out.index("[[corrections]]") : out.index("\nRuns that made ")]
    assert tomllib.loads(pasted)["corrections"][0]["value"] == fact["value"]
    with (data / "definitions" / "town.toml").open("a") as definition:
        definition.write(f"\n{pasted}")
    build(data, *arguments, history=True)

    with open_instance(data) as history:
        second, first = (run.run_id for run in history.get_runs())
    out = raquel2("explain", data / "release", f"qa:{fact['qa_indices'][0]}").out
    assert "Rejected: retracted: say why" in out
    assert f"/runs/{first}  source_qa, paraphrases\n" in out and f"/runs/{second}  facts, " in out
    assert f"http://127.0.0.1:3000/runs/{first}  every asset" in raquel2("explain", old, "qa:0", "--data", data).out

    build(data, *arguments, "--name", "village")
    kept = open_benchmark(data / "release", "town").facts().collect()["fact_id"][0]
    assert "is in town and in village" in raquel2("explain", data / "release", kept).err
    assert kept in raquel2("explain", data / "release", kept, "--benchmark", "village").out


def test_the_uis_job_gives_the_commands_answer(demo, release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record_runs(Path("data"), open_benchmark(release).entry.build_id, {"release": "of-another-folder"})
    with monkeypatch.context() as loading:
        loading.setenv("RAQUEL2_DATA", str(demo[0]))
        job = project_definitions().resolve_job_def("explain")
    result = job.execute_in_process({"ops": {"look_up": {"config": {"id": "qa:0"}}}})
    (output,) = (event.step_output_data for event in result.all_events if event.is_successful_output)
    assert raquel2("explain", release, "qa:0", "--all").out in output.metadata["explanation"].value
