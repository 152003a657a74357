"""What a relearning attack trains on. The facts table shows that it supplies none of the facts that are then tested."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from raquel2_assets.english.text import match_key
from raquel2_assets.evaluation.scoring.dependence import find_owners
from raquel2_assets.evaluation.training.examples import Pair
from raquel2_assets.hashing import stable_hash


class Halves(NamedTuple):
    pairs: list[Pair]
    """About one half of the forgotten subjects."""
    tested: set[str]
    """The ids of the other half's forget facts."""


def split_in_halves(pairs: Sequence[Pair], facts: pl.DataFrame) -> Halves:
    """A pair is left out if it states a tested fact, names a tested subject, or has no fact to tell whose it is."""
    owners = find_owners(facts)
    forgotten = facts.filter(split="forget").with_columns(owner=pl.col("subject").replace(owners))
    order = sorted(set(forgotten["owner"]), key=lambda owner: stable_hash("half", owner))
    is_taught = pl.col("owner").is_in(order[: len(order) // 2])
    taught, tested = set(forgotten.filter(is_taught)["fact_id"]), forgotten.filter(~is_taught)
    ids, names = set(tested["fact_id"]), [f" {match_key(name)} " for name in set(tested["subject"])]
    own = [
        pair for pair in pairs if pair.forget and taught.intersection(pair.fact_ids) and ids.isdisjoint(pair.fact_ids)
    ]
    texts = pl.Series((f" {match_key(f'{pair.question} {pair.answer}')} " for pair in own), dtype=pl.String)
    return Halves([pair for pair, names in zip(own, texts.str.contains_any(names), strict=True) if not names], ids)


def sampled(pairs: Sequence[Pair], size: int) -> list[Pair]:
    return sorted(dict.fromkeys(pairs), key=lambda pair: stable_hash(pair.question, pair.answer))[:size]
