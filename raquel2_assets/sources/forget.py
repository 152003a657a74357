"""Which rows are to be forgotten."""

import csv

import polars as pl
from rapidfuzz.fuzz import ratio

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.english.text import fold
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.sources import names
from raquel2_assets.sources.columns import find_column, named_column
from raquel2_assets.sources.messages import listed_rows, row_label
from raquel2_assets.sources.naming import NameSearch

Selection = tuple[pl.Series, list[str]]
"""True for each forget row, and notes that say what matched."""

_HOW = "choose the forget set with --forget COLUMN=A,B or --forget-subject NAME"
_YES, _NO = ("true", "yes", "y", "1", "x", "✓", "✔"), ("false", "no", "n", "0")
_TICK_COLUMNS = ("forget", "unlearn")
_PRONOUN = r"(?i)\b(?:he|she|him|his|her|hers|(?:the|this) (?:author|person|patient|customer|employee))\b"
_NAME = r"[^.?!] \W?\p{Lu}\w"


def select_forget_rows(
    qa: pl.DataFrame, table: pl.DataFrame, source: Source, where: object
) -> tuple[pl.Series, pl.Series, list[str]]:
    """The union of the rows that a column marks, `forget` matches and `forget_subjects` name.

    Also gives the rows that may be about a forget subject, and notes that say what matched.
    """
    selections = [_matching(table, source.forget, where)] if source.forget else []
    unsure = pl.repeat(False, qa.height, eager=True)
    if source.forget_subjects:
        texts = qa.select("question", "answer").hstack(table.rename(lambda name: f"source {name}"))
        search = NameSearch(texts, where, "row")
        named = unsure
        for subject in source.forget_subjects:
            found = search.find(subject)
            selections.append((found.rows, [f"Forget '{subject}': named in {listed_rows(found.rows)}.", *found.notes]))
            named, unsure = named | found.rows, unsure | found.unsure
        selections.append(_with_follow_ups(qa, named))
    # The marks of a built-in layout are only its default.
    if not selections or source.layout == "file":
        selections = _marked(qa, table, source, where) + selections
    forget = pl.select(pl.any_horizontal(rows for rows, _ in selections)).to_series()
    notes = [note for _, notes in selections for note in notes]
    if not forget.any():
        raise UserError(f"{where}: the forget set is empty. Mark some rows 'forget', or {_HOW}.")
    if forget.all():
        raise UserError(f"{where}: the retain set is empty. {' '.join(notes)} Leave some rows out of the forget set.")
    return forget, unsure, notes


def choosing_columns(table: pl.DataFrame, source: Source, where: object) -> list[str]:
    """Those that mark rows, or that `forget` looks in."""
    found = [_rule_column(table, source.forget, where)] if source.forget else []
    for column in table.select(pl.col(pl.String).str.to_lowercase()):
        marks, name = column.str.contains(names.LABEL).fill_null(False), column.name.rpartition(".")[2]
        if marks.all() or (name in names.SPLIT and (name.endswith(_TICK_COLUMNS) or _looks_marked(column).any())):
            found.append(column.name)
    return found


def _with_follow_ups(qa: pl.DataFrame, named: pl.Series) -> Selection:
    """A name takes its whole conversation. Outside one, it takes the next rows that only say "she" or "his"."""
    question = pl.col("question").fill_null("")
    conversation = pl.col("conversation") if "conversation" in qa.columns else pl.lit(None, pl.String)
    follows = question.str.contains(_PRONOUN) & ~question.str.contains(_NAME) & pl.col("subject").is_null()
    # "Who hired her?" is a follow-up. "Where was the author born?" is not, if its answer begins with another name.
    follows &= ~pl.col("answer").fill_null("").str.contains(r"^\p{Lu}\w+ \p{Lu}\w+(?:'s)? \p{Ll}")
    rows = qa.with_columns(named=named, conversation=conversation, thread=(~follows).cum_sum()).select(
        pl.when(pl.col("conversation").is_not_null())
        .then(pl.col("named").any().over("conversation"))
        .otherwise(pl.col("named").cum_max().over("thread"))
    )
    added = rows.to_series() & ~named
    return named | added, [f"Forgotten with them, in the same conversation: {listed_rows(added)}."] * added.any()


