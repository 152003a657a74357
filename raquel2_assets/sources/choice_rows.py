"""Which multiple-choice rows can be asked with their choices, and which can be asked without them too."""

from typing import NamedTuple

import polars as pl

from raquel2_assets.sources.flags import has_one_short_answer, points_at_options

MAX_CHOICES = 10
_HARMLESS_FLAGS = ["needs_options", "mentions_options", "not_a_question", "duplicate", "same_question_other_answer"]
_NEEDS_CHOICES = ["needs_options", "mentions_options", "same_question_other_answer"]


class ChoiceRow(NamedTuple):
    answer: str
    distractors: tuple[str, ...]
    stands_alone: bool
    """The question makes sense without its choices, so one of them can be put forward by itself."""
    is_open: bool
    """It also has no second defensible answer, so it can be asked with no choice at all."""


def _is_sound() -> pl.Expr:
    has_other_defect = pl.col("quality_flags").list.set_difference(_HARMLESS_FLAGS).list.len() > 0
    return (pl.col("choices").list.len() > 1) & ~has_other_defect


def can_give_fact(qa: pl.DataFrame) -> pl.Expr:
    """True for a row that can be asked alone, or with its choices."""
    return pl.col("usable_standalone") | (_is_sound() if "choices" in qa.columns else False)


def choice_rows(qa: pl.DataFrame) -> dict[int, ChoiceRow]:
    """By `qa_index`. A wrong choice such as "Both A and B" is left out, since it means nothing in another order."""
    if "choices" not in qa.columns or (rows := qa.filter(_is_sound())).is_empty():
        return {}
    offered = rows["choices"].explode().unique()
    pointing = set(offered.filter(points_at_options(offered)))
    stands_alone = pl.col("quality_flags").list.set_intersection(_NEEDS_CHOICES).list.len() == 0
    # A stem that breaks off unmarked reads as a sentence only when its choices follow.
    stands_alone &= pl.col("question").str.contains(r"\?|__|(?::|\.\.\.|…)$")
    table = rows.select("qa_index", "answer", "choices", stands_alone, has_one_short_answer(rows).alias("is_short"))
    found = {}
    for qa_index, answer, choices, alone, is_short in table.iter_rows():
        wrong = dict.fromkeys(one_line(choice) for choice in choices if choice not in pointing)
        wrong.pop(one_line(answer), None)
        if wrong:
            found[qa_index] = ChoiceRow(one_line(answer), tuple(wrong)[: MAX_CHOICES - 1], alone, alone and is_short)
    return found


def one_line(text: str) -> str:
    """As a fact's value is stored. A wrong choice must not differ from the right one in form."""
    return " ".join(text.replace("’", "'").split())
