import datasets
import polars as pl
import pyarrow.parquet as pq
import yaml

from raquel2_assets.benchmarks.corrections import Correction
from raquel2_assets.release.card import render_card
from raquel2_assets.release.layout import RECORD_COLUMNS
from raquel2_assets.release.manifest import read_manifest
from raquel2_assets.release.reader import open_release
from raquel2_assets_tests.commands import build, published_bytes, raquel2
from raquel2_assets_tests.worlds import write_town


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


def test_a_folder_with_someone_elses_readme_is_refused(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    run = raquel2("build", "--data", tmp_path / "data", "--out", tmp_path)
    assert (run.status, (tmp_path / "README.md").read_text()) == (2, "mine")
    assert "is no release" in run.err


def test_a_release_names_no_local_path(demo):
    published = published_bytes(demo[0] / "release")
    assert not [name for name, content in published.items() if str(demo[0]).encode() in content]


def test_corrections_are_on_the_card_as_text(first_town):
    manifest = read_manifest(first_town)
    wrong = {"subject": "Di Moreau", "relation": "city", "value": "Lyon", "reason": "a | <b>"}
    corrections = [Correction(**wrong), Correction(**wrong, replacement={"value": "Nice"})]
    manifest.benchmarks["town"].definition["corrections"] = [found.model_dump(mode="json") for found in corrections]
    assert (
        "| Di Moreau | city | Lyon | retracted | a \\| \\<b\\> |\n"
        "| Di Moreau | city | Lyon | replaced by (Di Moreau, city, Nice) | a \\| \\<b\\> |\n"
    ) in render_card(manifest)


def test_a_definitions_text_stays_text_on_the_card(tmp_path):
    write_town(tmp_path)
    about = '[about]\nlicense = "a: b"\ncaveats = ["<script>x</script> [a](b) | {{ 1 + 1 }}\\n---\\n# h"]\n'
    (tmp_path / "odd.toml").write_text(f'facts = "facts.jsonl"\n{about}[source]\npath = "town.jsonl"\n')
    build(tmp_path / "data", tmp_path / "odd.toml")
    card = (tmp_path / "data" / "release" / "README.md").read_text(encoding="utf-8")
    assert yaml.safe_load(card.split("---\n")[1])["license"] == ["other"]
    assert r"- \<script\>x\</script\> \[a\](b) \| {{ 1 + 1 }} --- \# h" in card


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
