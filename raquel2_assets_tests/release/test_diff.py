"""A user's corpus is built, corrected in its saved definition, built again, and compared."""

import json
import shutil

import polars as pl
import pytest

from raquel2_assets.files import write_parquet
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.diff import diff_releases, record_changes
from raquel2_assets.release.layout import SOURCE_CONFIG
from raquel2_assets.release.manifest import read_manifest, write_manifest
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.commands import build, raquel2
from raquel2_assets_tests.worlds import town, write_town

SUBJECT, CITY = town()[0].subject, town(12, 3)[0].values[0]
CORRECTION = f"""
[[corrections]]
subject = "{SUBJECT}"
relation = "city"
value = "{CITY}"
reason = "It is only where they work."
replacement = {{ value = "Trondheim" }}
"""


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corrected")
    arguments, corpus, saved = write_town(folder), folder / "town.jsonl", folder / "definitions" / "town.toml"
    corpus.write_text(corpus.read_text().replace(f'"{CITY}"', f'"{CITY}, or rather Trondheim"', 1))
    build(folder, *arguments, "--out", folder / "old")
    saved.write_text(edited := saved.read_text() + CORRECTION)
    build(folder, *arguments, "--out", folder / "new")
    assert saved.read_text() == edited
    return folder / "old", folder / "new"


def balanced(release):
    return open_benchmark(release).records().filter("in_balanced_set").collect()


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_correction_shows_in_the_definition_the_facts_and_the_records(releases, tmp_path):
    run = raquel2("diff", *releases, "--json", tmp_path / "diff.json")
    [found] = json.loads((tmp_path / "diff.json").read_text())["benchmarks"]
    assert [setting["key"] for setting in found["settings"]] == [f"corrections.({SUBJECT}, city, {CITY})"]
    assert not any(found["source_rows"].values())
    assert f"- ({SUBJECT}, city, {CITY}) forget\n  + ({SUBJECT}, city, Trondheim) forget" in run.out
    assert "Scores comparable: after rescoring" in run.out
    old, new = (open_benchmark(release).records().collect() for release in releases)
    assert set(found["records"]["added"]) == set(new["record_id"]) - set(old["record_id"]) != set()
    # The look-up has a new answer and so a new id, but a reply to it still holds.
    [before], [after] = (
        records.filter(pl.col("subjects").list.first() == SUBJECT, template_id="lookup:city")["record_id"]
        for records in (old, new)
    )
    assert found["reusable"][after] == before != after
    assert {*found["reusable"], *found["to_ask"]} == set(balanced(releases[1])["record_id"])


def test_a_release_is_the_same_as_itself(releases):
    [found] = diff_releases(releases[0], releases[0]).benchmarks
    assert (found.comparable, found.settings, found.to_ask) == ("yes", [], [])


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("relabelled", {"classification": pl.lit("other"), "question": pl.lit("Reworded too?")}),
        ("moved", {"in_balanced_set": False}),
        ("reworded", {"question_variants": pl.col("question_variants").list.reverse()}),
        ("reannotated", {"slice": pl.lit("other")}),
    ],
)
def test_a_record_that_keeps_its_id_is_counted_once(releases, kind, change):
    old = balanced(releases[0])
    found = record_changes(old, pl.concat([old.head(1).with_columns(**change), old.slice(1)])).by_kind()
    assert {name: ids for name, ids in found.items() if ids} == {kind: [old["record_id"][0]]}


def with_source(release, folder, change):
    copy, manifest = shutil.copytree(release, folder / "copy"), read_manifest(release)
    [file] = (file for file in manifest.benchmarks["town"].files if file.config == SOURCE_CONFIG)
    write_parquet(change(pl.read_parquet(copy / file.path)), copy / file.path)
    file.sha256 = file_sha256(copy / file.path)
    write_manifest(manifest, copy)
    return copy


