"""The tables that extraction gives."""

from dataclasses import dataclass

import polars as pl

from raquel2_assets.benchmarks.definition import Vocabulary

EVIDENCE = pl.Struct(
    {
        "qa_index": pl.Int64(),
        "field": pl.String(),  # question or answer
        "start": pl.Int64(),  # the value's characters within that field
        "end": pl.Int64(),
        "method": pl.String(),  # the extractor, search or correction
    }
)

FACTS = pl.Schema(
    {
        "fact_id": pl.String(),
        "subject": pl.String(),
        "relation": pl.String(),
        "value": pl.String(),  # a date as YYYY-MM-DD; a number as it is written, without its unit
        "number": pl.Float64(),  # what an ordered value sorts by; a date as YYYYMMDD
        "split": pl.String(),  # forget, retain or shared
        "status": pl.String(),  # ok, conflict or doubtful; only ok facts are asked about
        "status_reason": pl.String(),
        "qa_indices": pl.List(pl.Int64()),
        "evidence": pl.List(EVIDENCE),
    }
)

REJECTED_FACTS = pl.Schema(
    {
        "subject": pl.String(),
        "relation": pl.String(),
        "value": pl.String(),
        "qa_index": pl.Int64(),
        "reason": pl.String(),
        "correction": pl.Int64(),  # the definition's correction that took the fact out, counted from 1
    }
)

ROW_SUBJECTS = pl.Schema({"qa_index": pl.Int64(), "subject": pl.String()})

GAPS = pl.Schema({"subject": pl.String(), "relation": pl.String(), "qa_index": pl.Int64()})


@dataclass(frozen=True)
class Extraction:
    facts: pl.DataFrame
    """FACTS, sorted by subject, relation and value."""
    rejected: pl.DataFrame
    """REJECTED_FACTS."""
    row_subjects: pl.DataFrame
    """ROW_SUBJECTS: each row with every subject that it names or is about."""
    gaps: pl.DataFrame
    """GAPS: rows that seem to state a further value which could not be read, so that its list may be incomplete."""
    vocabulary: Vocabulary
    """The definition's vocabulary, with any relation that extraction found."""
