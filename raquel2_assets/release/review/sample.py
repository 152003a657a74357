"""Which facts to review, and the precision of the random sample.

The sample is a prefix of the forget facts in the order of a seeded hash. It therefore stays a random sample when facts
come and go: a new fact that falls in the prefix is simply not marked yet.
"""

from collections.abc import Collection, Mapping, Sequence
from math import sqrt
from statistics import NormalDist
from typing import Any

import polars as pl
from pydantic import BaseModel, ValidationError

from raquel2_assets.benchmarks.corrections import Correction
from raquel2_assets.benchmarks.review import Review
from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError
from raquel2_assets.hashing import content_id
from raquel2_assets.release.manifest import ReviewFigures

PROPOSERS = {
    "correction": "a correction in the definition",
    "file": "the builder's own file of facts",
    "table": "a cell of a table of entities",
    "choice": "the correct choice of a multiple-choice row",
    "answer": "a bare answer, kept whole",
    "rules": "a cue phrase of a declared relation",
    "form": "a value that is certain from its form",
    "frame": "a sentence frame that other rows settled",
    "discovery": "a span chosen by heuristics",
    "reader": "a small question-answering model",
    "model": "a language model",
    "search": "a search of the other split",
}
"""The most certain first."""
_RANKS = {name: float(rank) for rank, name in enumerate(PROPOSERS)}
_UNKNOWN_RANK = _RANKS["frame"] + 0.5
_Z = NormalDist().inv_cdf(0.975)


class Reviewed(BaseModel):
    """What a review needs of the definition in a manifest."""

    seed: int = 0
    review: Review | None = None
    corrections: tuple[Correction, ...] = ()

    @classmethod
    def of(cls, definition: Mapping[str, Any]) -> "Reviewed":
        try:
            return cls.model_validate(definition)
        except ValidationError as error:
            raise UserError(f"The manifest's definition is damaged ({first_problem(error)}). Restore it.") from None

    @property
    def sample_seed(self) -> int:
        return self.review.seed if self.review else self.seed


def sort_key(seed: int, fact_id: str) -> str:
    return content_id(seed, "review", fact_id)


def named_fact(correction: Correction) -> str:
    return correction.fact_id or content_id(correction.subject, correction.relation, correction.value)


def with_proposers(facts: pl.DataFrame) -> pl.DataFrame:
    """Adds `proposer`, the most certain method in each fact's evidence."""
    method = pl.element().struct.field("method")
    return facts.with_columns(proposer=pl.col("evidence").list.eval(method.sort_by(_rank(method), method)).list.first())


def _rank(method: pl.Expr) -> pl.Expr:
    return method.replace_strict(_RANKS, default=_UNKNOWN_RANK)


def corrected_facts(rejected: pl.DataFrame, qa: pl.DataFrame) -> list[str]:
    """The ids of the forget facts that corrections took out."""
    removed = rejected.filter(pl.col("correction").is_not_null()).join(qa.select("qa_index", "split"), on="qa_index")
    facts = removed.group_by("subject", "relation", "value").agg(forget=(pl.col("split") == "forget").all())
    return sorted(content_id(*fact) for fact in facts.filter("forget").drop("forget").iter_rows())


def verdicts(facts: pl.DataFrame, corrected: Collection[str], reviewed: Reviewed) -> dict[str, bool | None]:
    """Whether each forget fact, as extracted before any correction, is right. In random order; None is unmarked."""
    # Retracting a wrong date also removes its year. If that year was marked right, it still counts as right.
    right = set(reviewed.review.right if reviewed.review else ()) - set(map(named_fact, reviewed.corrections))
    found: dict[str, bool | None] = {fact_id: fact_id in right for fact_id in corrected}
    for fact_id, proposer in with_proposers(facts.filter(split="forget")).select("fact_id", "proposer").iter_rows():
        if fact_id in right or proposer != "correction":
            found[fact_id] = fact_id in right or None
    return {fact_id: found[fact_id] for fact_id in sorted(found, key=lambda own: sort_key(reviewed.sample_seed, own))}


def least_certain(facts: pl.DataFrame, qa: pl.DataFrame, among: Sequence[str]) -> list[str]:
    """Facts that are asked about come first; then the least certain proposer, the fewest rows, the longest answer."""
    lengths = qa.select(row="qa_index", length=pl.col("answer").str.len_chars())
    chosen = with_proposers(facts.filter(pl.col("fact_id").is_in(among)))
    rows = chosen.with_columns(row=pl.col("qa_indices").list.first()).join(lengths, on="row", how="left")
    keys = (pl.col("status") == "ok", _rank(pl.col("proposer")), pl.col("qa_indices").list.len(), "length", "fact_id")
    return rows.sort(keys, descending=[True, True, False, True, False])["fact_id"].to_list()


def review_figures(marked: Mapping[str, bool | None], review: Review) -> ReviewFigures:
    end = sort_key(review.seed, review.sample_through) if review.sample_through else ""
    sample = [verdict for fact_id, verdict in marked.items() if sort_key(review.seed, fact_id) <= end]
    right, wrong = sample.count(True), sample.count(False)
    interval = None
    if 2 * (right + wrong) > len(sample):
        # People skip the hard facts, or the right ones, so unmarked facts count as wrong at one end and right at the
        # other. The population is finite, which limits both ends: a sample of every fact has no sampling error.
        low = max(_wilson(right, len(sample), -1), right / len(marked))
        high = min(_wilson(len(sample) - wrong, len(sample), 1), 1 - wrong / len(marked))
        interval = (round(min(low, high), 4), round(max(low, high), 4))
    return ReviewFigures(
        extracted=len(marked),
        sample=len(sample),
        right=right,
        wrong=wrong,
        unreviewed=list(marked.values()).count(None),
        interval=interval,
    )


def _wilson(successes: int, trials: int, side: int) -> float:
    spread = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return (successes + _Z**2 / 2 + side * spread) / (trials + _Z**2)
