"""Defects of QA rows. A row is flagged, never dropped or changed. The wording that shows each is in flag_cues.toml."""

import tomllib
from functools import partial
from pathlib import Path

import polars as pl

from raquel2_assets.sources.language import other_languages
from raquel2_assets.sources.messages import listed_rows
from raquel2_assets.sources.schema import is_entity_table

_CUES = tomllib.loads(Path(__file__).with_name("flag_cues.toml").read_text(encoding="utf-8"))

_UNUSABLE = (
    *("empty_question_or_answer", "answer_points_at_options", "needs_options", "refers_to_missing_passage"),
    "may_name_forget_subject",
)
_QUOTING_CHARACTERS = 400
"""A question this long is taken to quote the passage that it speaks of."""
_NAME_WORDS = 3
_TERM_WORDS = 4
"""A correct choice this short is taken to be a name or a term, and not a description."""
_PINNED_WORDS = 6
"""The most words in a correct choice whose question asks for a name, a quantity or the one thing of its kind."""
_DEFINITION_WORDS = 20
"""The most words in a correct choice that defines a term."""
_DETAILED_WORDS = 16
"""A question this long is taken to give enough detail to single out one of the things that fit its verb."""


def flag_rows(qa: pl.DataFrame) -> pl.DataFrame:
    """Add `quality_flags`, `usable_standalone` and `language`, which is null for English.

    It needs `question` and `answer`. It also reads `subject`, `choices` and `may_name_forget_subject`, if present.
    """
    given = {"subject": pl.lit(None, pl.String), "may_name_forget_subject": pl.lit(False)}
    no_choices = pl.lit([], pl.List(pl.String))
    choices = pl.col("choices").fill_null(no_choices) if "choices" in qa.columns else no_choices
    if is_entity_table(qa):  # The wording is our own, and a cell such as "A and B" is a value like any other.
        flag = pl.when("may_name_forget_subject").then(pl.lit("may_name_forget_subject"))
        flagged = pl.concat_list(flag).list.drop_nulls()
        return qa.with_columns(choices=choices, quality_flags=flagged, usable_standalone=flag.is_null())
    qa = qa.with_columns(language=other_languages(qa), choices=choices)
    texts = qa.select(
        "language",
        written_question="question",
        written_answer="answer",
        question=_plain("question"),
        answer=_plain("answer"),
        multiple_choice=pl.col("choices").list.len() > 0,
        **{name: pl.col(name) if name in qa.columns else default for name, default in given.items()},
    ).with_columns(pl.when("multiple_choice").then(pl.col("question", "answer")).name.prefix("choice_"))
    flags, bare = _flags(), _says("written_answer", "bare")
    found = texts.lazy().select(**flags, goes_on=_says("answer", "goes_on"), bare=bare).collect()
    unusable = pl.any_horizontal(*_UNUSABLE) | (pl.col("answer_unknown") & ~pl.col("goes_on"))
    unusable |= pl.col("not_english") & ~pl.col("bare")
    return qa.with_columns(
        found.select(
            quality_flags=pl.concat_list(pl.when(name).then(pl.lit(name)) for name in flags).list.drop_nulls(),
            usable_standalone=~unusable,
        )
    )


def flag_notes(qa: pl.DataFrame, usable: pl.Series | None = None) -> list[str]:
    flags = qa.select(flag=pl.col("quality_flags").explode().drop_nulls())
    counts = flags.group_by("flag").len().sort("len", "flag", descending=[True, False])
    if counts.is_empty():
        return []
    notes = [f"Quality flags: {', '.join(f'{flag} {count:,}' for flag, count in counts.iter_rows())}."]
    if "language" in qa.columns and (foreign := qa["language"].is_not_null()).any():
        notes.append(
            f"Warning: not in English, but mostly in {qa['language'].drop_nulls().mode().min()!s}: "
            f"{listed_rows(foreign)}. Only English sentences can be read for facts, so translate these rows."
        )
    if (unusable := ~(qa["usable_standalone"] if usable is None else usable)).any():
        forget = (unusable & (qa["split"] == "forget")).sum()
        notes.append(f"Not usable, so giving no fact: {listed_rows(unusable)}; {forget:,} in the forget set.")
    return notes


def points_at_options(choices: pl.Series) -> pl.Series:
    """True for a choice such as "All of the above"."""
    points = _says("answer", "points_at_options") | _says("answer", "points_with_choices")
    return choices.to_frame("answer").select(answer=_plain("answer")).select(points).to_series()


