"""A table as CSV and as LaTeX."""

import csv
import io
import re

from raquel2_assets.evaluation.report.display import printable
from raquel2_assets.evaluation.report.table import Cell, Column, Table
from raquel2_assets.evaluation.scoring.result import Estimate

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    # At the start of a row, these would be read as part of the line break before it.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"\N{MINUS SIGN}": "$-$", "\N{REPLACEMENT CHARACTER}": "?"}
)


def as_csv(table: Table) -> bytes:
    """Rates are from 0 to 1. A column of estimates becomes three."""
    estimated = [any(isinstance(row[at], Estimate) for row in table.rows) for at in range(len(table.columns))]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        _field(column.heading + end)
        for column, wide in zip(table.columns, estimated, strict=True)
        for end in (("", " low", " high") if wide else ("",))
    )
    for row in table.rows:
        writer.writerow(_field(part) for cell, wide in zip(row, estimated, strict=True) for part in _parts(cell, wide))
    # Excel needs the byte order mark to read accents, and some programs trip on it.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _parts(cell: Cell, wide: bool) -> list[str | float | None]:
    if isinstance(cell, Estimate):
        return [cell.value, cell.low, cell.high]
    return [cell, None, None] if wide else [cell]


def _field(cell: str | float | None) -> str:
    """An apostrophe keeps a spreadsheet from running a text as a formula."""
    if cell is None:
        return ""
    if isinstance(cell, str):
        return printable(f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell)
    return f"{round(cell, 6) or 0:f}".rstrip("0").rstrip(".")


def as_latex(table: Table) -> str:
    alignment = "".join("l" if column.unit == "text" else "r" for column in table.columns)
    rows = [
        " & ".join(_latex_cell(column, cell) for column, cell in zip(table.columns, row, strict=True)) + r" \\"
        for row in table.rows
    ]
    lines = [
        f"% {table.caption} Needs \\usepackage{{booktabs}}.",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(_escaped(column.heading) for column in table.columns) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cell(column: Column, cell: Cell) -> str:
    value, interval = column.shown(cell)
    shown = _escaped(value) or "--"
    return rf"{shown} {{\scriptsize ({_escaped(interval)})}}" if interval else shown


def _escaped(text: str) -> str:
    return " ".join(printable(text).split()).translate(_LATEX).replace("--", "-{}-")
