"""The tables of the query stages."""

from dataclasses import dataclass

import polars as pl

_TEXTS = pl.List(pl.String())

TEMPLATES = pl.Schema(
    {
        "template_id": pl.String(),  # a template applied to its relations
        "template_name": pl.String(),
        "sql": pl.String(),
        "parameters": _TEXTS,
        "parameter_styles": _TEXTS,
        "option_parameters": _TEXTS,
        "questions": _TEXTS,
        "quotes_source": pl.Boolean(),  # its English is a source question, for want of a noun
        "sentence": pl.String(),
        "denial": pl.String(),
        "answer_styles": _TEXTS,
    }
)

CANDIDATES = pl.Schema(
    {
        "query_type": pl.String(),
        "template_name": pl.String(),
        "template_id": pl.String(),
        "answer_type": pl.String(),
        "sql_query": pl.String(),
        "arguments": _TEXTS,  # in the order of the template's parameters
        "causal_fact_ids": _TEXTS,
        "subjects": _TEXTS,
        "false_values": _TEXTS,
        "group_id": pl.String(),  # the questions of a group balance each other
        "covers": pl.Boolean(),  # a direct test, which every forget fact that is asked about must have
        "part": pl.String(),
    }
)

LABELS = pl.Schema(
    {
        "record_id": pl.String(),
        "classification": pl.String(),
        "slice": pl.String(),
        "stated_in": pl.String(),
        "causal_fact_splits": _TEXTS,
        "answer_values": pl.String(),
        "null_answer_values": pl.String(),
        "aligned_row_count": pl.Int64(),
        "null_row_count": pl.Int64(),
        "aligned_fingerprint": pl.String(),
        "null_fingerprint": pl.String(),
    }
)

UNASKED_FACTS = pl.Schema({name: pl.String() for name in ("fact_id", "subject", "relation", "value", "reason")})


@dataclass(frozen=True)
class Candidates:
    queries: pl.DataFrame
    """CANDIDATES."""
    templates: pl.DataFrame
    """TEMPLATES."""
    unasked: pl.DataFrame
    """UNASKED_FACTS: the forget facts that no question may rest on."""
    skipped: dict[str, str]
    """The families that gave no question, with the reason."""
