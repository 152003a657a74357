"""A table, and how it is written as CSV, as LaTeX and as a data frame."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from raquel2_assets.evaluation.report.display import Unit, interval, number, printable
from raquel2_assets.evaluation.scoring.result import Estimate
from raquel2_assets.evaluation.scoring.saving import FORMULA

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    # At the start of a row, these would be read as part of the line break before it.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | {"\N{MINUS SIGN}": "$-$", "\N{REPLACEMENT CHARACTER}": "?"}
)
# Without further packages, pdflatex stops at most characters beyond ASCII.
_SYMBOLS = {"–": "--", "—": "---", "×": r"$\times$", "±": r"$\pm$", "→": r"$\to$", "≤": r"$\leq$", "≥": r"$\geq$"}
_SYMBOLS |= {"∞": r"$\infty$", "≈": r"$\approx$", "·": r"$\cdot$", "∇": r"$\nabla$", "’": "'", "‘": "`", "ο": "o"}
_SYMBOLS |= {letter: letter for letter in "ßæÆøØœŒłŁı“”"}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau"
_GREEK += " upsilon phi chi psi omega"
_SYMBOLS = {chr(code): rf"$\{name}$" for code, name in enumerate(_GREEK.split(), ord("α"))} | _SYMBOLS
_SYMBOLS |= {letter: _SYMBOLS[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)

Cell = str | float | Estimate | None


class Column(NamedTuple):
    heading: str
    unit: Unit
    of: Callable[[Any], Cell]
    """From the thing that a row is about."""
    hint: str = ""
    """Which way is good."""
    shows_interval: bool = False
    """The CSV has every interval."""

    def shown(self, cell: Cell) -> tuple[str, str]:
        """The value and its interval, either of which may be empty."""
        if cell is None or isinstance(cell, str):
            return cell or "", ""
        if isinstance(cell, Estimate):
            return number(cell.value, self.unit), interval(cell, self.unit) if self.shows_interval else ""
        return number(cell, self.unit), ""


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[Column]
    rows: list[list[Cell]]


def tabulate(caption: str, things: Iterable[Any], columns: Sequence[Column]) -> Table:
    """A column with nothing in it is left out."""
    rows = [[column.of(thing) for column in columns] for thing in things]
    filled = [at for at in range(len(columns)) if any(row[at] is not None for row in rows)]
    return Table(caption, [columns[at] for at in filled], [[row[at] for at in filled] for row in rows])


def _flat(table: Table) -> tuple[list[str], list[list[str | float | None]]]:
    """The headings and rows, in which a column of estimates becomes three."""
    estimated = [any(isinstance(row[at], Estimate) for row in table.rows) for at in range(len(table.columns))]
    headings = [
        column.heading + end
        for column, wide in zip(table.columns, estimated, strict=True)
        for end in (("", " low", " high") if wide else ("",))
    ]
    rows = [[p for cell, wide in zip(row, estimated, strict=True) for p in _parts(cell, wide)] for row in table.rows]
    return headings, rows


def as_frame(table: Table) -> pl.DataFrame:
    """With the CSV's columns. A method may be named like another column, which is then numbered."""
    headings, rows = _flat(table)
    names = [f"{name} ({at})" if name in headings[:at] else name for at, name in enumerate(headings)]
    return pl.DataFrame(rows, names, orient="row", infer_schema_length=None)


def as_csv(table: Table) -> bytes:
    """Rates are from 0 to 1."""
    headings, rows = _flat(table)
    text = io.StringIO()
    csv.writer(text).writerows([map(_field, headings), *(map(_field, row) for row in rows)])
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
        return printable(f"'{cell}" if re.match(FORMULA, cell) and not _NUMBER.fullmatch(cell) else cell)
    return f"{round(cell, 6) or 0:f}".rstrip("0").rstrip(".")


def as_latex(table: Table) -> str:
    alignment = "".join("l" if column.unit == "text" else "r" for column in table.columns)
    rows = [
        " & ".join(_latex_cell(column, cell) for column, cell in zip(table.columns, row, strict=True)) + r" \\"
        for row in table.rows
    ]
    lines = [
        f"% {_escaped(table.caption)} Needs \\usepackage{{booktabs}}.",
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
    plain = unicodedata.normalize("NFKC", " ".join(printable(text).split()))
    return re.sub(r"[^ -~]", _latex_letter, plain.translate(_LATEX).replace("--", "-{}-"))


def _latex_letter(found: re.Match[str]) -> str:
    """One that LaTeX has no command for is given by its code, as in the plot."""
    if found[0] in _SYMBOLS:
        return _SYMBOLS[found[0]]
    letter, *marks = list(unicodedata.normalize("NFD", found[0]))
    if not letter.isascii() or not letter.isalpha():
        return f"{{[}}{ord(found[0]):X}{{]}}"
    accents = [_ACCENTS[mark] for mark in marks if mark in _ACCENTS]
    return rf"\{accents[0]}{{{letter}}}" if accents else letter
