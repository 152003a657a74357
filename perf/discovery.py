"""Time relation discovery on copies of the test corpora, each copy with its own names.

python perf/discovery.py [ROWS ...]
"""

import re
import resource
import sys
import time
from itertools import count, islice
from pathlib import Path

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.candidates import Proposals, Row
from raquel2_assets.facts.relations.discover import read_uncovered

CORPORA = Path(__file__).parents[1] / "raquel2_assets_tests" / "facts" / "discovery" / "corpora"


def make_rows(size: int) -> dict[int, Row]:
    files = (path.read_text(encoding="utf-8").splitlines()[1:] for path in sorted(CORPORA.glob("*.tsv")))
    lines = [line for file in files for line in file]
    names = set(re.findall(r"(?<=[a-z] )[A-Z][a-z]{3,}\b", "\n".join(line.split("\t")[0] for line in lines))) - {
        "Where"
    }
    name = re.compile(rf"\b(?:{'|'.join(sorted(names))})\b")
    marks = ("".join("bdklmnrstv"[int(digit)] + "a" for digit in str(copy)) for copy in count())
    copies = (name.sub(rf"\g<0>{mark}", line).split("\t")[:2] for mark in marks for line in lines)
    return {at: Row(at, q, a, "retain", None, True) for at, (q, a) in enumerate(islice(copies, size))}


def main() -> None:
    read_uncovered(make_rows(100), Proposals(), Vocabulary())  # loads the dictionary
    for size in map(int, sys.argv[1:] or ("4000", "40000")):
        rows = make_rows(size)
        start = time.process_time()
        proposals = read_uncovered(rows, Proposals(), Vocabulary())
        seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{size:,} rows: {len(proposals.relations):,} relations in {seconds:.1f} s of CPU, peak {peak} MB")


if __name__ == "__main__":
    main()
