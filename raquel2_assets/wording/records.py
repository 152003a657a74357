"""Labelled records get their questions and answers. One that cannot be asked fairly is rejected, with the reason."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import polars as pl

from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.english.text import content_words, match_key, words
from raquel2_assets.hashing import content_id, stable_hash
from raquel2_assets.phrasing.patterns import Fillers, render
from raquel2_assets.phrasing.styles import bare, in_sentence
from raquel2_assets.progress import track
from raquel2_assets.tables import table_of
from raquel2_assets.wording.answers import SURFACE_STYLES, answer_slots, concise_answer
from raquel2_assets.wording.coherence import coherence_score

_TEXTS = pl.List(pl.String())

WORDING = pl.Schema(
    {
        "question": pl.String(),
        "question_variants": _TEXTS,
        "question_surface_key": pl.String(),
        "answer": pl.String(),
        "verbose_answer": pl.String(),
        "answer_surface_style": pl.String(),
        "options": _TEXTS,
        "coherence_score": pl.Float64(),
        "repeats_source_question": pl.Boolean(),
    }
)
REJECTED_RECORDS = pl.Schema({name: pl.String() for name in ("record_id", "template_id", "sql_query", "reason")})

_DRAFTS = pl.Schema(
    {
        "variants": _TEXTS,
        "keys": _TEXTS,
        "sort_key": pl.UInt32(),
        **{name: WORDING[name] for name in ("answer", "verbose_answer", "options", "repeats_source_question")},
        "false_values": _TEXTS,
    }
)
_OPEN_TYPES = ("value", "list", "row")


@dataclass(frozen=True)
class Worded:
    records: pl.DataFrame
    """The labelled records that can be asked, with their WORDING."""
    rejected: pl.DataFrame
    """REJECTED_RECORDS."""


def sentences_to_vary(templates: pl.DataFrame) -> list[str]:
    """What a model may reword: each template's canonical sentence, in which no value stands.

    A quoted source question is left to the paraphrases. Combined questions have a sentence for each pair of relations.
    """
    own = templates.filter(~pl.col("quotes_source"), pl.col("answer_styles").list.len() == 1)
    return sorted(set(own["questions"].list.first()))


def word_records(
    labelled: pl.DataFrame,
    templates: pl.DataFrame,
    qa: pl.DataFrame,
    seed: int,
    added: dict[str, list[str]] | None = None,
) -> Worded:
    """`added` holds a model's wordings, by the canonical sentence that they vary."""
    by_id = {row["template_id"]: row for row in templates.iter_rows(named=True)}
    for template in by_id.values():
        template["questions"] += (added or {}).get(template["questions"][0], [])
    drafts = table_of(_drafts(labelled, by_id, {match_key(question) for question in qa["question"]}, seed), _DRAFTS)
    records = _with_reasons(labelled.with_columns(drafts).with_row_index("place"))
    chosen = pl.col("sort_key") % pl.col("variants").list.len()
    kept = records.filter(pl.col("reason").is_null()).with_columns(
        question=pl.col("variants").list.get(chosen),
        question_variants="variants",
        question_surface_key=pl.col("keys").list.get(chosen),
        answer_surface_style=pl.col("answer_type").replace_strict(SURFACE_STYLES, return_dtype=pl.String),
    )
    kept = kept.with_columns(pl.Series("coherence_score", map(coherence_score, kept["question"]), pl.Float64))
    rejected = records.filter(pl.col("reason").is_not_null()).select(REJECTED_RECORDS.names())
    return Worded(kept.select(*WORDING, *labelled.columns), rejected)


