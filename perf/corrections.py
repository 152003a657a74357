"""Measure how many of TOFU's records one correction changes. Exit with 1 if any changes more than 2%.

python perf/corrections.py TOFU_FOLDER [SEED]

The facts are one drawn from each common relation, forget and retain in turn, and the two on which most records rest.
Each is retracted, and then replaced by another subject's value, which is added to its row to ground it.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.benchmarks.corrections import Correction, Replacement
from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.facts.candidates import read_rows
from raquel2_assets.facts.databases import SIDES, facts_of, write_database
from raquel2_assets.facts.extract import propose_facts
from raquel2_assets.facts.resolution.resolve import resolve
from raquel2_assets.hashing import stable_hash
from raquel2_assets.queries.balance import balance_records
from raquel2_assets.queries.candidates import sample_candidates
from raquel2_assets.queries.labels import label_candidates
from raquel2_assets.release.diff import record_changes
from raquel2_assets.sources.load import load_corpus
from raquel2_assets.sources.names import SPLITS
from raquel2_assets.wording.records import word_records

TARGET = 0.02
FEWEST_FACTS = 40
# Such a record is asked as before, and most often only its slice has changed.
NOT_COUNTED = "reannotated"


class Tofu:
    """Read once, and taken through the later stages for each correction."""

    def __init__(self, folder: Path) -> None:
        self.definition = load_definition(BUILTIN["tofu"])
        self.qa = load_corpus(self.definition.source.model_copy(update={"path": folder})).qa
        self.proposals = propose_facts(read_rows(self.qa), self.definition)

    def built(self, *corrections: Correction) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The facts and the records."""
        qa, seed = self.qa, self.definition.seed
        for new in (correction.replacement for correction in corrections if correction.replacement):
            stated = pl.when(qa_index=new.qa_indices[0]).then(pl.col("answer") + f" {new.value}.")
            qa = qa.with_columns(stated.otherwise("answer"))
        extraction = resolve(self.proposals, read_rows(qa), self.definition.vocabulary, corrections)
        found = sample_candidates(qa, extraction, self.definition.sizes, seed)
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{side}.duckdb") for side in SIDES]
            for side, path in zip(SIDES, paths, strict=True):
                write_database(facts_of(side, extraction.facts), path)
            labelled = label_candidates(found.queries, found.templates, extraction.facts, *paths)
        return extraction.facts, balance_records(word_records(labelled, found.templates, qa, seed).records, seed)


def chosen_facts(facts: pl.DataFrame, records: pl.DataFrame, seed: int) -> Iterator[tuple[str, dict[str, Any]]]:
    loads = records["causal_fact_ids"].explode().alias("fact_id").value_counts()
    loaded = facts.join(loads, on="fact_id").sort("count", "fact_id", descending=True)
    yield from (("busiest", loaded.filter(split=split).row(0, named=True)) for split in SPLITS)
    common = facts.filter(pl.len().over("relation") >= FEWEST_FACTS)
    for turn, relation in enumerate(sorted(set(common["relation"])), seed):
        pool = common.filter(relation=relation, split=SPLITS[turn % 2]).to_dicts()
        yield "drawn", min(pool, key=lambda fact: stable_hash(seed, fact["fact_id"]))


def corrections_of(fact: dict[str, Any], facts: pl.DataFrame, seed: int) -> Iterator[Correction]:
    wrong = Correction(subject=fact["subject"], relation=fact["relation"], value=fact["value"], reason="a trial")
    alike = facts.filter(relation=wrong.relation)
    others = set(alike["value"]) - set(alike.filter(subject=wrong.subject)["value"])
    value = min(others, key=lambda other: stable_hash(seed, fact["fact_id"], other))
    yield wrong
    yield wrong.model_copy(update={"replacement": Replacement(value=value, qa_indices=fact["qa_indices"][:1])})


def main() -> None:
    tofu, seed, shares = Tofu(Path(sys.argv[1])), int(sys.argv[2]) if sys.argv[2:] else 0, []
    facts, before = tofu.built()
    for how, fact in chosen_facts(facts, before, seed):
        for correction in corrections_of(fact, facts, seed):
            changes = record_changes(before, tofu.built(correction)[1]).by_kind()
            shares.append(sum(len(ids) for kind, ids in changes.items() if kind != NOT_COUNTED) / before.height)
            action = "replaced" if correction.replacement else "retracted"
            figures = ", ".join(f"{len(ids)} {kind}" for kind, ids in changes.items() if ids) or "no change"
            print(f"{shares[-1]:.2%} {how} {fact['split']} {fact['relation']} {action}: {figures}", flush=True)
    print(
        f"{len(shares)} corrections, {before.height:,} records: "
        f"median {statistics.median(shares):.2%}, worst {max(shares):.2%} (target: at most {TARGET:.0%})"
    )
    sys.exit(max(shares) > TARGET)


if __name__ == "__main__":
    main()
