import json
import shutil

import duckdb
import polars as pl
import pytest

from raquel2_assets.hashing import content_id
from raquel2_assets.release.manifest import read_manifest
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets.release.verify import run, verify_release
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.release.stored import contents, edit_manifest, forge, seal, table_of, write_copy


def first_failure(release):
    """The checks are lazy, so those after it cost nothing."""
    return next((finding.check for finding in run._findings(release) if not finding.outcome.passed), None)


def test_a_stored_release_of_format_1_opens_and_verifies_and_is_not_written_to(format_1):
    release = format_1 / "release"
    before = contents(release)
    verified = raquel2("verify", release)
    assert (verified.status, verified.out.splitlines()[-1]) == (0, "The release is as it was built.")
    assert "labels: 0 of 192 records" in verified.out
    benchmark = open_benchmark(release)
    record = benchmark.records().filter(query_type="lookup", answer="İzmir").collect().row(0, named=True)
    assert benchmark.run(record["sql_query"]) == {"aligned": [["İzmir"]], "null": []}
    assert contents(release) == before


def where(value, column, /, **conditions):
    """Changes one cell: that of the first row which meets the conditions."""
    meets = pl.all_horizontal(True, *(pl.col(name) == wanted for name, wanted in conditions.items()))
    value = value if isinstance(value, pl.Expr) else pl.lit(value)
    return pl.when(meets & (meets.cum_sum() == 1)).then(value).otherwise(column).alias(column)


def lookup(value, column):
    return where(value, column, query_type="lookup", answer="İzmir")


def another_subject(facts):
    renamed = where(content_id("Zed", "city", "Lyon"), "fact_id", value="Lyon"), where("Zed", "subject", value="Lyon")
    return facts.with_columns(renamed)


FORGERIES = {
    "label": ("splits", "affected", lookup("unaffected", "classification")),
    "mark": ("splits", "affected", lookup(False, "forget_dependent")),
    "answer": ("answers", "affected", lookup("Malmö", "answer")),
    "answer with more": ("answers", "affected", lookup("İzmir or Malmö", "answer")),
    "number": ("answers", "affected", where("1620 centimetres", "answer", answer="162 centimetres")),
    "unit": ("answers", "affected", where("162 metres", "answer", answer="162 centimetres")),
    "sentence": ("answers", "affected", lookup("It is Malmö.", "verbose_answer")),
    "question": ("questions", "affected", lookup("What is the capital of Peru?", "question")),
    "every wording": (
        "questions",
        "affected",
        [lookup("Where is Bo from?", "question"), lookup(["Where is Bo from?"], "question_variants")],
    ),
    "subjects": ("derived_columns", "affected", lookup(["Bo Lindqvist"], "subjects")),
    "build": ("derived_columns", "affected", lookup("0" * 16, "build_id")),
    "slice": ("figures", "affected", lookup("mixed", "slice")),
    "slices that keep the count": ("causal_facts", "affected", pl.col("slice").reverse()),
    "record id": ("labels", "affected", lookup("0" * 16, "record_id")),
    "null result": ("labels", "affected", lookup('[["İzmir"]]', "null_answer_values")),
    "lost record": ("figures", "affected", lambda rows: rows.remove(query_type="lookup", answer="İzmir")),
    "repeated record": ("one_answer", "affected", lambda rows: pl.concat([rows, rows.head(1)])),
    "fact": ("fact_ids", "facts", where("Paris", "value", value="Lyon")),
    "fact's number": ("fact_ids", "facts", where(200.0, "number", value="162")),
    "fact with its id": ("aligned_db", "facts", another_subject),
    "fact's split": ("fact_splits", "facts", where("retain", "split", value="İzmir")),
    "fact's rows": ("evidence", "facts", where(pl.lit([23], pl.List(pl.Int64)), "qa_indices", value="Lyon")),
    "source value": ("grounding", "source-qa", where("In Nice.", "answer", answer="In Lyon.")),
    "source number": ("evidence", "source-qa", where("163 centimetres.", "answer", answer="162 centimetres.")),
    "source date": ("evidence", "source-qa", where("On 4 May 1961.", "answer", answer="On 3 May 1961.")),
    "source split": ("fact_splits", "source-qa", where("retain", "split", qa_index=0)),
    "lost source row": ("evidence", "source-qa", lambda rows: rows.slice(1)),
    "repeated source row": ("source_rows", "source-qa", lambda rows: pl.concat([rows, rows.head(1)])),
    "lost column": ("readable", "affected", lambda rows: rows.drop("slice")),
    "column's type": ("readable", "affected", pl.col("in_balanced_set").cast(pl.String)),
    "empty cell": ("readable", "affected", lookup(None, "sql_query")),
    "result that is no JSON": ("readable", "affected", lookup("[[", "answer_values")),
}


