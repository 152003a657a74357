"""The file extractor: the user's own facts, as candidates."""

import re
from pathlib import Path

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.facts.candidates import Candidate, Proposals, Rejection
from raquel2_assets.sources.names import column_key

# Each column, and the other names that it goes by.
_COLUMNS = {
    "subject": ("entity", "head"),
    "relation": ("predicate", "property", "attribute"),
    "value": ("object", "tail", "values"),
    "qa_indices": ("qa_index", "qaindices", "qa_indexes", "rows", "row"),
}
# A spreadsheet writes a lone row number as 12.0.
_ROW_NUMBER = re.compile(r"(\d{1,15})(?:\.0{1,2})?", re.ASCII)
_CAMEL_CASE = re.compile(r"[a-z]+(?:[A-Z][a-z\d]+)+")


def read_facts_file(path: Path) -> Proposals:
    from raquel2_assets.sources.tables import read_table

    table = read_table(path)
    proposals = Proposals()
    cells = table.select(_header(column, table.columns, path) for column in _COLUMNS).iter_rows()
    for number, (subject_cell, relation_cell, value_cell, indices_cell) in enumerate(cells, 1):
        where = f"{path}: fact {number}"
        subject, relation = _single(subject_cell, "subject", where), _single(relation_cell, "relation", where)
        relation = relation if _CAMEL_CASE.fullmatch(relation) else column_key(relation)
        if not any(character.isalnum() for character in relation):
            raise UserError(f"{where} has no relation. Name one, or remove the fact.")
        qa_indices = _row_numbers(indices_cell, where)
        values = _items(value_cell)
        if _has_blank(value_cell):
            values.append("")  # It is rejected later, which marks its list as incomplete.
        for value in values:
            if not qa_indices:
                proposals.rejected.append(Rejection(subject, relation, value, None, "the fact cites no row"))
            proposals.candidates += [
                Candidate(subject, relation, value, qa_index, method="file") for qa_index in qa_indices
            ]
    return proposals


def _header(column: str, headers: list[str], path: Path) -> str:
    for name in (column, *_COLUMNS[column]):
        if name in headers:
            return name
    others = set(headers) - set(_COLUMNS)
    hint = suggestion(column, others) if others else "Add it."
    raise UserError(f"{path} has no column '{column}'; a facts file needs {', '.join(_COLUMNS)}. {hint}")


def _items(cell: str | list[str | None] | None) -> list[str]:
    return [" ".join(item.split()) for item in (cell if isinstance(cell, list) else [cell]) if item]


def _has_blank(cell: str | list[str | None] | None) -> bool:
    return not cell or (isinstance(cell, list) and not all(cell))


def _single(cell: str | list[str | None] | None, column: str, where: str) -> str:
    items = _items(cell)
    if len(items) != 1:
        problem = f"several values for its {column}. Write one fact for each" if items else f"no {column}. Name one"
        raise UserError(f"{where} has {problem}, or remove the fact.")
    return items[0]


def _row_numbers(cell: str | list[str | None] | None, where: str) -> list[int]:
    if cell and _has_blank(cell):
        raise UserError(f"{where} has a null or an empty item in qa_indices. Write its row number, or remove the item.")
    numbers = set()
    for item in re.findall(r"[^\s,;|\[\](){}\"']+", " ".join(_items(cell))):
        if not (found := _ROW_NUMBER.fullmatch(item)):
            raise UserError(f"{where} has '{item}' in qa_indices. Write row numbers, counted from 0, such as: 4, 17")
        numbers.add(int(found[1]))
    return sorted(numbers)
