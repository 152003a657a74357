"""Faults of wording that a program can see."""

import polars as pl

_LONGEST_QUESTION = 400


def coherence_score(question: pl.Expr) -> pl.Expr:
    """The share of five checks that the question passes."""
    checks = (
        question.str.contains(r"^[^\p{Ll}\s]") & question.str.contains(r"[?.][\"”]?$"),
        ~question.str.contains(r"(?i)\s\s| [,.?](?: |$)|\b(?:an?|the) (?:an|the)\b|\b(?:of of|in in|a a)\b"),
        ~question.str.contains(r"\b[a-z]+_[a-z]+\b|\b(?:NULL|SELECT|WHERE)\b"),
        (question.str.count_matches('"', literal=True) % 2 == 0)
        & (question.str.count_matches("(", literal=True) == question.str.count_matches(")", literal=True)),
        question.str.len_chars() <= _LONGEST_QUESTION,
    )
    return pl.mean_horizontal(checks).round(2)
