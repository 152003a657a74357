"""A rebuild in which nothing has changed, in a process of its own: python perf/rebuild.py tofu [--source DIR]

The arguments are those of `raquel2 build`.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REBUILDS = 5


def build(arguments: list[str], data: str) -> tuple[float, float, str]:
    """Its wall and CPU seconds, and what it printed."""
    command = [str(Path(sys.executable).parent / "raquel2"), "build", *arguments, "--data", data]
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used, printed


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as data:
        wall, cpu, _ = build(arguments, data)
        print(f"From nothing: {wall:.1f} s ({cpu:.1f} s of CPU)")
        walls, cpus, printed = zip(*(build(arguments, data) for _ in range(REBUILDS)), strict=True)
    if not all("made none" in text for text in printed):
        sys.exit("A rebuild made an asset again.")
    print(
        f"With nothing changed, the median of {REBUILDS}: {statistics.median(walls):.1f} s "
        f"({statistics.median(cpus):.1f} s of CPU); the slowest: {max(walls):.1f} s"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