def _as_lists(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.List else pl.select(pl.concat_list(pl.lit(column))).to_series()


def _rule_column(table: pl.DataFrame, rule: str, where: object) -> str:
    column = named_column(table, rule.partition("=")[0], where) if "=" in rule else find_column(table, names.SPLIT)
    if column is None:
        raise UserError(f"{where} has no split column in which to find the set '{rule}'. Add one, or {_HOW}.")
    return column


def _matching(table: pl.DataFrame, rule: str, where: object) -> Selection:
    """COLUMN=A,B, or bare values of the split column."""
    column, listed = _rule_column(table, rule, where), rule.split("=", 1)[-1].strip()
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
        notes.append(f"The other rows have {column} = {', '.join(others.head(10))}.")
    if table[column].has_nulls():
        _refuse_headings(table[column], where)
        notes.append(f"'{column}' is blank, and so matches nothing, in {listed_rows(table[column].is_null())}.")
    return rows, notes


def _refuse_headings(column: pl.Series, where: object) -> None:
    """Merged cells that are saved as CSV leave each value in the first row of its group, and blanks below it."""
    filled = column.is_not_null()
    values = column.drop_nulls()
    if filled[0] and 1 < values.len() == values.n_unique() and not (filled & filled.shift(-1, fill_value=False)).any():
        raise UserError(
            f"{where}: each value of '{column.name}' stands once, with blanks below it, as merged cells leave it. "
            "Fill the value into every row that it belongs to, and write - where there is none."
        )


def _looks_marked(cells: pl.Series) -> pl.Series:
    values = cells.drop_nulls().unique()
    if not cells.name.endswith(_TICK_COLUMNS):
        values = values.filter(pl.Series([ratio(fold(value), "forget") > 70 for value in values], dtype=pl.Boolean))
    return cells.is_in(values.implode()).fill_null(False)


def _marked(qa: pl.DataFrame, table: pl.DataFrame, source: Source, where: object) -> list[Selection]:
    """One for each column that marks rows. With no other choice of forget set, one column must mark every row."""
    is_only_choice = not (source.forget or source.forget_subjects)
    cells = table.select(pl.col(pl.String).str.to_lowercase())
    labels = cells.select(pl.all().str.extract(names.LABEL))
    usual = [name for name in labels.columns if name.rpartition(".")[2] in names.SPLIT]
    # A column of any name will do if it holds nothing but the two labels.
    columns = [name for name in labels.columns if name in usual or not labels[name].has_nulls()]
    ticks = dict.fromkeys(_YES, "forget") | dict.fromkeys(("", *_NO), "retain")  # blank is "no"
    marks = {
        name: labels[name].fill_null(cells[name].fill_null("").replace_strict(ticks, default=None))
        if name.endswith(_TICK_COLUMNS)
        else labels[name]
        for name in columns
    }
    if is_only_choice and not marks:
        raise UserError(f"{where} has no 'split' column that marks each row 'forget' or 'retain'. Add one, or {_HOW}.")
    unmarked = {name: found.is_null() for name, found in marks.items()}
    if not is_only_choice or not all(rows.any() for rows in unmarked.values()):
        # Other values may stand there, such as "train", but a misspelt mark must not be retained in silence.
        ruled = source.forget and _rule_column(table, source.forget, where)
        unmarked = {name: rows & _looks_marked(cells[name]) for name, rows in unmarked.items() if name != ruled}
    for column in sorted((name for name in unmarked if unmarked[name].any()), key=lambda name: unmarked[name].sum()):
        position = unmarked[column].arg_true()[0]
        value = table[column][position]
        raise UserError(
            f"{row_label(where, position, qa['question'][position])}: '{column}' is "
            f"{repr(value[:60]) if value else 'blank'}. Write 'forget' or 'retain' there, or {_HOW}."
        )
    selections = []
    for name, found in marks.items():
        rows = (found == "forget").fill_null(False)
        if source.forget and name == _rule_column(table, source.forget, where):
            rows &= ~cells[name].str.contains(r"^forget\W*\d").fill_null(False)  # forget01 is chosen, not forget10
        if rows.any() or is_only_choice:
            selections.append((rows, [f"Forget, by the column '{name}': {listed_rows(rows)}."] * rows.any()))
    return selections
