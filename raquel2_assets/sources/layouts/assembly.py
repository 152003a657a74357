"""Tables become QA rows, each marked forget or retain."""

from dataclasses import dataclass

import polars as pl

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources.columns import find_column, lists_entities, named_column, qa_columns
from raquel2_assets.sources.entity_table import cell_rows
from raquel2_assets.sources.forget import choosing_columns, select_forget_rows
from raquel2_assets.sources.formats.records import stack, with_split
from raquel2_assets.sources.layouts.part import Part, Reading
from raquel2_assets.sources.names import CONVERSATION


@dataclass(frozen=True)
class Rows:
    qa: pl.DataFrame
    table: pl.DataFrame
    """The source's own columns, row for row: what COLUMN=A,B looks in."""
    notes: list[str]

    def labelled(self, **labels: str) -> "Rows":
        columns = {name: pl.lit(label) for name, label in labels.items()}
        return Rows(self.qa, self.table.with_columns(**columns), self.notes)

    def in_split(self, split: str, where: object) -> "Rows":
        return Rows(self.qa, with_split(self.table, split, where), self.notes)


def read_rows(part: Part, source: Source) -> Rows:
    notes: list[str] = []
    table = part.read(notes)
    if source.subject_column and lists_entities(table, source):
        # Its questions are written once the parts are joined, since namesakes and dates are judged over all of them.
        return Rows(table.select(subject=named_column(table, source.subject_column, part)), table, notes)
    qa, table, column_notes = qa_columns(table, source, part)
    if conversation := find_column(table.select(pl.col(pl.String)), CONVERSATION):
        # Two files may each count their conversations from 0.
        qa = qa.with_columns(conversation=f"{part.name}/" + table[conversation])
    origin = pl.lit(source.repository or part.name)
    paraphrase_source = pl.when(pl.col("paraphrased_question").is_not_null()).then(origin)
    return Rows(qa.with_columns(paraphrase_source=paraphrase_source), table, [*notes, *column_notes])


def joined(pieces: list[Rows]) -> Rows:
    notes = dict.fromkeys(note for piece in pieces for note in piece.notes)
    return Rows(
        pl.concat((piece.qa for piece in pieces), how="diagonal"), stack([piece.table for piece in pieces]), list(notes)
    )


def _by_cell(rows: Rows, source: Source, where: object) -> Rows:
    """A forgotten name in another's row takes that one cell, so the row's other cells are not searched for it."""
    subject = named_column(rows.table, source.subject_column or "", where)
    choosing = choosing_columns(rows.table, source, where)
    qa, notes = cell_rows(rows.table, subject, choosing, where)
    table = rows.table.select(list(dict.fromkeys((subject, *choosing))))[qa["row"]]
    return Rows(qa.drop("row"), table, [*rows.notes, *notes])


def divided(rows: Rows, source: Source) -> Reading:
    where = source.path or source.repository
    if "question" not in rows.qa.columns:
        rows = _by_cell(rows, source, where)
    forget, unsure, notes = select_forget_rows(rows.qa, rows.table, source, where)
    whole = rows.qa["question"].is_not_null() & rows.qa["answer"].is_not_null()
    for name, members in (("forget", forget), ("retain", ~forget)):
        if not (whole & members).any():
            raise UserError(
                f"{where}: the {name} set is empty, as none of its rows has both a question and an answer. "
                "Fill them in, under the same column names as the other rows."
            )
    split = pl.when(forget).then(pl.lit("forget")).otherwise(pl.lit("retain"))
    return Reading(rows.qa.with_columns(split=split, may_name_forget_subject=unsure & ~forget), [*rows.notes, *notes])
