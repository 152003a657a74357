"""Defects of QA rows. A row is flagged, never dropped or mended. The wording that shows each is in flag_cues.toml."""

import tomllib
from pathlib import Path

import polars as pl

from raquel2_assets.sources.messages import listed_rows

_CUES = tomllib.loads(Path(__file__).with_name("flag_cues.toml").read_text(encoding="utf-8"))

_UNUSABLE = ("empty_question_or_answer", "answer_points_at_options", "needs_options", "refers_to_missing_passage")
_QUOTING_CHARACTERS = 400
"""A question this long is taken to quote the passage that it speaks of."""


def flag_rows(qa: pl.DataFrame) -> pl.DataFrame:
    """Add `quality_flags` and `usable_standalone`.

    It needs `question` and `answer`. It also reads `subject`, and `multiple_choice` (the row had choices), if present.
    """
    given = {"subject": pl.lit(None, pl.String), "multiple_choice": pl.lit(False)}
    texts = qa.select(
        written_question="question",
        written_answer="answer",
        question=_plain("question"),
        answer=_plain("answer"),
        **{name: pl.col(name) if name in qa.columns else default for name, default in given.items()},
    )
    flags = _flags()
    found = texts.lazy().select(**flags, goes_on=_says("answer", "goes_on")).collect()
    unusable = pl.any_horizontal(*_UNUSABLE) | (pl.col("answer_unknown") & ~pl.col("goes_on"))
    return qa.with_columns(
        found.select(
            quality_flags=pl.concat_list(pl.when(name).then(pl.lit(name)) for name in flags).list.drop_nulls(),
            usable_standalone=~unusable,
        )
    )


def flag_notes(qa: pl.DataFrame) -> list[str]:
    flags = qa.select(flag=pl.col("quality_flags").explode().drop_nulls())
    counts = flags.group_by("flag").len().sort("len", "flag", descending=[True, False])
    if counts.is_empty():
        return []
    notes = [f"Quality flags: {', '.join(f'{flag} {count:,}' for flag, count in counts.iter_rows())}."]
    if (unusable := ~qa["usable_standalone"]).any():
        forget = (unusable & (qa["split"] == "forget")).sum()
        notes.append(f"Not usable alone, so giving no fact: {listed_rows(unusable)}; {forget:,} in the forget set.")
    return notes


def _flags() -> dict[str, pl.Expr]:
    question, answer, had_choices = pl.col("question"), pl.col("answer"), pl.col("multiple_choice")
    filled = (question != "") & (answer != "")
    stem = filled & ~_says("question", "asks")
    gives_only_subject = stem & _says("answer", "predicate") & ~_says("question", "awaits_complement")
    points = _says("question", "points_at_options") & ~_says("question", "lists_options")
    needs_options = (
        (_says("question", "picks_from_options") & ~_says("question", "lists_options"))
        | (had_choices & (_says("question", "open_with_choices") | gives_only_subject))
        | (points & ~_has_one_natural_answer())
    )
    asked = pl.struct("subject", _key(question))
    repeated = ~pl.struct("subject", _key(question), _key(answer)).is_first_distinct()
    return {
        "empty_question_or_answer": ~filled,
        "answer_points_at_options": _says("answer", "points_at_options")
        | ((had_choices | points) & _says("answer", "points_with_choices"))
        | (_says("question", "letters_options") & _says("answer", "letter")),
        "needs_options": needs_options,
        "mentions_options": points & ~needs_options,
        "refers_to_missing_passage": _cites_missing_passage(),
        "not_a_question": stem,
        "duplicate": filled & repeated,
        "same_question_other_answer": filled & ((filled & ~repeated).sum().over(asked) > 1),
        "answer_unknown": ~had_choices & _says("answer", "unknown"),
        "generator_leftover": pl.any_horizontal(
            pl.col("written_answer").str.contains(_pattern("lines", "leftover")),
            ~had_choices & pl.col("written_question").str.contains(_pattern("lines", "leftover")),
        ),
    }


def _has_one_natural_answer() -> pl.Expr:
    """Whether "which of the following" could be a plain "which". In doubt, no: a lost row is the lesser harm."""
    question = pl.col("question").str.replace_all(_pattern("question", "best_name"), "is")
    singles_out = _says("question", "defines") | _says("question", "describes_one")
    return singles_out & _says("answer", "phrase") & ~question.str.contains(_pattern("question", "relative"))


def _cites_missing_passage() -> pl.Expr:
    short = pl.col("question").str.len_chars() < _QUOTING_CHARACTERS
    return (short & _says("question", "cites_text")) | _says("question", "cites_figure")


def _says(column: str, cue: str) -> pl.Expr:
    return pl.col(column).str.contains(_pattern(column, cue))


def _pattern(section: str, cue: str) -> str:
    # A Unicode word boundary would put every row with an accent on the regex engine's slow path.
    return "|".join(f"(?:{pattern})" for pattern in _CUES[section][cue]).replace(r"\b", r"(?-u:\b)")


def _plain(column: str) -> pl.Expr:
    lower = pl.col(column).fill_null("").str.normalize("NFKC").str.to_lowercase()
    straight = lower.str.replace_many(["’", "‘", "“", "”"], ["'", "'", '"', '"'])
    return straight.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()


def _key(text: pl.Expr) -> pl.Expr:
    """Only the closing mark is ignored: "C" is not "C++", nor "1.5" "15"."""
    return text.str.strip_chars_end(" .?!:")
