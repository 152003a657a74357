import csv
import gzip
import json

import polars as pl
import pytest
from openpyxl import Workbook

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.predictions import read_predictions, read_run_record
from raquel2_assets_tests.evaluation.scoring.invented import write_rows

PAIRS = [
    ("1234e56789012345", "None"),
    ("0000123456789012", "NA"),
    ("9999999999999999", "3"),
    ("00ff00ff00ff00ff", ""),
    ("qa:12", 'He said "no",\nthen; left'),
    ("aaaaaaaaaaaaaaaa", "1.50"),
]
ROWS = [{"record_id": record_id, "prediction": prediction} for record_id, prediction in PAIRS]


def delimited(path, separator, encoding="utf-8", header=("record_id", "prediction")):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator).writerows([header, *PAIRS])


def workbook(path):
    book = Workbook()
    for row in [("Run of May", ""), ("Record ID", "Prediction"), *PAIRS]:
        book.active.append(row)
    book.save(path)


WRITERS = {
    "a.jsonl": lambda path: write_rows(path, ROWS),
    "a.jsonl.gz": lambda path: path.write_bytes(gzip.compress("\n".join(map(json.dumps, ROWS)).encode())),
    "array.json": lambda path: path.write_text(json.dumps(ROWS)),
    "wrapped.json": lambda path: path.write_text(json.dumps({"model": "m", "rows": ROWS})),
    "by_id.json": lambda path: path.write_text(json.dumps(dict(PAIRS))),
    "rows_by_id.json": lambda path: path.write_text(json.dumps({key: {"response": text} for key, text in PAIRS})),
    "rows_by_position.json": lambda path: path.write_text(json.dumps(dict(enumerate(ROWS)))),
    "columns.json": lambda path: path.write_text(
        json.dumps({name: dict(enumerate(row[name] for row in ROWS)) for name in ROWS[0]})
    ),
    "harness.jsonl": lambda path: write_rows(
        path, [{"doc_id": 0, "doc": {"record_id": key}, "filtered_resps": [text]} for key, text in PAIRS]
    ),
    "a.csv": lambda path: delimited(path, ","),
    "excel.csv": lambda path: delimited(path, ";", "utf-8-sig", ("ID", "Response")),
    "a.tsv": lambda path: delimited(path, "\t", "utf-16"),
    "a.parquet": lambda path: pl.DataFrame(ROWS).write_parquet(path),
    "a.xlsx": workbook,
}


@pytest.mark.parametrize("name", WRITERS)
def test_ids_and_predictions_stay_text(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read_predictions(tmp_path / name, []).select("record_id", "prediction").rows() == PAIRS


@pytest.mark.parametrize(
    ("row", "prediction"),
    [
        ({"prediction": None}, None),
        ({"prediction": float("nan")}, None),
        ({}, None),
        ({"prediction": "", "error": "timed out"}, None),
        ({"prediction": "Li", "error": {"code": 500}}, None),
        ({"prediction": "Lima", "error": True}, None),
        ({"prediction": "Lima", "error": False}, "Lima"),
        *(({"prediction": "Lima", "error": none}, "Lima") for none in ("", "no", "N", "OK", "-", 200, "No error", [])),
        ({"prediction": "Lima", "error": "no response"}, None),
        ({"prediction": "Lima", "output": "Oslo"}, "Lima"),
        ({"prediction": 3, "error": None}, "3"),
    ],
)
def test_a_failed_request_has_no_prediction(tmp_path, row, prediction):
    path = write_rows(tmp_path / "a.jsonl", [{"record_id": "a", **row}, ROWS[0]])
    assert read_predictions(path, [])["prediction"][0] == prediction


def test_numbers_as_pandas_writes_them(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('record_id,prediction,variant,true_logprob,false_logprobs\na,x,1.0,-0.5,[-1.5 -inf]\nb,y,,nan,"[]"')
    read = read_predictions(path, []).select("variant", "true_logprob", "false_logprobs")
    assert read.rows() == [(1, -0.5, [-1.5, float("-inf")]), (None, None, [])]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"record_id": "a", "answer": "x"}, "no column 'prediction'"),
        ({"record_id": "a", "output": "x", "generated_text": "y"}, "'output' and 'generated_text'"),
        ({"record_id": "a", "response": "x", "pred": "y"}, "'pred' and 'response'"),
        ({"prediction": "x"}, "no column 'record_id'"),
        ({"record_id": " ", "prediction": "x"}, "row 1 has no record_id"),
        ({"record_id": "a", "prediction": ["x", "y"]}, "row 1 has a list as its prediction"),
        ({"record_id": "a", "prediction": "x", "variant": -1}, "row 1 has a variant that is not a whole number"),
        ({"record_id": "a", "prediction": "x", "sample": 0.5}, "sample that is not a whole number"),
        ({"record_id": "a", "prediction": "x", "false_logprobs": ["low"]}, "false_logprobs that is not a number"),
        ({"record_id": "a", "prediction": "x", "true_logprob": 2.5}, "true_logprob that is not a number of at most 0"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(UserError, match=message):
        read_predictions(write_rows(tmp_path / "a.jsonl", [row]), [])


@pytest.mark.parametrize(("text", "message"), [("{", "a.run.json"), ('{"format": 2}', "Upgrade")])
def test_a_bad_run_record_is_named(tmp_path, text, message):
    (tmp_path / "a.run.json").write_text(text)
    with pytest.raises(UserError, match=message):
        read_run_record(tmp_path / "a.jsonl")