@pytest.mark.parametrize("what", FORGERIES)
def test_a_change_is_found_although_every_hash_was_mended(town_release, what):
    check, table, change = FORGERIES[what]
    forge(town_release, table, change)
    assert first_failure(town_release) == check


def delete_a_fact(release):
    with duckdb.connect(release / "databases/town/null.duckdb") as connection:
        connection.execute("DELETE FROM facts WHERE value = 'Lyon'")


def edit_card(release, old, new, mend=False):
    card = (release / "README.md").read_text(encoding="utf-8")
    assert old in card
    if mend:
        seal(release, read_manifest(release), card.replace(old, new))
    else:
        (release / "README.md").write_bytes(card.replace(old, new).encode())


def without_benchmarks(release):
    (release / "manifest.json").write_text(json.dumps({"generator": "raquel2", "format": 1, "benchmarks": {}}))


DAMAGE = {
    "database": ("file_hashes", delete_a_fact),
    "broken database": ("file_hashes", lambda release: (release / "databases/town/null.duckdb").write_bytes(b"x")),
    "missing table": ("file_hashes", lambda release: table_of(release, "facts").unlink()),
    "stray table": ("stray_files", lambda release: (release / "data/town/more.parquet").touch()),
    "stray config": ("stray_files", lambda release: shutil.copytree(release / "data/town", release / "data/other")),
    "second header": ("stray_files", lambda release: (release / ".huggingface.yaml").touch()),
    "missing card": ("card", lambda release: (release / "README.md").unlink()),
    "card's text": ("card", lambda release: edit_card(release, "| 67 |", "| 76 |")),
    "card and its hash": ("card", lambda release: edit_card(release, "| 67 |", "| 76 |", mend=True)),
    "card's header": ("card", lambda release: edit_card(release, "split: affected\n", "split: x\n", mend=True)),
    "manifest": ("manifest_hash", lambda release: edit_manifest(release, lambda entry: entry["versions"].clear())),
    "empty manifest": ("manifest_hash", without_benchmarks),
}


@pytest.mark.parametrize("what", DAMAGE)
def test_damage_is_found(town_release, what):
    check, damage = DAMAGE[what]
    damage(town_release)
    assert first_failure(town_release) == check


def test_a_users_notes_and_the_line_ends_of_windows_are_no_damage(town_release):
    for name in ("notes.txt", "data/town/notes.txt", "data/my-corpus.parquet", "README.1234abcd.bak"):
        (town_release / name).write_text("mine")
    for path in (town_release / "README.md", town_release / "manifest.json"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert first_failure(town_release) is None


def test_a_failure_names_its_file_and_exits_with_1(town_release, without_limits):
    table = table_of(town_release, "affected")
    table.write_bytes(table.read_bytes()[:-100])
    verified = raquel2("verify", town_release)
    assert verified.status == 1
    assert f"FAIL town file_hashes: 1 of 6 files are missing or changed: data/town/{table.name}" in verified.out
    assert f"FAIL town readable: {table} is damaged" in verified.out


def test_a_build_that_ends_during_verify_is_not_taken_for_damage(town_release, second_town, monkeypatch):
    def with_a_build(work, *arguments, size):
        for finding in work(*arguments):
            if finding.check == "card" and contents(town_release) != contents(second_town):
                write_copy(second_town, town_release)
            yield finding

    monkeypatch.setattr(run, "run_with_limits", with_a_build)
    assert all(finding.outcome.passed for finding in verify_release(town_release))
