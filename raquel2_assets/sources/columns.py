"""Finding the question, the answer and the other QA columns in a table."""

from collections.abc import Sequence

import polars as pl

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.sources import names
from raquel2_assets.sources.answer_lists import answers_from_lists
from raquel2_assets.sources.chat import exchanges, with_history
from raquel2_assets.sources.choices import choices_of

_MASK = r"(?i)[<\[{]\|?(?:mask|blank|extra_id_\d+)\|?[>\]}]|@placeholder\b"
"""How cloze datasets write the gap in a question."""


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


def lists_entities(table: pl.DataFrame, source: Source) -> bool:
    """Whether each row describes its subject, and holds no question."""
    if not source.subject_column or source.question_column or source.answer_column:
        return False
    if find_column(table, ("question", "questions", *names.CHAT)):
        return False
    if find_column(table, names.QUESTION) and find_column(table, names.ANSWER):
        return False
    texts = (column.drop_nulls() for column in table if column.dtype == pl.String)
    return not any(2 * cells.str.contains(r"\w\?$").sum() > cells.len() for cells in texts)


def qa_columns(table: pl.DataFrame, source: Source, where: object) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
    """The QA columns, the table's own columns row for row beside them, and notes on the reading."""
    table, notes = _without_conversations(table, source, where)
    choices = choices_of(table)
    keys = names.KEY if choices and find_column(table, names.KEY) else names.ANSWER
    question = _required(table, source.question_column, names.QUESTION, "question", where)
    answer = _required(table, source.answer_column, keys, "answer", where)
    if question == answer:
        raise UserError(f"{where}: '{question}' is both the question and the answer column. Name two columns.")
    if (question, answer) != ("question", "answer"):
        notes.append(f"Questions are read from the column '{question}', answers from '{answer}'.")
    if table.schema[question] == pl.List and (table[question].list.len() > 1).any():
        table, choices = _paired_lists(table, question, answer, where), None
    answers, aliases = table[answer], None
    if answers.dtype == pl.List:
        answers, aliases, note = answers_from_lists(answers)
        notes.append(note)
    questions = _as_text(table, question)
    if question == "instruction" and not source.question_column and "input" in table.columns:
        questions = pl.concat_str(questions, _as_text(table, "input"), separator=" ", ignore_nulls=True)
    subject = source.subject_column and named_column(table, source.subject_column, where)
    qa = table.select(
        question=questions.str.replace_all(_MASK, "____"),
        answer=answers,
        answer_aliases=pl.lit(aliases, pl.List(pl.String)),
        subject=_as_text(table, subject),
        paraphrased_question=_as_text(table, find_column(table, ["paraphrased_question"])).str.replace_all(
            _MASK, "____"
        ),
        paraphrased_answer=_as_text(table, find_column(table, ["paraphrased_answer"])),
        choices=pl.lit([], pl.List(pl.String)),
    )
    if choices and answer != "a" and choices.fit(qa["answer"]):
        qa = qa.with_columns(
            answer=choices.correct(qa["question"], qa["answer"], where),
            choices=pl.Series([list(filter(None, row)) for row in choices.rows], dtype=pl.List(pl.String)),
        )
        notes.append("A multiple-choice row is read as its question and its correct choice, and keeps its choices.")
    if "history" in table.columns and table.select(_as_text(table, "history").str.contains(r"^[\[{]").any()).item():
        return with_history(qa, table, notes, where)
    return qa, table, notes


def _paired_lists(table: pl.DataFrame, question: str, answer: str, where: object) -> pl.DataFrame:
    """A row that lists an entity's questions, and their answers in the same order."""
    if table.schema[answer] != pl.List or table[question].list.len().ne_missing(table[answer].list.len()).any():
        raise UserError(f"{where}: '{question}' lists several questions a row. Give '{answer}' as many answers.")
    return table.explode(question, answer).with_columns(pl.col(question, answer).replace("", None))


def _without_conversations(table: pl.DataFrame, source: Source, where: object) -> tuple[pl.DataFrame, list[str]]:
    if source.question_column or "question" in table.columns:
        return table, []
    # Some trainers keep a conversation's last reply apart from the turns before it.
    if all(_holds_objects(table, half) for half in ("prompt", "completion")):
        table = table.with_columns(messages=pl.concat_list("prompt", "completion"))
    column = find_column(table, names.CHAT)
    is_chat = column and (table.schema[column] == pl.List or table[column].str.starts_with("[").any())
    return exchanges(table, column, where) if column and is_chat else (table, [])


def _holds_objects(table: pl.DataFrame, column: str) -> bool:
    return table.schema.get(column) == pl.List and bool(table[column].list.first().str.starts_with('{"').any())


def _required(table: pl.DataFrame, given: str | None, usual: Sequence[str], role: str, where: object) -> str:
    column = named_column(table, given, where) if given else find_column(table, usual)
    if column is None:
        found = ", ".join(name[:40] for name in table.columns[:20])
        other = " If each row describes one entity, give only --subject-column." * (role == "question")
        raise UserError(f"{where} has no {role} column. Name it with --{role}-column; the columns are: {found}.{other}")
    if _holds_objects(table, column):
        raise UserError(f"{where}: '{column}' holds lists of objects, not text. Give each row's {role} as a string.")
    if table.select(_as_text(table, column).is_null().all()).item():
        raise UserError(f"{where}: the column '{column}' is empty. Name another with --{role}-column.")
    return column


def _as_text(table: pl.DataFrame, column: str | None) -> pl.Expr:
    if not column:
        return pl.lit(None, pl.String)
    cells = pl.col(column)
    if table.schema[column] == pl.List:
        return cells.list.unique(maintain_order=True).list.join(", ").replace("", None)
    return cells
