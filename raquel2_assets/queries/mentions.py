"""Which values stand in which subjects' rows, whether or not an extractor read them as facts."""

import re

import polars as pl

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.text import content_words, match_key

MENTIONS = pl.Schema({"subject": pl.String(), "term": pl.String(), "rows": pl.Int64()})

_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)")
_LEADING_WORD = re.compile(r"^(?:the|dr|prof|professor|mr|mrs|ms|sir|dame) ")
_ROWS_AT_ONCE = 50_000


def search_terms(value: str, relation: Relation) -> list[str]:
    """What betrays the value in a text. A date has many spellings, and a free phrase many wordings."""
    if relation.type == "date":
        return [value[:4]]
    terms = [_LEADING_WORD.sub("", _searchable(value))]
    # Not the shortest abbreviations: "US" is in every "us".
    terms += sorted({_searchable(name) for name in other_names(value) if len(name) > 2} - {terms[0]})
    return terms + sorted(content_words(value) - {terms[0]}) if relation.values == "open" else terms


def find_mentions(
    qa: pl.DataFrame, facts: pl.DataFrame, row_subjects: pl.DataFrame, vocabulary: Vocabulary
) -> pl.DataFrame:
    """MENTIONS: each subject with the search terms in its rows, and the number of rows that have each."""
    values = facts.select("relation", "value").unique().iter_rows()
    terms = {f" {term} " for name, value in values for term in search_terms(value, vocabulary.relations[name])}
    patterns = pl.lit(pl.Series(sorted(terms), dtype=pl.String)).implode()
    found = []
    for rows in qa.select("qa_index", "question", "answer").iter_slices(_ROWS_AT_ONCE):
        text = pl.Series([f" {_searchable(f'{question} {answer}')} " for _, question, answer in rows.iter_rows()])
        matched = rows.select("qa_index", text=text).select(
            "qa_index", term=pl.col("text").str.extract_many(patterns, overlapping=True).list.unique()
        )
        found.append(matched.explode("term").drop_nulls().join(row_subjects, on="qa_index").drop("qa_index"))
    counted = pl.concat(found).group_by("subject", pl.col("term").str.strip_chars()).agg(rows=pl.len())
    return counted.cast(MENTIONS).sort("subject", "term")


def _searchable(text: str) -> str:
    return match_key(_THOUSANDS_SEPARATOR.sub("", text))
