"""Finding the texts that name a forget subject."""

import re

import polars as pl

from raquel2_assets.english.text import fold, match_key
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.sources.messages import listed_rows

_CAPITALISED = r"\p{Lu}[\p{L}-]+"
_NAMES_SHOWN = 5


def naming(texts: pl.DataFrame, subject: str, where: object, unit: str) -> tuple[pl.Series, list[str]]:
    """True where any column has the name in whole words, whatever its case, accents and punctuation.

    The notes point at what a name cannot settle, for the user to judge.
    """
    words = match_key(subject).split()
    if not words:
        raise UserError(f"--forget-subject '{subject}' holds no name. Give the name as {where} writes it.")
    # The sign between the columns keeps a name from spanning two.
    joined = texts.select(pl.concat_str(pl.all(), separator=" . 0 . ", ignore_nulls=True)).to_series()
    folded = _folded(joined)
    rows = folded.str.contains(_pattern(words))
    if not rows.any():
        hint = _nearest_name(joined, subject)
        raise UserError(f"{where}: no {unit} names '{subject}', so it gives an empty forget set. {hint}")
    notes = []
    if longer := _longer_names(joined.filter(rows), words):
        notes.append(
            f"'{subject}' also matched within {', '.join(longer)}. "
            f"If that is someone else, mark the {unit}s to forget yourself."
        )
    if len(words) > 1 and (partly := ~rows & folded.str.contains(_pattern(words[-1:]))).any():
        notes.append(f"Retained, with '{words[-1]}' but not all of '{subject}': {listed_rows(partly, unit)}.")
    return rows, notes


def _pattern(words: list[str]) -> str:
    # Scripts without spaces have no word boundaries to respect.
    edge = "" if re.search("[\u0e00-\u0eff\u3040-\u9fff]", "".join(words)) else r"\b"
    return edge + r"\W+".join(map(re.escape, words)) + edge


def _folded(texts: pl.Series) -> pl.Series:
    accented = texts.filter(texts.str.len_bytes() != texts.str.len_chars()).unique().to_list()
    plain = texts.replace(accented, [fold(text) for text in accented]) if accented else texts
    return plain.str.to_lowercase()


def _longer_names(texts: pl.Series, words: list[str]) -> list[str]:
    # After a lower-case word, a capital is no mere start of a sentence.
    runs = texts.str.extract_all(rf"\b\p{{Ll}}+(?: {_CAPITALISED}){{2,}}").explode().drop_nulls()
    names = runs.str.replace(r"^\S+ ", "").rename("name").value_counts().sort("count", "name", descending=[True, False])
    key = " ".join(words)
    longer = (name for name in names["name"] if match_key(name) != key and f" {key} " in f" {match_key(name)} ")
    return [f"'{name}'" for name in longer][:_NAMES_SHOWN]


def _nearest_name(texts: pl.Series, subject: str) -> str:
    runs = texts.str.extract_all(rf"{_CAPITALISED}(?: {_CAPITALISED})*").explode().drop_nulls()
    hint = suggestion(subject, runs.unique(maintain_order=True).head(20_000))
    return hint if hint.startswith("Did") else "Check its spelling."
