"""Time reading and flagging a large corpus: python perf/sources.py [ROWS]"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

from raquel2_assets.benchmarks.loading import BUILTIN
from raquel2_assets.benchmarks.source import Source
from raquel2_assets.sources.load import load_corpus


def main(rows: int) -> None:
    demo = pl.read_ndjson(BUILTIN["demo"].with_suffix(".jsonl")).select("question", "answer", "split")
    copies = pl.concat([demo] * (1 + rows // demo.height)).head(rows)
    table = copies.with_columns(question=pl.format("Case {}: {}", pl.int_range(rows), "question"))
    writers: dict[str, Callable[[Path], object]] = {
        "csv": table.write_csv,
        "jsonl": table.write_ndjson,
        "parquet": table.write_parquet,
    }
    with tempfile.TemporaryDirectory() as folder:
        for suffix, write in writers.items():
            path = Path(folder, f"qa.{suffix}")
            write(path)
            start = time.process_time()
            corpus = load_corpus(Source(path=path))
            print(f"{suffix}: {corpus.qa.height:,} rows in {time.process_time() - start:.1f} s of CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400_000)
