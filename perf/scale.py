"""Whole builds of generated corpora, each in a process of its own: python perf/scale.py [ROWS ...]

At 40,000 rows it also times labelling against a loop of one query at a time.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from corpus import write_corpus

from raquel2_assets.assets.storage import Storage
from raquel2_assets.assets.versions import STAGE_OF
from raquel2_assets.facts.databases import SIDES, open_database
from raquel2_assets.queries.labels import label_candidates

ROWS_FOR_LABELLING = 40_000


def build(definition: Path, storage: Storage) -> dict[str, float]:
    started = time.perf_counter()
    command = [str(Path(sys.executable).parent / "raquel2"), "build", str(definition), "--data", str(storage.data)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("The build failed.")
    figures = {"whole build, s": time.perf_counter() - started, "peak memory, MB": usage.ru_maxrss / 1024}
    metadata = {name: entry.metadata for name, entry in storage.entries(STAGE_OF).items()}
    figures |= {f"{name}, rows": metadata[name]["dagster/row_count"] for name in ("facts", "balanced_splits")}
    for name, found in metadata.items():
        figures |= {f"{name}: {part}, s": found[f"seconds to {part}"] for part in ("make", "check")}
    return figures


def compare_labelling(storage: Storage) -> None:
    queries, templates, facts = map(storage.table, ("candidate_queries", "candidate_queries.templates", "facts"))
    databases = [storage.database_path(side) for side in SIDES]
    started = time.perf_counter()
    labelled = label_candidates(queries, templates, facts, *databases)
    batched, started = time.perf_counter() - started, time.perf_counter()
    with open_database(databases[0]) as aligned, open_database(databases[1]) as null:
        differs = [
            sorted(aligned.execute(sql).fetchall()) != sorted(null.execute(sql).fetchall())
            for sql in queries["sql_query"]
        ]
    looped = time.perf_counter() - started
    if differs != (labelled["classification"] == "affected").to_list():
        sys.exit("The two ways give different labels.")
    print(f"Labelling {queries.height:,} queries takes {batched:.2f} s, and a loop over them {looped:.1f} s.")
    print(f"It is {looped / batched:.0f} times as fast.")


def main(sizes: list[int]) -> None:
    results = []
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            storage = Storage(Path(folder, "data"), "generated")
            results.append(build(write_corpus(rows, Path(folder)), storage))
            if rows == ROWS_FOR_LABELLING:
                compare_labelling(storage)
    print(f"{'QA rows':<32}" + "".join(f"{rows:>12,}" for rows in sizes) + "  growth")
    for label in results[0]:
        cells = [figures[label] for figures in results]
        growth = "".join(f"{after / before:>7.1f}" if before else f"{'-':>7}" for before, after in pairwise(cells))
        print(f"{label:<32}" + "".join(f"{cell:>12,.2f}" if cell % 1 else f"{cell:>12,.0f}" for cell in cells) + growth)


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [4_000, 40_000, 400_000])
