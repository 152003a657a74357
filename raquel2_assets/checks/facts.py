"""Checks on the facts, the databases and the paraphrases, and `schema`, which most assets use."""

from pathlib import Path

import polars as pl

from raquel2_assets.checks.check import Outcome, correctness, none_of, quality, words
from raquel2_assets.english.lexicon import other_names
from raquel2_assets.facts.databases import Side, read_database
from raquel2_assets.wording.paraphrases import NO_MODEL

MIN_PARAPHRASE_RATE = 0.85
# Words are compared by their first letters, so that an inflected form matches.
_STEM_LETTERS = 4
_STOP_WORDS = {"a", "an", "and", "for", "in", "of", "the"}


@correctness
def schema(table: pl.DataFrame, expected: pl.Schema) -> Outcome:
    """The table has the declared columns and types."""
    faults = sorted({name for name, _ in set(table.schema.items()) ^ set(expected.items())})
    return none_of(faults, len(expected), "columns are missing, unknown or of another type")


@correctness
def grounding(facts: pl.DataFrame, qa: pl.DataFrame) -> Outcome:
    """Each fact's value appears in a QA row that the fact cites."""
    evidence = facts.select("fact_id", "value", "number", "evidence").explode("evidence").unnest("evidence")
    text = pl.when(pl.col("field") == "question").then("question").otherwise("answer")
    spans = evidence.join(qa.select("qa_index", "question", "answer"), on="qa_index").with_columns(
        written=text.str.slice(pl.col("start"), (pl.col("end") - pl.col("start")).clip(0))
    )
    # Dates and numbers are stored normalized, so for them it is enough that the cited span is not empty.
    plain = (pl.col("written") == pl.col("value")) | (pl.col("number").is_not_null() & (pl.col("written") != ""))
    grounded = set(spans.filter(plain)["fact_id"])
    respelled = spans.filter(~plain.any().over("fact_id")).select("fact_id", "value", "question", "answer")
    grounded.update(fact_id for fact_id, value, *fields in respelled.iter_rows() if _mentions(" ".join(fields), value))
    faults = [value for fact_id, value in facts.select("fact_id", "value").iter_rows() if fact_id not in grounded]
    return none_of(faults, facts.height, "values are in no row that they cite")


def _mentions(text: str, value: str) -> bool:
    """Whether the text has every content word of the value, or of one of its aliases."""
    stems = {word[:_STEM_LETTERS].removesuffix("s") for word in words(text)}
    return any(
        all(word[:_STEM_LETTERS].removesuffix("s") in stems for word in set(words(name)) - _STOP_WORDS or words(name))
        for name in (value, *other_names(value))
    )


@correctness
def fact_splits(facts: pl.DataFrame, qa: pl.DataFrame) -> Outcome:
    """A fact has the split of the QA rows that state it, and is shared if both forget and retain rows do."""
    cited = facts.select("fact_id", "split", qa_index="qa_indices").explode("qa_index")
    rows = cited.join(qa.select("qa_index", row_split="split"), on="qa_index", how="left")
    expected = pl.when(pl.col("row_split").n_unique() > 1).then(pl.lit("shared")).otherwise(pl.col("row_split").first())
    wrong = rows.group_by("fact_id").agg(wrong=expected.ne_missing(pl.col("split").first())).filter("wrong")
    return none_of(sorted(wrong["fact_id"]), facts.height, "facts have a split that their rows do not give")


@correctness
def database_rows(path: Path, side: Side, facts: pl.DataFrame) -> Outcome:
    """The aligned database holds every fact, and the null database all but the forget facts."""
    found = read_database(path).sort("fact_id")
    splits = ("forget", "shared", "retain") if side == "aligned" else ("shared", "retain")
    expected = facts.filter(pl.col("split").is_in(splits)).sort("fact_id")
    same = found.equals(expected.select("fact_id", "subject", "relation", "value", "number", "qa_indices"))
    return Outcome(
        same, f"{side} holds {found.height:,} facts, {'' if same else 'not '}the {expected.height:,} expected"
    )


@quality
def paraphrase_rate(paraphrases: pl.DataFrame) -> Outcome:
    """At least 85% of the rows for which a paraphrase was offered, by the source or a model, have one."""
    offered = paraphrases.filter(pl.col("paraphrase_rejected_reason").ne_missing(NO_MODEL)).height
    kept = paraphrases["paraphrased_question"].count()
    figures = f"{kept:,} of {offered:,} offered were kept; {kept / paraphrases.height:.1%} of all rows have one"
    return Outcome(kept >= MIN_PARAPHRASE_RATE * offered, figures)
