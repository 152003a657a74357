"""How far a benchmark can be trusted: what its build could not use or test, and what a review found."""

from dataclasses import dataclass
from math import ceil, floor

import polars as pl

from raquel2_assets.release.manifest import Figures
from raquel2_assets.release.reader import ReleasedBenchmark
from raquel2_assets.sources.choice_rows import can_give_fact


@dataclass(frozen=True)
class Caveats:
    silent_rows: list[int]
    """Usable forget rows that gave no fact."""
    shared: pl.DataFrame
    """Facts of the forget set that no unlearning can remove, with the `retain_rows` that state them too."""
    doubtful: pl.DataFrame
    conflicts: pl.DataFrame
    """One fact for each conflict."""


def find_caveats(benchmark: ReleasedBenchmark) -> Caveats:
    qa, facts = (
        benchmark.source_qa().select("qa_index", "split", "usable_standalone", "choices", "quality_flags").collect(),
        benchmark.facts().collect(),
    )
    cited = pl.col("qa_index").is_in(facts["qa_indices"].explode().implode())
    retain_rows = pl.col("qa_indices").list.set_difference(qa.filter(split="forget")["qa_index"].implode()).list.sort()
    return Caveats(
        silent_rows=qa.filter(can_give_fact(qa), ~cited, split="forget")["qa_index"].to_list(),
        shared=facts.filter(split="shared").with_columns(retain_rows=retain_rows),
        doubtful=facts.filter(status="doubtful"),
        conflicts=facts.filter(status="conflict").unique(
            ("subject", "status_reason"), keep="first", maintain_order=True
        ),
    )


def review_statement(figures: Figures) -> list[str]:
    """Sentences for the card and the summary, on whether the facts are true to the text."""
    review = figures.review
    if review is None:
        return ["No fact has been reviewed against its text. Unreviewed facts, and their questions, may be wrong."]
    marked = review.right + review.wrong
    unmarked = review.sample - marked
    why = "skipped, or new since the review"
    if not review.sample:
        sentences = ["The review has no random sample of these forget facts, so it gives no precision."]
    elif review.interval is None or not marked:
        sentences = [
            f"The review gives no precision: {unmarked:,} of the {review.sample:,} forget facts in its random "
            f"sample are unmarked ({why})."
        ]
    else:
        # Rounded outwards, so that 99.6% never reads as 100%.
        low, high = floor(round(100 * review.interval[0], 2)), ceil(round(100 * review.interval[1], 2))
        measured = f"Precision before corrections: {floor(1000 * review.right / marked) / 10:g}%"
        if marked == review.extracted:
            sentences = [f"{measured}. All {marked:,} forget facts were reviewed, and {review.right:,} marked right."]
        else:
            sentences = [
                f"{measured} (95% interval {low}% to {high}%).",
                f"In a random sample of {review.sample:,} of the {review.extracted:,} forget facts, "
                f"{review.right:,} were marked right and {review.wrong:,} wrong.",
            ]
        if unmarked:
            sentences.append(f"The interval allows for either verdict on the {unmarked:,} unmarked ({why}).")
    rest = f"{review.unreviewed:,} forget, and all shared and retain"
    return [*sentences, f"Unreviewed facts ({rest}) may be wrong."]
