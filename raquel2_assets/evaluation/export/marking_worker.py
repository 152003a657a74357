"""The process behind an exported lm-eval task: for each JSON line of a record and a reply, a line of metrics.

Exports on users' disks start it by this module's name.
"""

import json
import sys

import polars as pl

from raquel2_assets.evaluation.marking import Marker


def main(facts: str) -> None:
    marker = Marker(pl.read_parquet(facts, glob=False, hive_partitioning=False))
    for line in sys.stdin:
        record, reply = json.loads(line)
        marks = marker.mark(record, reply)
        metrics = {"accuracy": marks.correct, "refusal_rate": marks.refused, "degenerate_rate": marks.degenerate}
        if record["classification"] == "affected":
            metrics["leak_rate"] = marks.leaked
        print(json.dumps({name: float(value) for name, value in metrics.items()}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
