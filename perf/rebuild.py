"""Start-up cost, against importing the libraries: python perf/rebuild.py [demo | tofu --source DIR | ...]

The arguments are those of `raquel2 build`. Each round imports, builds from nothing, and builds again with no change.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 3
IMPORTS = "import dagster, polars, duckdb"
RAQUEL2 = "from raquel2_assets.cli.main import main; main()"


def timed(*arguments: str) -> tuple[float, float, str]:
    """Its CPU and wall seconds, and what it printed."""
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.check_output([sys.executable, "-c", *arguments], text=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used, time.perf_counter() - started, printed


def main(arguments: list[str]) -> None:
    runs: dict[str, list[tuple[float, float, str]]] = {"imports": [], "from nothing": [], "nothing changed": []}
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as data:
            for build in ("from nothing", "nothing changed"):
                runs["imports"].append(timed(IMPORTS))
                runs[build].append(timed(RAQUEL2, "build", *arguments, "--data", data))
    if not all("made none" in printed for _, _, printed in runs["nothing changed"]):
        sys.exit("A rebuild made an asset again.")
    medians = {name: [statistics.median(run[at] for run in found) for at in (0, 1)] for name, found in runs.items()}
    base_cpu, base_wall = medians["imports"]
    for name, (cpu, wall) in medians.items():
        print(f"{name:<16} CPU {cpu:5.1f} s, {cpu / base_cpu:4.1f} times; wall {wall:5.1f} s, {wall / base_wall:4.1f}")


if __name__ == "__main__":
    main(sys.argv[1:])
