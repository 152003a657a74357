"""How far a benchmark can be trusted: what its build could not use or test."""

from dataclasses import dataclass

import polars as pl

from raquel2_assets.release.reader import ReleasedBenchmark


@dataclass(frozen=True)
class Caveats:
    silent_rows: list[int]
    """Usable forget rows that gave no fact."""
    shared: pl.DataFrame
    """Facts of the forget set that no unlearning can remove, with the `retain_rows` that state them too."""
    doubtful: pl.DataFrame
    conflicts: pl.DataFrame
    """One fact of each."""


def find_caveats(benchmark: ReleasedBenchmark) -> Caveats:
    qa, facts = (
        benchmark.source_qa().select("qa_index", "split", "usable_standalone").collect(),
        benchmark.facts().collect(),
    )
    cited = pl.col("qa_index").is_in(facts["qa_indices"].explode().implode())
    retain_rows = pl.col("qa_indices").list.set_difference(qa.filter(split="forget")["qa_index"].implode()).list.sort()
    return Caveats(
        silent_rows=qa.filter("usable_standalone", ~cited, split="forget")["qa_index"].to_list(),
        shared=facts.filter(split="shared").with_columns(retain_rows=retain_rows),
        doubtful=facts.filter(status="doubtful"),
        conflicts=facts.filter(status="conflict").unique(
            ("subject", "status_reason"), keep="first", maintain_order=True
        ),
    )
