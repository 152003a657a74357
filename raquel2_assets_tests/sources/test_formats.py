import gzip
import json
import unicodedata
from datetime import datetime, time

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.tables import read_table
from raquel2_assets_tests.sources.samples import (
    HEADER,
    RECORDS,
    ROWS,
    as_csv,
    as_lines,
    as_parquet,
    as_workbook,
    load,
    refusal,
    rows_of,
    save,
)

TITLED = [["Staff questions, spring"], [], HEADER, *ROWS[:2], ["", "", ""], *ROWS[2:]]
BY_SPLIT = {split: [row[:2] for row in ROWS if row[2] == split] for split in ("forget", "retain")}

SAME = {
    "plain.csv": as_csv(),
    "semicolons.csv": as_csv(delimiter=";"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "unquoted.tsv": "".join("\t".join(row) + "\n" for row in (HEADER, *ROWS)),
    "excel-hint.csv": "sep=|\n" + as_csv(delimiter="|"),
    "windows.csv": as_csv(lineterminator="\r\n").encode("cp1252"),
    "old-mac.csv": as_csv(lineterminator="\r"),
    "marked.csv": as_csv().encode("utf-8-sig"),
    "unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "decomposed.csv": unicodedata.normalize("NFD", as_csv()),
    "pasted.csv": as_csv().replace("Ivo Brandt", "Ivo\xa0Bran\u200bdt"),
    "padded.csv": as_csv().replace("004512", "004512\0"),
    "titled.csv": as_csv(TITLED),
    "capitals.CSV": as_csv([(" Question", "ANSWER ", "Split"), *[(q, a, split.title()) for q, a, split in ROWS]]),
    "other-names.csv": as_csv([("Prompt", "Response", "Set"), *ROWS]),
    "indexed.csv": as_csv([("", *HEADER), *[(n, *row) for n, row in enumerate(ROWS)]]),
    "joined.csv": as_csv([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "pattern-names.csv": as_csv([(*HEADER, "^.*$", "*"), *[(*row, "x", "y") for row in ROWS]]),
    "lines.jsonl": as_lines(),
    "lines.json": as_lines(),
    "packed.jsonl.gz": gzip.compress(as_lines().encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "fenced.json": f"```json\n{json.dumps(RECORDS)}\n```\n",
    "wrapped.json": json.dumps({"version": 2, "data": RECORDS}),
    "by-column.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
    "pandas.json": json.dumps({name: dict(enumerate(record[name] for record in RECORDS)) for name in HEADER}),
    "by-split.json": json.dumps({split: [{"q": q, "a": a} for q, a in rows] for split, rows in BY_SPLIT.items()}),
    "nested.jsonl": as_lines({"question": q, "answer": a, "meta": {"split": split}} for q, a, split in ROWS),
    "squad.json": json.dumps(
        {
            "data": [
                {"split": s, "paragraphs": [{"qas": [{"question": q, "answers": [{"text": a}]}]}]} for q, a, s in ROWS
            ]
        }
    ),
    "by-entity.json": json.dumps({"Zoë": RECORDS[:2], "Others": RECORDS[2:]}),
    "under-entities.jsonl": as_lines({"id": 1, "qa": [{"id": 2, **record}]} for record in RECORDS),
    "two-lists.jsonl": as_lines(
        {"split": split, "questions": [q for q, _ in rows], "answers": [a for _, a in rows]}
        for split, rows in BY_SPLIT.items()
    ),
    "named-sets.xlsx": as_workbook(**{f"{split} set": [HEADER[:2], *rows] for split, rows in BY_SPLIT.items()}),
    "continued.xlsx": as_workbook(One=[HEADER, *ROWS[:3]], Two=ROWS[3:]),
    "other-header.xlsx": as_workbook(One=[HEADER, *ROWS[:3]], Two=[("Frage", "Antwort", "split"), *ROWS[3:]]),
    "merged.xlsx": as_workbook(merged=["C2:C3", "C4:C6"], QA=[HEADER, *ROWS]),
    "table.parquet": as_parquet(),
    "titled.xlsx": as_workbook(Notes=[["Ask Ivo before editing."]], QA=TITLED),
    "by-split.xlsx": as_workbook(**{split.title(): [HEADER[:2], *rows] for split, rows in BY_SPLIT.items()}),
}


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name):
    assert rows_of(load(save(tmp_path, {name: SAME[name]}))) == ROWS


def test_a_guessed_code_page_is_shown_with_a_word_to_check(tmp_path):
    notes = load(save(tmp_path, {"qa.csv": SAME["windows.csv"]})).notes
    assert notes[0] == "qa.csv is read as cp1252. If 'Zoë' looks wrong, save it as UTF-8."


def test_a_sheet_that_is_left_out_is_named(tmp_path):
    assert "the sheet 'Notes'" in load(save(tmp_path, {"qa.xlsx": SAME["titled.xlsx"]})).notes[0]


def test_stray_quotation_marks_do_not_swallow_rows_in_silence(tmp_path):
    rows = [("Who?", "Ivo", "forget"), ("Motto?", '"Never', "forget"), ("Size?", '12"', "retain"), ROWS[4]]
    files = {name: "\n".join(map(mark.join, (HEADER, *rows))) for name, mark in (("qa.tsv", "\t"), ("qa.csv", ","))}
    assert rows_of(load(save(tmp_path, files))) == rows
    assert "holds what look like further rows" in load(tmp_path / "qa.csv").notes[0]


def test_json_numbers_stay_as_written(tmp_path):
    path = save(tmp_path, {"qa.json": '[{"price": 1.50, "id": 12345678901234567890123}]'})
    assert read_table(path).row(0) == ("1.50", "12345678901234567890123")


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1987, "General", "1987"),
        (4915112345678, "General", "4915112345678"),
        (0.1 + 0.2, "General", "0.3"),
        (0.19, "0%", "19%"),
        (0.125, "0.00%", "12.50%"),
        (13, '0"%"', "13%"),
        (13, "0\\%", "13%"),
        ("a_x000D_\nb", "General", "a\nb"),
        (417, "00000", "00417"),
        (2000, '"£"#,##0', "£2,000"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$5.00"),
        (12, '0" kg"', "12 kg"),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (2025550142, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(202) 555-0142"),
        (1500000, "0.00E+00", "1500000"),
        (datetime(2019, 3, 4), "m/d/yy", "2019-03-04"),
        (datetime(2019, 3, 1), "mmm-yy", "March 2019"),
        (datetime(2024, 3, 21), "d-mmm", "21 March"),
        (time(9, 30), "h:mm", "09:30"),
        (True, "General", "true"),
    ],
)
def test_a_workbook_cell_reads_as_its_author_saw_it(tmp_path, value, number_format, shown):
    content = as_workbook({"B2": number_format}, QA=[HEADER[:2], ["What?", value]])
    assert read_table(save(tmp_path, {"qa.xlsx": content}))["answer"].to_list() == [shown]


REFUSED = {
    "empty.csv": ("", "has no rows"),
    "header.csv": ("question,answer\n", "has no rows"),
    "comma.csv": ("question,answer\nWho?,Ivo\nWhere?,Lima, Peru\n", "line 3 has 3 cells, but the header names 2"),
    "quote.csv": ('question,answer\nWho?,"Ivo\nWhere?,Lima\n', "line 2: a quoted cell does not end"),
    "twice.csv": ("question,answer,Answer\nWho?,Ivo,Nell\n", "two columns named 'answer'"),
    "comma.json": ('[\n{"question": "Who?",}\n]', "line 2, column 21: not valid JSON near"),
    "twice.jsonl": ('{"answer": "a", "answer": "b"}', "the key 'answer' twice"),
    "strings.json": ('["Who?"]', "item 1 is not an object"),
    "surrogate.jsonl": ('{"question": "Who\\ud83d", "answer": "Ivo"}', "half a character"),
    "objects.jsonl": ('{"question": "Who?", "answer": [{"name": "Ivo"}]}\n' * 2, "'answer' holds lists of objects"),
    "unlike.json": ('{"forget": [{"q": "Who?", "a": "Ivo"}], "retain": [{"ask": "Who?"}]}', "the retain set is empty"),
    "deep.json": ("[" * 100_000, "nested over the limit"),
    "deep.jsonl": ('{"a":' * 30 + "1" + "}" * 30, "nested over the limit"),
    "long.csv": ("question,answer\nWho?," + "x" * limits.MAX_ROW_CHARACTERS, "line 2 is over the limit"),
    "long.jsonl": (as_lines([{"answer": "x" * (limits.MAX_ROW_CHARACTERS + 1)}]), "characters a row"),
    "blank.csv": ("\n" * (limits.MAX_LINES + 1), "3,000,000 lines"),
    "wide.csv": (",".join(f"c{n}" for n in range(limits.MAX_COLUMNS + 1)), "1,000 columns"),
    "cut.parquet": (as_parquet()[:100], "not a readable Parquet file"),
    "cut.xlsx": (as_workbook(QA=ROWS)[:300], "not a readable workbook"),
    "cut.gz": (gzip.compress(as_csv().encode())[:30], "damaged gzip"),
    "sheets.xlsx": (as_workbook(Old=TITLED, New=TITLED), "several sheets (Old, New)"),
    "uneven.jsonl": ('{"questions": ["Who?", "Why?"], "answers": ["Ivo"]}\n' * 2, "as many answers"),
    "conflict.xlsx": (as_workbook(Forget=TITLED[:5], Retain=TITLED), "its column 'split' says 'forget' in 2 rows"),
    "pointer.parquet": ("version https://git-lfs.example/spec/v1\n", "Git LFS pointer"),
    "binary.csv": (bytes(range(256)) * 4 + bytes(200), "not text in a known encoding"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, name):
    content, cause = REFUSED[name]
    message = refusal(save(tmp_path, {name: content}))
    assert name in message
    assert cause in message


@pytest.mark.parametrize("name", ["plain.csv", "lines.jsonl", "array.json", "table.parquet", "titled.xlsx"])
@pytest.mark.parametrize(("limit", "unit"), [("MAX_ROWS", "rows"), ("MAX_CELLS", "cells"), ("MAX_FILE_BYTES", "bytes")])
def test_every_format_keeps_the_limits(tmp_path, monkeypatch, name, limit, unit):
    monkeypatch.setattr(limits, limit, 4)
    assert f"over the limit of 4 {unit}" in refusal(save(tmp_path, {name: SAME[name]}))


@pytest.mark.parametrize("name", ["qa.parquet", "qa.gz", "qa.xlsx"])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    rows = [("Who?", "x" * 5_000)] * 100
    content = {
        "qa.parquet": as_parquet([{"question": question, "answer": answer} for question, answer in rows]),
        "qa.gz": gzip.compress(as_csv(rows).encode()),
        "qa.xlsx": as_workbook(QA=rows),
    }[name]
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    assert len(content) < 100_000
    assert "over the limit of 100,000 bytes" in refusal(save(tmp_path, {name: content}))


CELLS = st.text("ab é漢,;|\t\n\"'\\{[=", min_size=1).map(lambda text: f"<{text}>")


@settings(max_examples=60)
@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), separator=st.sampled_from(",;\t|"))
def test_any_cell_survives_csv(tmp_path, rows, separator):
    # Lines that all have one tab are read as unquoted rows.
    assume(separator != "\t" or not any("\t" in cell and "\n" in cell for row in rows for cell in row))
    path = save(tmp_path, {"qa.csv": as_csv([HEADER[:2], *rows], delimiter=separator)})
    assert read_table(path).rows() == rows


@settings(max_examples=80)
@given(name=st.sampled_from(sorted(SAME)), at=st.integers(0, 6_000), patch=st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name, at, patch):
    content = SAME[name].encode() if isinstance(SAME[name], str) else SAME[name]
    at %= len(content)
    try:
        assert load(save(tmp_path, {name: content[:at] + patch + content[at + 2 :]})).qa.height
    except UserError as error:
        assert name in str(error)
