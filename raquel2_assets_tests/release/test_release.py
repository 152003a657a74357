import json
import shutil

import datasets
import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest
import yaml

from raquel2_assets.files import write_parquet
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.layout import RECORD_COLUMNS
from raquel2_assets.release.reader import open_release
from raquel2_assets_tests.commands import build, published_bytes, raquel2
from raquel2_assets_tests.worlds import write_town


@pytest.fixture(scope="module")
def built_town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build(folder / "data", *write_town(folder))
    return folder / "data" / "release"


@pytest.fixture
def release(built_town, tmp_path):
    return shutil.copytree(built_town, tmp_path / "copy")


def test_datasets_reads_every_config_and_split(demo, tmp_path):
    release = demo[0] / "release"
    files = open_release(release)["demo"].entry.files
    assert {file.config for file in files} == {"demo", "source-qa", "facts"}
    for file in files:
        loaded = datasets.load_dataset(str(release), file.config, split=file.split, cache_dir=str(tmp_path))
        assert loaded.num_rows == file.rows > 0
        assert file.config != "demo" or tuple(loaded.column_names) == RECORD_COLUMNS
        schema = str(pq.read_schema(release / file.path))
        assert "large_" not in schema and ": null" not in schema


def test_datasets_gives_fresh_rows_after_a_rebuild_in_place(tmp_path):
    def questions(seed):
        build(tmp_path / "data", *write_town(tmp_path), "--seed", seed, "--name", "my-town")
        loaded = datasets.load_dataset(str(release), "my-town", split="affected", cache_dir=str(tmp_path / "cache"))
        return list(loaded["question"])

    release = tmp_path / "data" / "release"
    first, second = questions(0), questions(1)
    benchmark = open_release(release)["my-town"]
    assert (
        first
        != second
        == benchmark.records().filter("in_balanced_set", classification="affected").collect()["question"].to_list()
    )
    assert {path for path in published_bytes(release) if path.endswith(".parquet")} == {
        file.path for file in benchmark.entry.files
    }


def test_a_release_holds_every_benchmark_built_into_it_and_keeps_other_files(release, tmp_path):
    (release / "data" / "town" / "notes.txt").write_text("mine")
    (release / "README.md").write_text("my card")
    for name in ("other", "town"):
        build(tmp_path / "data", *write_town(tmp_path), "--name", name, "--seed", 5, "--out", release)
    assert list(open_release(release)) == ["other", "town"]
    assert (release / "data" / "town" / "notes.txt").read_text() == "mine"
    assert [path.read_text() for path in release.glob("*.bak")] == ["my card"]
    assert raquel2("verify", release).status == 0


def test_a_folder_with_someone_elses_readme_is_refused(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    run = raquel2("build", "--data", tmp_path / "data", "--out", tmp_path)
    assert (run.status, (tmp_path / "README.md").read_text()) == (2, "mine")
    assert "is no release" in run.err


def test_a_release_names_no_local_path(built_town):
    assert not [
        name for name, content in published_bytes(built_town).items() if str(built_town.parents[1]).encode() in content
    ]


def test_a_definitions_text_stays_text_on_the_card(tmp_path):
    write_town(tmp_path)
    about = '[about]\nlicense = "a: b"\ncaveats = ["<script>x</script> [a](b) | {{ 1 + 1 }}\\n---\\n# h"]\n'
    (tmp_path / "odd.toml").write_text(f'facts = "facts.jsonl"\n{about}[source]\npath = "town.jsonl"\n')
    build(tmp_path / "data", tmp_path / "odd.toml")
    card = (tmp_path / "data" / "release" / "README.md").read_text(encoding="utf-8")
    assert yaml.safe_load(card.split("---\n")[1])["license"] == ["other"]
    assert r"- \<script\>x\</script\> \[a\](b) \| {{ 1 + 1 }} --- \# h" in card


def rewrite(release, split, change):
    """Change a table as someone would who also mends the manifest's hash."""
    manifest = json.loads((release / "manifest.json").read_text())
    file = next(
        file
        for file in manifest["benchmarks"]["town"]["files"]
        if split in (file["split"], file["config"]) and file["config"] != "source-qa"
    )
    write_parquet(pl.read_parquet(release / file["path"]).with_columns(change), release / file["path"])
    file["sha256"] = file_sha256(release / file["path"])
    (release / "manifest.json").write_text(json.dumps(manifest))


def delete_a_fact(release):
    with duckdb.connect(str(release / "databases" / "town" / "null.duckdb")) as connection:
        connection.execute("DELETE FROM facts WHERE fact_id = (SELECT min(fact_id) FROM facts)")


def a_table(release):
    return next((release / "data" / "town").glob("affected-*"))


DAMAGE = {
    "label": ("labels", lambda release: rewrite(release, "affected", pl.lit("unaffected").alias("classification"))),
    "answer": ("answers", lambda release: rewrite(release, "unaffected", pl.col("answer").str.reverse())),
    "mark": ("splits", lambda release: rewrite(release, "affected", ~pl.col("forget_dependent"))),
    "fact": ("grounding", lambda release: rewrite(release, "facts", pl.col("value").str.reverse())),
    "database": ("null_db", delete_a_fact),
    "missing table": ("file_hashes", lambda release: a_table(release).unlink()),
    "broken table": ("file_hashes", lambda release: a_table(release).write_bytes(b"PAR1")),
    "broken database": ("file_hashes", lambda release: (release / "databases/town/null.duckdb").write_bytes(b"x")),
    "card": ("file_hashes", lambda release: (release / "README.md").write_text("# Empty")),
}


@pytest.mark.parametrize("what", DAMAGE)
def test_verify_catches_a_changed(release, what):
    check, damage = DAMAGE[what]
    damage(release)
    run = raquel2("verify", release)
    assert run.status == 1
    assert f"FAIL town {check}" in run.out


def test_a_manifest_cannot_lead_out_of_its_folder(release):
    manifest = (release / "manifest.json").read_text().replace('"data/town/', '"../')
    (release / "manifest.json").write_text(manifest)
    run = raquel2("explain", release, "0")
    assert run.status == 2
    assert "leads out of the release" in run.err


def test_a_release_of_a_later_format_is_refused(release):
    (release / "manifest.json").write_text('{"generator": "raquel2", "format": 2}')
    assert "has format 2" in raquel2("verify", release).err


def test_explain_leads_from_a_record_to_its_sentences(demo):
    release = demo[0] / "release"
    records = open_release(release)["demo"].records().filter(query_type="lookup", slice="shared").collect()
    record = records.row(0, named=True)
    run = raquel2("explain", release, record["record_id"][:10])
    for shown in (record["question"], record["sql_query"], record["causal_fact_ids"][0], "(forget)", "(retain)"):
        assert shown in run.out
    assert "has no record 'xyz'" in raquel2("explain", release, "xyz").err
    assert "Several records" in raquel2("explain", release, "a").err


def test_a_forget_fact_is_tested_or_says_why_not(demo):
    benchmark = open_release(demo[0] / "release")["demo"]
    untested = benchmark.facts().filter(pl.col("untested_reason").is_not_null()).collect()
    assert untested.height == benchmark.entry.figures.facts["forget"] - benchmark.entry.figures.forget_facts_tested
    assert untested.filter(value="Brennick Falls")["untested_reason"].item().startswith("doubtful: retain row 227")
