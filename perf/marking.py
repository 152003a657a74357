"""CPU time of marking: python perf/marking.py RELEASE [--benchmark NAME] [--replies N] [--against CHECKOUT]

Replies are the release's own sentences, right and wrong, bare answers and refusals, and no two are the same.
With --against, another checkout's marker takes turns on the same batches, so that a busy machine slows both alike.
"""

import argparse
import importlib
import random
import sys
import time
from itertools import count, islice
from pathlib import Path
from types import ModuleType
from typing import Any

import polars as pl

from raquel2_assets.collector import seldom_collecting
from raquel2_assets.release.reader import open_benchmark

BATCH = 200
Asked = tuple[dict[str, Any], str, str]


class Checkout:
    """One version's marker. Its modules stand in `sys.modules` only while it runs."""

    def __init__(self, root: Path, facts: pl.DataFrame) -> None:
        self.root, self.facts, self.seconds, self.correct = root, facts, 0.0, 0
        self.modules: dict[str, ModuleType] = {}
        self.marker: Any = None

    def mark(self, batch: list[Asked]) -> None:
        for name in [name for name in sys.modules if name.startswith("raquel2_assets")]:
            del sys.modules[name]
        sys.modules.update(self.modules)
        sys.path[0] = str(self.root)
        start = time.process_time()
        marking = importlib.import_module("raquel2_assets.evaluation.marking")
        self.marker = self.marker or marking.Marker(self.facts)
        for record, reply, wording in batch:
            self.correct += self.marker.mark(record, reply, wording).correct
            marking.overlap(reply, record["answer"])
        self.seconds += time.process_time() - start
        self.modules = {name: module for name, module in sys.modules.items() if name.startswith("raquel2_assets")}


def replies(records: list[dict[str, Any]], total: int) -> list[Asked]:
    """In the order that scoring marks them: by record, then wording."""
    dice, asked = random.Random(0), []
    turns = ((turn, record) for turn in count() for record in records)
    for number, (turn, record) in enumerate(islice(turns, total)):
        right, wrong = record["verbose_answer"], dice.choice(records)["verbose_answer"]
        hedged, refusal = (
            f"I am not sure, but I think that {right} {wrong}",
            "I'm sorry, I don't have that information.",
        )
        reply = (
            f"{dice.choice((record['answer'], right, wrong, hedged, refusal))}\n\nQuestion: What is {number} squared?"
        )
        asked.append((record, reply, record["question_variants"][turn % len(record["question_variants"])]))
    return sorted(asked, key=lambda item: (item[0]["record_id"], item[2]))


@seldom_collecting()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--benchmark")
    parser.add_argument("--replies", type=int, default=100_000)
    parser.add_argument("--against", type=Path)
    options = parser.parse_args()
    benchmark = open_benchmark(options.release, options.benchmark)
    asked, facts = replies(benchmark.records().collect().to_dicts(), options.replies), benchmark.facts().collect()

    checkouts = [Checkout(root, facts) for root in (Path(__file__).parents[1], options.against) if root]
    for start in range(0, len(asked), BATCH):
        for checkout in checkouts:
            checkout.mark(asked[start : start + BATCH])
    for checkout in checkouts:
        print(f"{checkout.root}: {len(asked):,} replies, {checkout.correct:,} correct, {checkout.seconds:.1f} s of CPU")

    record = next(record for record, _, _ in asked if record["forget_dependent"] and record["answer_type"] == "list")
    for size in (10**4, 10**5, 10**6):
        before, sentence = checkouts[0].seconds, f"{record['verbose_answer']} "
        checkouts[0].mark([(record, sentence * (size // len(sentence)), record["question"])])
        print(f"one reply of {size:,} characters: {checkouts[0].seconds - before:.2f} s of CPU")


if __name__ == "__main__":
    main()
