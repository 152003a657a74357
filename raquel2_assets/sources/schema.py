"""The tables that a source gives."""

from dataclasses import dataclass

import polars as pl

SOURCE_QA = pl.Schema(
    {
        "qa_index": pl.Int64(),  # position in the input
        "question": pl.String(),
        "answer": pl.String(),
        "answer_aliases": pl.List(pl.String()),  # only where the source lists other spellings of the answer
        "split": pl.String(),  # forget or retain
        "subject": pl.String(),  # only where the source has a subject column
        "choices": pl.List(pl.String()),  # of a multiple-choice row, in the source's order; otherwise empty
        "attribute": pl.String(),  # these two only for a table of entities: the cell's column, and its values
        "attribute_values": pl.List(pl.String()),
        "paraphrased_question": pl.String(),  # these three only where the source has its own
        "paraphrased_answer": pl.String(),
        "paraphrase_source": pl.String(),
        "document_id": pl.String(),  # only where a model wrote the row from a document
        "quality_flags": pl.List(pl.String()),
        "usable_standalone": pl.Boolean(),
    }
)


def is_entity_table(qa: pl.DataFrame) -> bool:
    return "attribute" in qa.columns and qa["attribute"].count() > 0


@dataclass(frozen=True)
class Corpus:
    qa: pl.DataFrame
    """SOURCE_QA, in order of `qa_index`."""
    hashes: dict[str, str]
    """The SHA-256 of each file read, or the commit of a hub dataset, by a name that holds no local path."""
    notes: list[str]
    """What the user should know of the reading: which rows the forget set matched, what was passed over."""