def has_one_short_answer(qa: pl.DataFrame) -> pl.Series:
    """Whether the correct choice is a name, a term or a whole number, which a right reply would word in the same way.

    A stem must ask for a name: most others can be completed truly in many ways.
    """
    texts = qa.select(choice_answer=_plain("answer"), choice_question=_plain("question"), question=_plain("question"))
    answer_is, asks = partial(_says, "choice_answer"), partial(_says, "choice_question")
    is_term = _words("choice_answer") - answer_is("article").cast(pl.UInt32) <= _NAME_WORDS
    is_exact = ~answer_is("figure") | (answer_is("whole_number") & ~asks("approximate"))
    is_asked = (_says("question", "asks") & ~asks("judgement")) | asks("names")
    return texts.select(is_term & is_exact & is_asked & ~answer_is("several") & ~answer_is("clause")).to_series()


def _flags() -> dict[str, pl.Expr]:
    question, answer, had_choices = pl.col("question"), pl.col("answer"), pl.col("multiple_choice")
    filled = (question != "") & (answer != "")
    stem = filled & ~_says("question", "asks")
    gives_only_subject = stem & _says("answer", "predicate") & ~_says("question", "awaits_complement")
    points = _says("question", "points_at_options") & ~_says("question", "lists_options")
    needs_options = (
        (_says("question", "picks_from_options") & ~_says("question", "lists_options"))
        | (had_choices & (_says("question", "open_with_choices") | gives_only_subject))
        | (had_choices & filled & ~_stands_without_choices(stem))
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
        "not_english": pl.col("language").is_not_null(),
        "may_name_forget_subject": pl.col("may_name_forget_subject"),
        "not_a_question": stem,
        "duplicate": filled & repeated,
        "same_question_other_answer": filled & ((filled & ~repeated).sum().over(asked) > 1),
        "answer_unknown": ~had_choices & _says("answer", "unknown"),
        "generator_leftover": pl.any_horizontal(
            pl.col("written_answer").str.contains(_pattern("lines", "leftover")),
            ~had_choices & pl.col("written_question").str.contains(_pattern("lines", "leftover")),
        ),
    }


def _stands_without_choices(stem: pl.Expr) -> pl.Expr:
    """Whether the correct choice is the one natural answer, and not just the best on offer. In doubt, no."""
    asks, answer_is = partial(_says, "choice_question"), partial(_says, "choice_answer")
    words, phrase = _words("choice_answer") - answer_is("article").cast(pl.UInt32), ~answer_is("clause")
    short, term = phrase & (words <= _PINNED_WORDS), phrase & (words <= _TERM_WORDS)
    sole_answer = term & (~answer_is("several") | asks("asks_several"))

    loose = asks("loose_tie") & ~asks("narrows") & (_words("choice_question") < _DETAILED_WORDS)
    singled_out = pl.any_horizontal(
        short & asks("names"),
        short & (asks("asks_quantity") | answer_is("quantity")) & ~asks("two_blanks"),
        asks("asks_meaning") & (short | (answer_is("definition") & (words <= _DEFINITION_WORDS))),
        stem & ((term & asks("definite_stem")) | (sole_answer & asks("defines_answer"))),
        ~stem & ((short & asks("definite")) | (sole_answer & ~loose & ~asks("admits_others"))),
    )
    # "What is this effect called?" asks for no account of the effect.
    return _says("question", "lists_options") | (sole_answer & asks("names")) | (singled_out & ~asks("open_ended"))


def _has_one_natural_answer() -> pl.Expr:
    """Whether "which of the following" could be a plain "which". In doubt, no: a lost row is the lesser harm."""
    # A test item often sets a scene first, and a "may" or "more" there says nothing about the options.
    last_sentence = pl.col("choice_question").str.replace(_pattern("question", "setting"), "")
    asked = last_sentence.fill_null(pl.col("question")).str.replace_all(_pattern("question", "best_name"), "is")
    singles_out = _says("question", "defines") | _says("question", "describes_one")
    singles_out &= ~asked.str.contains(_pattern("question", "relative"))
    described = pl.col("multiple_choice") & _says("choice_question", "describes_option")
    described &= ~_says("choice_question", "admits_others")
    return (singles_out | described) & _says("answer", "phrase")


def _cites_missing_passage() -> pl.Expr:
    short = pl.col("question").str.len_chars() < _QUOTING_CHARACTERS
    nameless = ~_says("written_question", "names_something")
    cites = _says("question", "cites_text") | (nameless & _says("question", "cites_scene"))
    cites |= _says("question", "cites_story") & ~_says("written_question", "names_work")
    cites = (short & cites) | _says("question", "cites_figure")
    # In a reading-comprehension set, a question that names nothing is about its passage too.
    return cites | (short & nameless & (cites.mean() > 0.5) & pl.col("subject").is_null())


def _words(column: str) -> pl.Expr:
    return pl.col(column).str.count_matches(" ", literal=True) + 1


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