def _drafts(
    labelled: pl.DataFrame, templates: dict[str, dict[str, Any]], source_questions: set[str], seed: int
) -> Iterator[tuple[object, ...]]:
    columns = ("template_id", "answer_type", "arguments", "answer_values", "false_values", "group_id", "covers")
    rows = track(labelled.select(columns).iter_rows(), "Wording questions", labelled.height)
    for template_id, answer_type, arguments, answer_values, false_values, group_id, covers in rows:
        template, result = templates[template_id], json.loads(answer_values)
        styles, patterns = template["answer_styles"], template["questions"]
        given = {
            name: (argument, style)
            for name, argument, style in zip(
                template["parameters"], arguments, template["parameter_styles"], strict=True
            )
            if not name.startswith("relation")
        }
        fillers = Fillers({name: in_sentence(*slot) for name, slot in given.items()})
        if answer_type in _OPEN_TYPES and not template["option_parameters"]:
            patterns = _without_giveaways(patterns, list(fillers.values()), result, styles)
        variants = {render(pattern, fillers): _surface_key(pattern) for pattern in patterns}
        fillers.update(answer_slots(result, styles))
        answer = concise_answer(result, styles)
        quotes_source = template["quotes_source"] and template["template_name"] != "choice"
        repeats = covers and (quotes_source or any(match_key(text) in source_questions for text in variants))
        false_style = given["value1"][1] if answer_type == "boolean" else styles[0]
        yield (
            *(list(variants), list(variants.values())),
            # A group shares its sort key, so its true and false questions get the same frame.
            stable_hash(seed, group_id, template["template_name"]) >> 32,
            answer,
            render(template["denial"] if answer == "No" and template["denial"] else template["sentence"], fillers),
            [bare(*given[name]) for name in template["option_parameters"]],
            repeats,
            [bare(value, false_style) for value in false_values],
        )


def _without_giveaways(
    patterns: list[str], slots: list[str], result: list[list[object]], styles: list[str]
) -> list[str]:
    """The patterns that, once filled, would not hold all the words of a value that they ask for, or nearly all."""
    shown = set(words(" ".join(slots)))
    cells = (
        bare(str(cell), style) if style == "date" else str(cell)
        for row in result
        for cell, style in zip(row, styles, strict=True)
    )
    hidden = [(found - shown, len(found) // 5) for found in map(content_words, cells) if found]
    return [pattern for pattern in patterns if all(len(cell - _own_words(pattern)) > few for cell, few in hidden)]


@lru_cache(maxsize=50_000)
def _own_words(pattern: str) -> frozenset[str]:
    return frozenset(words(SLOT.sub(" ", pattern)))


@lru_cache(maxsize=50_000)
def _surface_key(pattern: str) -> str:
    return content_id(pattern)


def _with_reasons(records: pl.DataFrame) -> pl.DataFrame:
    """Adds `reason`, null for a record that stays."""

    def rejecting(table: pl.DataFrame, condition: pl.Expr, reason: str) -> pl.DataFrame:
        return table.with_columns(reason=pl.coalesce("reason", pl.when(condition).then(pl.lit(reason))))

    unworded, stays = pl.col("variants").list.len() == 0, pl.col("reason").is_null()
    records = rejecting(records.with_columns(reason=pl.lit(None, pl.String)), unworded, "the question holds its answer")
    records = rejecting(_without_collisions(records), unworded, "it reads the same as another question")

    facts = records.select("place", "covers", "reason", "causal_fact_ids", "causal_fact_splits")
    forget_facts = facts.explode("causal_fact_ids", "causal_fact_splits").filter(
        pl.col("causal_fact_splits") == "forget"
    )
    uncovered = forget_facts.filter(~(pl.col("covers") & stays).any().over("causal_fact_ids"))["place"]
    records = rejecting(records, pl.col("place").is_in(uncovered.implode()), "its fact has no direct test")
    return rejecting(records, ~stays.all().over("group_id"), "it balances a question that was rejected")


def _without_collisions(records: pl.DataFrame) -> pl.DataFrame:
    """A wording with two answers goes from every record; one with the same answer stays with the first."""
    flat = records.lazy().select("place", "answer", "variants").explode("variants").drop_nulls()
    suspect = flat.select("place", twice=pl.col("variants").hash().is_duplicated()).filter("twice").collect()["place"]
    if suspect.is_empty():
        return records
    involved = records.filter(pl.col("place").is_in(suspect.implode()))
    keeps = (pl.col("answer").n_unique().over("variants") == 1) & pl.col("variants").is_first_distinct()
    left = (
        involved.select("place", "answer", "variants", "keys")
        .explode("variants", "keys")
        .with_columns(keeps=keeps)
        .group_by("place")
        .agg(pl.col("variants", "keys").filter("keeps"))
    )
    return records.update(left, on="place")