def test_an_inserted_row_is_one_change_though_every_index_moves(releases, tmp_path):
    def repeat_first(qa):
        return pl.concat([qa.head(1), qa]).with_columns(qa_index=pl.int_range(pl.len()))

    [found] = diff_releases(releases[0], with_source(releases[0], tmp_path, repeat_first)).benchmarks
    assert dict(found.source_rows) == {"added": [1], "removed": [], "resplit": [], "paraphrased": []}
    assert found.comparable == "no"


def test_another_forget_set_is_another_task(releases, tmp_path):
    copy = with_source(releases[0], tmp_path, lambda qa: qa.with_columns(split=pl.lit("retain")))
    [found] = diff_releases(releases[0], copy).benchmarks
    assert (found.source_rows.resplit, found.comparable) == (list(range(9)), "no")


def echoes(release):
    """A reply to everything that can be asked, which repeats its question."""
    benchmark, rows = open_benchmark(release), {}
    for record in balanced(release).iter_rows(named=True):
        for variant, text in ((None, record["question"]), *enumerate(record["question_variants"])):
            rows[record["record_id"], variant] = text
    return rows | {(f"qa:{at}", 0): text for at, text in enumerate(benchmark.source_qa().collect()["question"])}


def carried(releases, folder, rows):
    (folder / "old.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return raquel2("diff", *releases, "--predictions", folder / "old.jsonl", "--out", folder / "new.jsonl")


def test_replies_to_the_same_words_are_carried_over_and_the_rest_is_listed(releases, tmp_path):
    old, new = map(echoes, releases)
    rows = [{"record_id": key[0], "variant": key[1], "prediction": text} for key, text in old.items()]
    rows[-1] |= {"prediction": None, "error": "timed out"}
    (tmp_path / "old.run.json").write_text('{"method": "NPO"}')
    assert carried(releases, tmp_path, rows).status == 0
    kept = {(row["record_id"], row["variant"]): row["prediction"] for row in lines(tmp_path / "new.jsonl")}
    left = {(row["record_id"], row["variant"]): row["question"] for row in lines(tmp_path / "new.to-ask.jsonl")}
    assert kept | left == new
    assert len(kept) + len(left) == len(new)
    assert set(left.values()) & set(old.values()) == {list(old.values())[-1]}
    run = json.loads((tmp_path / "new.run.json").read_text())
    assert (run["method"], run["build_id"]) == ("NPO", open_benchmark(releases[1]).entry.build_id)


def test_a_log_probability_is_not_carried_to_another_answer(releases, tmp_path):
    rows = [{"record_id": one, "prediction": "", "true_logprob": -1.5} for one in balanced(releases[0])["record_id"]]
    assert "lose their log-probabilities" in carried(releases, tmp_path, rows).out
    found = pl.read_ndjson(tmp_path / "new.jsonl").join(balanced(releases[1]), on="record_id")
    assert set(found.filter(answer="Trondheim")["true_logprob"]) == {None}
    assert -1.5 in found["true_logprob"]


@pytest.mark.parametrize(
    ("files", "record_id", "message"),
    [
        ({}, "0123456789abcdef", "data row 1: town in"),
        ({"old.run.json": '{"build_id": "another"}'}, "qa:0", "was made on the build another"),
        ({"new.jsonl": "mine"}, "qa:0", "new.jsonl exists"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(releases, tmp_path, files, record_id, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    run = carried(releases, tmp_path, [{"record_id": record_id, "prediction": "Lima"}])
    assert (run.status, message in run.err) == (2, True)
    assert {path.name for path in tmp_path.iterdir()} == {"old.jsonl", *files}


def test_benchmarks_of_different_names_are_compared_if_each_is_alone_or_named(releases, demo):
    for benchmark in (None, "town:demo"):
        [found] = diff_releases(releases[0], demo[0] / "release", benchmark).benchmarks
        assert (found.old_name, found.new_name, found.reusable) == ("town", "demo", {})
    assert "no benchmark 'twon'. Did you mean 'town'" in raquel2("diff", *releases, "--benchmark", "twon").err
