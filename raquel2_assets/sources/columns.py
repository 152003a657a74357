"""Finding the question, the answer and the other QA columns in a table."""

from collections.abc import Sequence

import polars as pl

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.sources import names
from raquel2_assets.sources.chat import exchanges
from raquel2_assets.sources.choices import choices_of, correct_choices


def find_column(table: pl.DataFrame, candidates: Sequence[str]) -> str | None:
    """The first candidate that the table has, at the top or inside an object (`meta.split`)."""
    nested = {column.rpartition(".")[2]: column for column in reversed(table.columns)}
    found = [name for name in candidates if name in table.columns] or [nested[n] for n in candidates if n in nested]
    return found[0] if found else None


def named_column(table: pl.DataFrame, name: str, where: object) -> str:
    key = names.column_key(name)
    if column := find_column(table, [key]):
        return column
    raise UserError(f"{where} has no column '{name}'. {suggestion(key, table.columns)}")


def qa_columns(table: pl.DataFrame, source: Source, where: object) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
    """The QA columns, the table's own columns row for row beside them, and notes on the reading."""
    notes = []
    chat = None if source.question_column or "question" in table.columns else find_column(table, names.CHAT)
    if chat:
        table, notes = exchanges(table, chat, where)
    question = _required(table, source.question_column, names.QUESTION, "question", where)
    choices = choices_of(table)
    answer = _required(table, source.answer_column, names.ANSWER if choices is None else names.KEY, "answer", where)
    if question == answer:
        raise UserError(f"{where}: '{question}' is both the question and the answer column. Name two columns.")
    if (question, answer) != ("question", "answer"):
        notes.append(f"Questions are read from the column '{question}', answers from '{answer}'.")
    questions = _as_text(table, question)
    if question == "instruction" and not source.question_column and "input" in table.columns:
        questions = pl.concat_str(questions, _as_text(table, "input"), separator=" ", ignore_nulls=True)
    subject = source.subject_column and named_column(table, source.subject_column, where)
    qa = table.select(
        question=questions,
        answer=_as_text(table, answer),
        subject=_as_text(table, subject),
        multiple_choice=pl.lit(False) if choices is None else choices.list.drop_nulls().list.len().fill_null(0) > 1,
        paraphrased_question=_as_text(table, find_column(table, ["paraphrased_question"])),
        paraphrased_answer=_as_text(table, find_column(table, ["paraphrased_answer"])),
    )
    if choices is not None:
        qa = qa.with_columns(answer=correct_choices(qa["question"], qa["answer"], choices, where))
        notes.append("A multiple-choice row is read as its question and its correct choice.")
    for role, column in (("question", question), ("answer", answer)):
        if qa[role].is_null().all():
            raise UserError(f"{where}: the column '{column}' is empty. Name another with --{role}-column.")
    return qa, table, notes


def _required(table: pl.DataFrame, given: str | None, usual: Sequence[str], role: str, where: object) -> str:
    if column := named_column(table, given, where) if given else find_column(table, usual):
        return column
    found = ", ".join(column[:40] for column in table.columns[:20])
    raise UserError(f"{where} has no {role} column. Name it with --{role}-column; the columns are: {found}.")


def _as_text(table: pl.DataFrame, column: str | None) -> pl.Expr:
    if not column:
        return pl.lit(None, pl.String)
    if table.schema[column] == pl.List:
        return pl.col(column).list.unique(maintain_order=True).list.join(", ").replace("", None)
    return pl.col(column)
