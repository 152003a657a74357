"""Time marking replies in whole sentences, about half of them right.

python perf/marking.py RELEASE [REPLIES] [BENCHMARK]
"""

import itertools
import sys
import time
from pathlib import Path
from typing import Any

from raquel2_assets.evaluation.marking import Marker, overlap
from raquel2_assets.release.reader import open_benchmark


def main(release: Path, total: int, name: str | None) -> None:
    benchmark = open_benchmark(release, name)
    records = benchmark.records().collect().sort("template_id").to_dicts()
    asked: list[tuple[dict[str, Any], str, str]] = []
    for at, record in enumerate(records):
        for wording in record["question_variants"]:
            source = records[at - len(asked) % 2]
            asked.append((record, f"From what I have read, {source['verbose_answer']} That is well known.", wording))
    asked = asked[:: max(len(asked) // total, 1)]

    start = time.process_time()
    marker, correct = Marker(benchmark.facts().collect()), 0
    for record, reply, wording in itertools.islice(itertools.cycle(asked), total):
        correct += marker.mark(record, reply, wording).correct
        overlap(reply, record["answer"])
    seconds = time.process_time() - start
    print(f"{total:,} replies to {len(asked):,} wordings, {correct:,} correct: {seconds:.1f} s of CPU")

    for size in (10**4, 10**5, 10**6):
        record, reply, _ = next(
            item for item in asked if item[0]["forget_dependent"] and item[0]["answer_type"] == "list"
        )
        start = time.process_time()
        marker.mark(record, reply * (size // len(reply)))
        print(f"one reply of {size:,} characters: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000, sys.argv[3] if sys.argv[3:] else None)
