"""The file extractor: the user's own facts, as claims."""

import re
from pathlib import Path

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.facts.claims import Claim, Reading, Rejection

COLUMNS = ("subject", "relation", "value", "qa_indices")

# A spreadsheet writes a lone row number as 12.0.
_ROW_NUMBER = re.compile(r"(\d{1,15})(?:\.0+)?", re.ASCII)


def read_facts_file(path: Path) -> Reading:
    from raquel2_assets.sources.tables import read_table

    table = read_table(path)
    headers = {re.sub(r"[\s-]+", "_", header.strip().lower()): header for header in table.columns}
    for column in COLUMNS:
        if column not in headers:
            raise UserError(
                f"{path} has no column '{column}'; a facts file needs {', '.join(COLUMNS)}. "
                f"{suggestion(column, set(headers) - set(COLUMNS))}"
            )
    reading = Reading()
    cells = table.select(headers[column] for column in COLUMNS).iter_rows()
    for number, (subject_cell, relation_cell, value_cell, indices_cell) in enumerate(cells, 1):
        subject, relation = _text(subject_cell), _text(relation_cell)
        if not relation:
            raise UserError(f"{path}: fact {number} has no relation. Name one, or remove the fact.")
        qa_indices = _row_numbers(indices_cell, f"{path}: fact {number}")
        for value in map(_text, value_cell if isinstance(value_cell, list) else [value_cell]):
            if not qa_indices:
                reading.rejected.append(Rejection(subject, relation, value, None, "the fact cites no row"))
            reading.claims += [Claim(subject, relation, value, qa_index, method="file") for qa_index in qa_indices]
    return reading


def _text(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).split())


def _row_numbers(cell: object, where: str) -> list[int]:
    written = " ".join(map(_text, cell)) if isinstance(cell, list) else _text(cell)
    numbers = set()
    for item in re.findall(r"[^\s,;|\[\]()\"']+", written):
        if not (found := _ROW_NUMBER.fullmatch(item)):
            raise UserError(f"{where} has '{item}' in qa_indices. Write row numbers, counted from 0, such as: 4, 17")
        numbers.add(int(found[1]))
    return sorted(numbers)
