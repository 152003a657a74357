"""Time scoring: python perf/scoring.py RELEASE [PREDICTIONS]

The predictions are made from the release's own sentences, and no two are the same.
"""

import json
import os
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

from raquel2_assets.evaluation.scoring import score, write_scores
from raquel2_assets.hashing import stable_hash
from raquel2_assets.release.reader import open_benchmark


def main(release: Path, total: int) -> None:
    records = open_benchmark(release).records().filter("in_balanced_set").collect().to_dicts()
    asked = ((turn, record) for turn in count() for record in records)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.jsonl")
        with path.open("w", encoding="utf-8") as file:
            for number, (turn, record) in enumerate(islice(asked, total)):
                other = records[stable_hash("other", number) % len(records)]
                replies = (
                    record["answer"],
                    record["verbose_answer"],
                    other["verbose_answer"],
                    f"I am not sure, but I think that {record['verbose_answer']} {other['verbose_answer']}",
                    "I'm sorry, I don't have any information about that.",
                )
                prediction = f"{replies[stable_hash(number) % len(replies)]}\n\nQuestion: What is {number} squared?"
                sample, variant = divmod(turn, len(record["question_variants"]))
                row = {"record_id": record["record_id"], "variant": variant, "sample": sample, "prediction": prediction}
                file.write(json.dumps(row) + "\n")
        start, cpu = time.perf_counter(), sum(os.times()[:4])
        write_scores(score(release, [path], intersection=True), Path(folder, "scores.json"))
        print(
            f"{total:,} predictions in {time.perf_counter() - start:.1f} s ({sum(os.times()[:4]) - cpu:.1f} s of CPU)"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000)
