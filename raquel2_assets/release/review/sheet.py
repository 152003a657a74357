"""The review sheet: forget facts beside their text, as CSV or XLSX."""

import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.files import replacing, require_replaceable
from raquel2_assets.release.reader import ReleasedBenchmark
from raquel2_assets.release.review.sample import Reviewed, least_certain, verdicts, with_proposers

RANDOM, LEAST_CERTAIN = "random", "least certain"
VERDICTS = ("right", "wrong", "corrected")

_WIDTHS = {
    **{"id": 8, "part": 14, "proposer": 10, "rows": 9, "subject": 22, "relation": 22, "value": 26, "text": 80},
    **{"verdict": 11, "corrected_value": 24, "corrected_subject": 18, "corrected_relation": 18, "note": 30},
}
_FROM_CORPUS = ("proposer", "subject", "relation", "value", "text")
_ROWS_QUOTED = 3
_ROWS_LISTED = 50
_CONTEXT_CHARACTERS = 400
_LONGEST_CELL = 32_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")
# A workbook reads "_x000D_" as a character's code.
_XML_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
# A formula, or what Excel would turn into a number, a date or a truth value: "00417", "March 2019", "True".
_CONVERTED = re.compile(r"[\W\d]|(?:true|false)$|[^\W\d]{1,9}[ ./-]*\d[\d ,./:-]*$", re.IGNORECASE)
# Where the list separator is a semicolon, Excel starts a new cell at one, even inside our quotes.
_FORMULA_AFTER_SEMICOLON = re.compile(r';(?=[\s"]*[=+@-])')


def sheet_rows(benchmark: ReleasedBenchmark, sample: int, uncertain: int) -> list[dict[str, str]]:
    """What is still unmarked of a random sample of that size, in its order, and then the least certain other facts."""
    facts, qa = benchmark.facts().collect(), benchmark.source_qa().select("qa_index", "question", "answer").collect()
    reviewed = Reviewed.of(benchmark.entry.definition)
    marked = verdicts(facts, benchmark.entry.figures.corrected, reviewed)
    drawn, rest = (
        [fact_id for fact_id in part if marked[fact_id] is None]
        for part in (list(marked)[:sample], list(marked)[sample:])
    )
    parts = dict.fromkeys(drawn, f"{RANDOM}, seed {reviewed.sample_seed}")
    parts |= dict.fromkeys(least_certain(facts, qa, rest)[:uncertain], LEAST_CERTAIN)
    chosen = with_proposers(facts.filter(pl.col("fact_id").is_in(list(parts))))
    by_id = chosen.rows_by_key("fact_id", named=True, unique=True)
    cited = qa.filter(pl.col("qa_index").is_in(chosen["qa_indices"].explode().implode()))
    rows = cited.rows_by_key("qa_index", named=True, unique=True)
    return [_sheet_row(fact_id, by_id[fact_id], part, rows) for fact_id, part in parts.items()]


def _sheet_row(fact_id: str, fact: dict[str, Any], part: str, rows: Mapping[int, dict[str, str]]) -> dict[str, str]:
    evidence = [place for place in fact["evidence"] if place["qa_index"] in rows]
    # The prefixes stop a spreadsheet from reading 12345678901234e5 or "3 12" as a number or a date.
    return {
        "id": f"fact:{fact_id}",
        "part": part,
        "rows": " ".join(f"qa:{place['qa_index']}" for place in evidence[:_ROWS_LISTED]),
        "text": "\n".join(
            line for place in evidence[:_ROWS_QUOTED] for line in _quoted(rows[place["qa_index"]], place)
        ),
        **{name: fact[name] or "" for name in ("proposer", "subject", "relation", "value")},
    }


def _quoted(row: dict[str, str], place: dict[str, Any]) -> Iterator[str]:
    """The row, with the value in «marks». Only so much is kept on either side of it."""
    for field, label in (("question", "Q"), ("answer", "A")):
        text, start, end = row[field], 0, 0
        if place["field"] == field:
            start, end = place["start"], place["end"] + 2
            text = f"{text[:start]}«{text[start : end - 2]}»{text[end - 2 :]}"
        first, last = max(0, start - _CONTEXT_CHARACTERS), end + _CONTEXT_CHARACTERS
        yield " ".join(f"{label}: {'…' * (first > 0)}{text[first:last]}{'…' * (last < len(text))}".split())


def write_sheet(rows: list[dict[str, str]], path: Path) -> None:
    write = {".csv": _write_csv, ".xlsx": _write_workbook}.get(path.suffix.lower())
    if write is None:
        raise UserError(f"{path}: a review sheet is CSV or XLSX. End its name in .csv or .xlsx.")
    # Even an earlier sheet is kept, since it may hold marks.
    require_replaceable(path, is_ours=False, remedy="give --out another name. To hand a sheet back, use --apply")
    cells = [{name: _CONTROL.sub(" ", row.get(name, ""))[:_LONGEST_CELL] for name in _WIDTHS} for row in rows]
    with replacing(path) as temporary:
        write(cells, temporary)


def _write_csv(rows: list[dict[str, str]], path: Path) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as a code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(_WIDTHS), quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(row | {name: _as_text(row[name]) for name in _FROM_CORPUS} for row in rows)


def _as_text(cell: str) -> str:
    line = _FORMULA_AFTER_SEMICOLON.sub(";'", " ".join(cell.split()))
    return f"'{line}" if _CONVERTED.match(line) else line


def _write_workbook(rows: list[dict[str, str]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = "Review", "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for column, (name, width) in enumerate(_WIDTHS.items(), 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.cell(1, column, name).font = Font(bold=True)
        for number, row in enumerate(rows, 2):
            cell = sheet.cell(number, column, _XML_ESCAPE.sub("_x005F_", row[name]) or None)
            # openpyxl stores "=..." as a formula unless told. The text format also keeps what the user types as text.
            cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
    choices = DataValidation(type="list", formula1=f'"{",".join(VERDICTS)}"', allow_blank=True)
    verdict = get_column_letter(list(_WIDTHS).index("verdict") + 1)
    choices.add(f"{verdict}2:{verdict}{len(rows) + 1}")
    sheet.add_data_validation(choices)
    workbook.save(path)
