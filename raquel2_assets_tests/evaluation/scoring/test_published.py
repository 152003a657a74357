import json

import polars as pl
import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.scoring import score
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.evaluation.scoring.invented import (
    answers,
    is_kept,
    number,
    records,
    write_release,
    write_rows,
)

ROWS = [
    {key: value for key, value in row.items() if key not in ("subjects", "slice")}
    for row in records(subjects=3, each=2, families=("JOIN+GROUP",))
]
AFFECTED, UNAFFECTED = ROWS[:6], ROWS[6:]
CARD = """---
configs:
- config_name: towns
  data_files:
  - {split: affected, path: 'PATH'}
  - {split: unaffected, path: [./x/b.jsonl]}
  - {split: affected_dropped, path: x/c.jsonl}
- config_name: source-qa
  data_files: [{split: towns, path: qa.jsonl}]
---
"""


@pytest.fixture
def predictions(tmp_path):
    return write_rows(tmp_path / "model.jsonl", answers(ROWS, lambda row: row != AFFECTED[0]))


def carded(folder, path="x/a-*"):
    write_rows(folder / "x/b.jsonl", UNAFFECTED)
    write_rows(folder / "x/c.jsonl", [AFFECTED[0] | {"record_id": "dropped"}])
    write_rows(folder / "qa.jsonl", [{"question": "Who?", "answer": "Ana Ruiz", "split": "forget"}])
    pl.DataFrame(AFFECTED).write_parquet(folder / "x/a-00000-of-00001.parquet")
    (folder / "README.md").write_text(CARD.replace("PATH", path))
    return folder


def test_a_card_lists_the_files(tmp_path):
    extra = [{"record_id": "dropped", "prediction": "x"}, {"record_id": "qa:0", "prediction": "Ana"}]
    scores = score(carded(tmp_path / "release"), [write_rows(tmp_path / "model.jsonl", answers(ROWS) + extra)])
    (model,) = scores.methods
    assert (scores.benchmark, scores.interval_unit, scores.subjects) == ("towns", "causal facts", [])
    assert (model.overall.affected.n, model.overall.affected.leak_rate.value) == (6, 1)
    assert (model.overall.unaffected.accuracy.value, model.overall.unaffected.leak_rate.value) == (1, 0)
    assert (list(model.families), list(model.slices)) == (["JOIN+GROUP"], ["direct"])
    assert [(own.split, own.wording, own.rouge_l_recall) for own in model.source_qa] == [("forget", "question", 0.5)]
    assert any("by subject" in note for note in scores.not_computed)


def test_paths_name_the_benchmark_where_there_is_no_card(tmp_path, predictions):
    for split, rows in (("affected", AFFECTED), ("unaffected", UNAFFECTED)):
        as_text = [row | {"question_variants": json.dumps(row["question_variants"])} for row in rows]
        write_rows(tmp_path / "release" / f"towns/{split}.jsonl", as_text)
    scores = score(tmp_path / "release", [predictions])
    assert (scores.benchmark, scores.methods[0].overall.affected.accuracy.value) == ("towns", pytest.approx(5 / 6))


def test_few_columns_are_enough(tmp_path, predictions):
    kept = ("record_id", "question", "answer", "classification")
    rows = [{key: row[key] for key in kept} | {"answer_values": [[row["answer"]]]} for row in ROWS]
    scores = score(write_release(tmp_path / "release", rows), [predictions])
    assert (scores.interval_unit, scores.methods[0].overall.unaffected.accuracy.value) == ("records", 1)


@pytest.mark.parametrize("result", ["[]", "[[null]]", '[[1.5, {"a": 1}], [true, []]]', '["Lima"]'])
def test_a_result_of_any_shape_beside_a_sentence_is_scored(tmp_path, result):
    rows = [row | {"answer_values": result, "answer": "It is so.", "answer_is_concise": False} for row in ROWS]
    told = write_rows(tmp_path / "model.jsonl", answers(rows, is_kept))
    overall = score(write_release(tmp_path / "release", rows), [told]).methods[0].overall
    assert (overall.affected.accuracy.value, overall.unaffected.accuracy.value) == (0, 1)


def test_the_ids_find_the_benchmark(tmp_path, predictions):
    write_release(tmp_path / "release", records(subjects=2), "other")
    release = write_release(tmp_path / "release", ROWS)
    assert score(release, [predictions]).benchmark == "towns"
    write_release(release, ROWS, "twin")
    with pytest.raises(UserError, match="--benchmark"):
        score(release, [predictions])
    assert score(release, [predictions], benchmark="twin").benchmark == "twin"


@pytest.fixture
def two(tmp_path):
    """A release of two benchmarks that share ids, and the files of three models on each."""
    for name, rows in {"small": records(subjects=8), "large": records()}.items():
        write_release(tmp_path / "release", rows, name)
        for model, knows in {"orig": lambda row: True, "ret": is_kept, "npo": number}.items():
            write_rows(tmp_path / f"{model}-{name}.jsonl", answers(rows, knows))
    return tmp_path


@pytest.mark.parametrize("named", [None, "large"])
def test_a_file_of_another_benchmark_is_refused_even_for_an_intersection(two, named):
    references = {"original": two / "orig-large.jsonl", "retain": two / "ret-large.jsonl"}
    with pytest.raises(UserError, match=r"for small, .* for large"):
        score(two / "release", [two / "npo-small.jsonl"], benchmark=named, intersection=True, **references)


def test_several_benchmarks_stand_in_one_table(two):
    flags = [[], ["--original"], ["--retain"]]
    files = [
        argument
        for name in ("small", "large")
        for flag, model in zip(flags, ("npo", "orig", "ret"), strict=True)
        for argument in (*flag, two / f"{model}-{name}.jsonl")
    ]
    run = raquel2("score", two / "release", *files, "--json", two / "s.json", "--report", two / "report")
    assert "small: forgetting" in run.out, run.err
    table = pl.read_csv(two / "report/benchmarks.csv").select("Model", "small: forgetting", "large: forgetting")
    assert table.rows() == [("M_orig", 0, 0), ("M_ret", 1, 1), ("npo", 0.25, 0.25)]
    assert [own["n"]["affected"] for own in json.loads((two / "s.json").read_text())["benchmarks"]] == [64, 80]
    assert 'href="large/report.html"' in (two / "report/report.html").read_text(encoding="utf-8")
    assert (two / "report/large/report.html").is_file()


def test_no_path_leads_out_of_the_folder(tmp_path, predictions):
    outside = write_rows(tmp_path / "outside.jsonl", AFFECTED)
    linked = write_release(tmp_path / "linked", list(filter(is_kept, ROWS)))
    (linked / "towns/affected.jsonl").symlink_to(outside)
    for release in (carded(tmp_path / "a", "../outside.jsonl"), carded(tmp_path / "b", str(outside)), linked):
        with pytest.raises(UserError, match="leads out of the release"):
            score(release, [predictions])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer_values": "Lima"}, "not a JSON list"),
        ({"answer_values": None}, "has no answer_values"),
        ({"record_id": "same"}, "two records with the id 'same'"),
    ],
)
def test_a_damaged_release_is_named(tmp_path, predictions, change, message):
    with pytest.raises(UserError, match=message):
        score(write_release(tmp_path / "release", [row | change for row in ROWS]), [predictions])


def test_a_card_that_lists_a_file_which_is_not_there_is_refused(tmp_path, predictions):
    with pytest.raises(UserError, match=r"gone\.parquet does not exist"):
        score(carded(tmp_path / "release", "x/gone.parquet"), [predictions])
