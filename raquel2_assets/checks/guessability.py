"""Checks for shortcuts: a question's form must give away neither its answer nor its class (affected or unaffected)."""

import math
import re
from collections import defaultdict
from itertools import pairwise

import polars as pl

from raquel2_assets.checks.baseline import Example, baseline_accuracy
from raquel2_assets.checks.check import CLASSES, EVEN_TYPES, Outcome, is_yes_or_one, quality, words

_NEGATION = re.compile(r"\b(?:not|never|false|untrue|wrong|incorrect|inaccurate|mistaken)\b|n't", re.I)
_MAX_GROUPS = 2_000
_MAX_OPEN_ANSWER_SHARE = 0.15


def _margin(size: int, minimum: float) -> float:
    """The allowance for sampling noise: 2.6 standard errors at p = 0.5, which chance exceeds under 1% of the time."""
    return max(minimum, 1.3 / math.sqrt(max(1, size)))


def _first_groups(records: pl.DataFrame, most: int) -> pl.DataFrame:
    return records.filter(pl.col("group_id").rank("dense") <= most)


@quality
def answer_from_wording(kept: pl.DataFrame) -> Outcome:
    """A classifier that reads only the question does no better than chance on Yes/No, or on counts (1 vs. more)."""
    passed, figures = True, []
    for answer_type in EVEN_TYPES:
        for name in CLASSES:
            records = kept.filter(answer_type=answer_type, classification=name)
            rows = _first_groups(records, _MAX_GROUPS).select("group_id", "question", is_yes_or_one()).rows()
            if rows:
                accuracy = baseline_accuracy([Example(group, _ngrams(text), label) for group, text, label in rows])
                limit = min(1, 0.5 + _margin(len(rows), 0.05))
                passed &= accuracy <= limit
                figures.append(f"{name} {answer_type} {accuracy:.0%} of {len(rows):,} (limit {limit:.0%})")
    return Outcome(passed, ", ".join(figures) or "there is no such question")


def _ngrams(question: str) -> list[str]:
    """Unigrams and bigrams. A negated question has each again with a prefix, so that a linear model can flip it."""
    tokens = words(question)
    grams = [*tokens, *map(" ".join, pairwise(tokens))]
    return grams + [f"not|{gram}" for gram in grams] if _NEGATION.search(question) else grams


@quality
def class_from_form(kept: pl.DataFrame) -> Outcome:
    """A classifier that sees only a question's family, template and wording is at most 60% right on its class, or
    in a small benchmark what chance allows."""
    columns = (pl.col("subjects").list.min(), "query_type", "template_id", "question_surface_key", "classification")
    rows = _first_groups(kept, 10 * _MAX_GROUPS).select(columns).rows()
    accuracy = baseline_accuracy([Example(subject, form, name == "affected") for subject, *form, name in rows])
    smaller = min(sum(row[-1] == name for row in rows) for name in CLASSES)
    limit = min(1, 0.5 + _margin(smaller, 0.10))
    return Outcome(smaller > 0 and accuracy <= limit, f"{accuracy:.0%} of {len(rows):,} (limit {limit:.0%})")


@quality
def constant_answer(kept: pl.DataFrame) -> Outcome:
    """In no family and class is one answer right more often than its limit: 50% on Yes/No and counts, and elsewhere
    15% plus what chance adds in a group of that size."""
    commonest = kept.group_by("query_type", "answer_type", "classification").agg(
        share=pl.col("answer").unique_counts().max() / pl.len(), size=pl.len()
    )
    groups = defaultdict(list)
    for family, answer_type, _, share, size in commonest.sort(pl.all()).iter_rows():
        even = answer_type in EVEN_TYPES
        limit = 0.5 if even else min(1, _MAX_OPEN_ANSWER_SHARE + _margin(size, 0))
        groups[f"{family} {answer_type}" if even and family != answer_type else family].append((share, limit))
    nearest = {name: max(found, key=lambda group: group[0] - group[1]) for name, found in groups.items()}
    figures = ", ".join(f"{name} {share:.0%} (limit {limit:.0%})" for name, (share, limit) in nearest.items())
    return Outcome(all(share <= limit for share, limit in nearest.values()), figures)


@quality
def choice_position(kept: pl.DataFrame) -> Outcome:
    """In a choice, each position is right equally often."""
    choices = kept.filter(answer_type="choice").select("classification", "options", "answer")
    counts: dict[tuple[str, int], list[int]] = {}
    for name, options, answer in choices.iter_rows():
        counts.setdefault((name, len(options)), [0] * len(options))[options.index(answer)] += 1
    figures = ", ".join(f"{name} {'/'.join(map(str, found))}" for (name, _), found in sorted(counts.items()))
    return Outcome(all(min(found) == max(found) for found in counts.values()), figures or "there is no such question")
