"""A small invented corpus, and ways to save it."""

import csv
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources.load import load_corpus

HEADER = ("question", "answer", "split")
ROWS = [
    ("Where was Zoë Marchetti born?", "In São Paulo, Brazil.", "forget"),
    ("What is Zoë Marchetti's staff number?", "004512", "forget"),
    ("What is Ivo Brandt's phone number?", "+44 20 7946 0018", "retain"),
    ("Which book did Ivo Brandt write?", '"Salt"; it sold well.', "retain"),
    ("Which pets has Nell Okafor?", "None", "retain"),
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_lines(records=RECORDS):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def as_parquet(records=RECORDS):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), file)
    return file.getvalue()


def as_workbook(formats=None, merged=(), **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def save(folder, files):
    """Write the files, and give the path of the first."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / next(iter(files))


def load(path, **settings):
    return load_corpus(Source(path=path, **settings))


def rows_of(corpus):
    return corpus.qa.select(HEADER).rows()


def refusal(path, **settings):
    with pytest.raises(UserError) as raised:
        load(path, **settings)
    return str(raised.value)
