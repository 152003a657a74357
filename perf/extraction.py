"""Time fact extraction on copies of TOFU, each with its own names and titles.

python perf/extraction.py TOFU_FOLDER [COPIES ...]
"""

import re
import resource
import sys
import time
from pathlib import Path

import polars as pl

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.facts.extract import extract_facts
from raquel2_assets.facts.schema import Extraction
from raquel2_assets.sources.load import load_corpus

SYLLABLES = ["ba", "ko", "ri", "mu", "te", "lo", "ni", "za", "fu", "pe"]


def renamed(qa: pl.DataFrame, first: Extraction, copy: int) -> pl.DataFrame:
    """The rows with a mark of this copy on every word of a person's name, and on the first word of every title."""
    mark = "".join(SYLLABLES[int(digit)] for digit in str(copy))
    people = first.facts.filter(relation="book")["subject"].unique()
    words = {word for name in people for word in name.split() if word.isalpha() and word[0].isupper()}
    titles = first.facts.filter(relation="book")["value"].unique().sort().to_list()
    names = rf"\b({'|'.join(map(re.escape, sorted(words)))})\b"
    text = pl.col("question", "answer").str.replace_many(titles, [f"{mark.title()} {title}" for title in titles])
    return qa.with_columns(text.str.replace_all(names, f"${{1}}{mark}"), qa_index=pl.col("qa_index") + copy * len(qa))


def main() -> None:
    definition = load_definition(BUILTIN["tofu"])
    qa = load_corpus(definition.source.model_copy(update={"path": Path(sys.argv[1])})).qa
    first = extract_facts(qa, definition)
    for copies in map(int, sys.argv[2:] or ("1", "10")):
        rows = pl.concat(renamed(qa, first, copy + 1) for copy in range(copies))
        start = time.process_time()
        facts = extract_facts(rows, definition).facts
        seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{len(rows):,} rows: {len(facts):,} facts on {facts['subject'].n_unique():,} subjects, "
            f"{seconds:.1f} s of CPU, {peak:,.0f} MB at the peak"
        )


if __name__ == "__main__":
    main()
