"""Time fact extraction alone on generated corpora: python perf/extraction.py [ROWS ...] [--shapes SHAPE ...]"""

import argparse
import tempfile
import time
from pathlib import Path

from corpus import SHAPES, write_corpus

from raquel2_assets.benchmarks.loading import load_definition
from raquel2_assets.facts.extract import extract_facts
from raquel2_assets.llm.cache import ReplyCache
from raquel2_assets.llm.reader import Reader
from raquel2_assets.sources.load import load_corpus


def measure(shape: str, rows: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        definition = load_definition(write_corpus(rows, Path(folder), shape))
        qa, reader = load_corpus(definition.source).qa, Reader(None, ReplyCache(Path(folder)))
        started = time.process_time()
        facts = extract_facts(qa, definition, reader=reader).facts
        seconds = time.process_time() - started
    print(f"{shape}, {rows:,} rows: {len(facts):,} facts, {reader.pairs_read:,} answers read, {seconds:.1f} s of CPU")
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[4_000, 40_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    arguments = parser.parse_args()
    for name in arguments.shapes:
        times = [measure(name, rows) for rows in arguments.rows]
        print(f"{name}: {times[-1] / times[0]:.1f} times the time", flush=True)
