"""Whole builds of generated corpora: python perf/scale.py [ROWS ...] [--shapes SHAPE ...] [--baseline CHECKOUT]

It exits with 1 if ten times the rows cost over twelve times the CPU time, in a stage that takes over a second.
At 40,000 rows of authors it also times labelling against a loop of one query at a time.
`--baseline` also builds each corpus with another checkout of this project, and prints the ratio of CPU times.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from corpus import SHAPES, write_corpus

from raquel2_assets.assets.storage import Storage
from raquel2_assets.assets.versions import STAGE_OF
from raquel2_assets.facts.databases import SIDES, open_database
from raquel2_assets.queries.labels import label_candidates

ROWS_FOR_LABELLING = 40_000
MOST_GROWTH = 1.2
# Assets record their time by `perf_counter`. CPU time in its place does not depend on what else the machine is doing.
BUILD = "import time; time.perf_counter = time.process_time; from raquel2_assets.cli.main import main; main()"


def run_build(definition: Path, data: Path, checkout: Path | None = None) -> dict[str, float]:
    command = [sys.executable, "-c", BUILD, "build", str(definition), "--data", str(data)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=checkout).pid, 0)
    if status:
        sys.exit("The build failed.")
    return {"whole build, s": usage.ru_utime + usage.ru_stime, "peak memory, MB": usage.ru_maxrss / 1024}


def build(definition: Path, storage: Storage, baseline: Path | None) -> dict[str, float]:
    figures = run_build(definition, storage.data)
    if baseline:
        other = run_build(definition, storage.data.with_name("baseline"), baseline)
        figures["time against the baseline's"] = figures["whole build, s"] / other["whole build, s"]
    metadata = {name: entry.metadata for name, entry in storage.entries(STAGE_OF).items()}
    figures |= {f"{name}, rows": metadata[name]["dagster/row_count"] for name in ("facts", "balanced_splits")}
    return figures | {f"{name}, s": own["seconds to make"] + own["seconds to check"] for name, own in metadata.items()}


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


def measure(shape: str, sizes: list[int], baseline: Path | None) -> list[str]:
    """Prints a table of CPU seconds, and returns the stages that grow too fast."""
    results, too_fast = [], []
    for rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            storage = Storage(Path(folder, "data"), "generated")
            results.append(build(write_corpus(rows, Path(folder), shape), storage, baseline))
            if (shape, rows) == ("authors", ROWS_FOR_LABELLING):
                compare_labelling(storage)
    print(f"{shape:<32}" + "".join(f"{rows:>12,}" for rows in sizes) + "  growth")
    for label in results[0]:
        cells = [figures[label] for figures in results]
        growth = "".join(f"{after / before:>7.1f}" if before else f"{'-':>7}" for before, after in pairwise(cells))
        shown = "".join(f"{cell:>12,.2f}" if cell % 1 else f"{cell:>12,.0f}" for cell in cells)
        print(f"{label:<32}{shown}{growth}", flush=True)
        for (few, before), (many, after) in pairwise(zip(sizes, cells, strict=True)):
            if label.endswith(", s") and after > max(1, before * MOST_GROWTH * many / few):
                too_fast.append(f"{shape}: {label.removesuffix(', s')} at {many:,} rows")
    return too_fast


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[4_000, 40_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--baseline", type=Path)
    arguments = parser.parse_args()
    if found := [stage for shape in arguments.shapes for stage in measure(shape, arguments.rows, arguments.baseline)]:
        sys.exit(f"Growing too fast: {'; '.join(found)}.")
