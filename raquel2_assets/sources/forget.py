"""Which rows are to be forgotten."""

import csv

import polars as pl

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.english.text import fold
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.sources import names
from raquel2_assets.sources.columns import find_column, named_column
from raquel2_assets.sources.messages import listed_rows, row_label
from raquel2_assets.sources.naming import naming

Selection = tuple[pl.Series, list[str]]
"""True for each forget row, and notes that say what matched."""

_HOW = "choose the forget set with --forget COLUMN=A,B or --forget-subject NAME"
_LABEL = r"^(forget|retain)(?:[\s_-]*(?:\d+|set|qa))?$"
_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0")


def select_forget_rows(qa: pl.DataFrame, table: pl.DataFrame, source: Source, where: object) -> Selection:
    """The rows that `forget` or any of `forget_subjects` matches; with neither, those that a column marks."""
    selections = [_named(qa, subject, where) for subject in source.forget_subjects]
    if source.forget:
        selections.insert(0, _matching(table, source.forget, where))
    if not selections:
        selections = [_marked(qa, table, where)]
    forget = pl.select(pl.any_horizontal(rows for rows, _ in selections)).to_series()
    notes = [note for _, notes in selections for note in notes]
    if not forget.any():
        raise UserError(f"{where}: the forget set is empty. Mark some rows 'forget', or {_HOW}.")
    if forget.all():
        raise UserError(f"{where}: the retain set is empty. {' '.join(notes)} Leave some rows out of the forget set.")
    return forget, notes


def _as_lists(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.List else pl.select(pl.concat_list(pl.lit(column))).to_series()


def _matching(table: pl.DataFrame, rule: str, where: object) -> Selection:
    """COLUMN=A,B, or bare values of the split column."""
    name, has_column, listed = rule.partition("=")
    column = named_column(table, name, where) if has_column else find_column(table, names.SPLIT)
    if column is None:
        raise UserError(f"{where} has no split column in which to find the set '{rule}'. Add one, or {_HOW}.")
    listed = (listed if has_column else rule).strip()
    cells = _as_lists(table[column])
    spellings: dict[str, list[str]] = {}
    for value in cells.explode().drop_nulls().unique().sort():
        spellings.setdefault(fold(value), []).append(value)
    # A value may hold a comma itself ("Ruiz, Ana").
    wanted = (
        [listed]
        if fold(listed) in spellings
        else next(csv.reader([" ".join(listed.splitlines())], skipinitialspace=True))
    )
    wanted = [value.strip() for value in wanted if value.strip()]
    if not wanted:
        raise UserError(f"{where}: the forget set is empty, as '{rule}' lists no value. Write it as COLUMN=A,B.")
    rows, notes = pl.repeat(False, table.height, eager=True), []
    for value in wanted:
        if fold(value) not in spellings:
            known = [spelling for group in spellings.values() for spelling in group]
            raise UserError(
                f"{where}: no row has '{value}' in the column '{column}' to forget. {suggestion(value, known)}"
            )
        matched = cells.list.eval(pl.element().is_in(spellings[fold(value)])).list.any().fill_null(False)
        notes.append(f"Forget {column}={value}: {listed_rows(matched)}.")
        rows |= matched
    others = cells.filter(~rows).explode().drop_nulls().unique().sort()
    if column in (*names.SPLIT, "hub_split") and others.len() > 1:
        notes.append(f"All other rows are retained, with {column} = {', '.join(others.head(10))}.")
    if table[column].has_nulls():
        notes.append(f"'{column}' is blank, and so matches nothing, in {listed_rows(table[column].is_null())}.")
    return rows, notes


def _named(qa: pl.DataFrame, subject: str, where: object) -> Selection:
    rows, doubts = naming(qa.select("question", "answer", "subject"), subject, where, "row")
    return rows, [f"Forget '{subject}': named in {listed_rows(rows)}.", *doubts]


def _marked(qa: pl.DataFrame, table: pl.DataFrame, where: object) -> Selection:
    texts = [name for name, kind in table.schema.items() if kind == pl.String]
    labels = table.select(pl.col(pl.String).str.to_lowercase().str.extract(_LABEL))
    # A column of any name will do if it holds nothing but the two labels.
    telling = [name for name in texts if not labels[name].has_nulls()]
    column = find_column(labels.select(telling), names.SPLIT) or (telling[0] if len(telling) == 1 else None)
    column = column or find_column(labels, names.SPLIT)
    if column is None:
        raise UserError(f"{where} has no 'split' column that marks each row 'forget' or 'retain'. Add one, or {_HOW}.")
    marks = labels[column]
    if column.endswith(("forget", "unlearn")):  # a tick box: blank is "no"
        ticks = dict.fromkeys(_YES, "forget") | dict.fromkeys(("", *_NO), "retain")
        marks = marks.fill_null(table[column].fill_null("").str.to_lowercase().replace_strict(ticks, default=None))
    if marks.has_nulls():
        position = marks.is_null().arg_true()[0]
        value = table[column][position]
        raise UserError(
            f"{row_label(where, position, qa['question'][position])}: '{column}' is "
            f"{repr(value[:60]) if value else 'blank'}. Write 'forget' or 'retain' there, or {_HOW}."
        )
    return marks == "forget", [f"Forget, by the column '{column}': {listed_rows(marks == 'forget')}."]
