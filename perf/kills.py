"""Kills `raquel2 build` at seeded random moments, and checks what is left.

    python perf/kills.py [KILLS] [SEED]

After each SIGKILL the release must be that of the build before or of this one, pass `verify` and load in `datasets`.
The next build must then give the bytes of a build that was never killed, and leave no temporary file. Last, builds with
different data folders write one release at once.
"""

import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import datasets
import psutil

from raquel2_assets.assets.launch import run_builds
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.targets import resolve_targets
from raquel2_assets.facts.databases import content_sha256, read_database
from raquel2_assets.hashing import file_sha256
from raquel2_assets.release.commit import WORK
from raquel2_assets.release.manifest import MANIFEST
from raquel2_assets.release.reader import open_release
from raquel2_assets.release.verify import verify_release

CORPUS = Path(__file__).parents[1] / "raquel2_assets_tests" / "release" / "format_1.tar.xz"
SEEDS = (0, 1)
MOMENTS = ("anywhere", "staging", "anywhere", "linking")
KILLS_A_DATA_FOLDER = 7
STAGING_SECONDS = 0.2
LINKING_SECONDS = 0.002


def start(definition: Path, data: Path, *options: object) -> psutil.Popen:
    program = [sys.executable, "-c", "from raquel2_assets.cli.main import main; main()"]
    command = [*program, "build", definition, "--data", data, *options]
    return psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def build(definition: Path, data: Path, seed: int) -> dict[str, str]:
    """In this process, which saves the time of its imports."""
    targets = resolve_targets([str(definition)], None, Overrides(seed=seed), data)
    list(run_builds(targets, data, data / "release"))
    return hashes(data / "release")


def hashes(release: Path) -> dict[str, str]:
    """Of what a reader finds, with a database known by its rows."""
    files = {path.relative_to(release).as_posix(): path for path in release.rglob("*") if path.is_file()}
    return {
        name: content_sha256(read_database(path)) if path.suffix == ".duckdb" else file_sha256(path)
        for name, path in files.items()
        if not name.startswith(".raquel2")
    }


def spend(process: psutil.Popen, seconds: float) -> float:
    """Wait until it has used so much more CPU time, which other work on the machine does not stretch."""
    used = begun = sum(process.cpu_times()[:2])
    with suppress(psutil.NoSuchProcess):
        while used - begun < seconds and process.poll() is None:
            time.sleep(0.01)
            used = sum(process.cpu_times()[:2])
    return used


def wait_until(process: psutil.Popen, is_so: Callable[[], bool], step: float) -> None:
    while not is_so() and process.poll() is None:
        time.sleep(step)


def kill(process: psutil.Popen, release: Path, moment: str, share: float, whole: float) -> bool:
    """Whether it was still running."""
    if moment != "anywhere":
        wait_until(process, (release / WORK).exists, 0.02)
    if moment == "linking":
        wait_until(process, (release / MANIFEST).is_symlink, 0.0002)
        time.sleep(share * LINKING_SECONDS)
    elif process.poll() is None:
        spend(process, share * (whole if moment == "anywhere" else STAGING_SECONDS))
    with suppress(psutil.NoSuchProcess):
        process.kill()
    return process.wait() < 0


def faults_of(release: Path, cache: Path) -> list[str]:
    faults = [f"{check}: {outcome.figures}" for _, check, outcome in verify_release(release) if not outcome.passed]
    for benchmark in open_release(release).values():
        for file in benchmark.entry.files:
            loaded = datasets.load_dataset(str(release), file.config, split=file.split, cache_dir=str(cache))
            faults += [f"datasets gives other rows for {file.path}"] * (loaded.num_rows != file.rows)
    shutil.rmtree(cache)
    return faults


def litter(data: Path) -> list[str]:
    left = [*data.rglob("*.partial*"), *data.rglob(".raquel2*"), *data.rglob("*.bak")]
    return [f"{path.name} is left" for path in left]


def state_of(release: Path) -> str:
    if any(path.is_symlink() for path in release.rglob("*") if WORK not in path.parts):
        return "links in place"
    return "files staged" if (release / WORK).exists() else "outside the writing of the release"


def kill_builds(folder: Path, kills: int, dice: random.Random) -> int:
    definition, data = folder / "town.toml", folder / "data"
    release = data / "release"
    whole = spend(start(definition, folder / "reference"), float("inf"))
    expected = {seed: build(definition, folder / "reference", seed) for seed in SEEDS}
    states, failed, seed = Counter[str](), 0, 0
    while (done := states.total()) < kills:
        if done % KILLS_A_DATA_FOLDER == 0:
            shutil.rmtree(data, ignore_errors=True)
        before, moment = hashes(release), MOMENTS[done % len(MOMENTS)]
        seed = dice.choice([other for other in SEEDS if other != seed])
        if not kill(start(definition, data, "--seed", seed), release, moment, dice.random(), whole):
            continue
        found, state = hashes(release), state_of(release)
        faults = ["it is neither release"] * (found not in (before, expected[seed]))
        faults += faults_of(release, folder / "cache") if found else []
        faults += ["the next build gave other bytes"] * (build(definition, data, seed) != expected[seed])
        faults += litter(data)
        states[state] += 1
        failed += bool(faults)
        left = "the new release" if found != before else "the old release" if found else "no release yet"
        print(f"kill {done + 1}, {state}, left {left}: {'; '.join(faults) or 'survived'}", flush=True)
    print(f"{kills - failed} of {kills} kills survived: {dict(states)}", flush=True)
    return failed


def build_at_once(folder: Path) -> int:
    release = folder / "shared"
    options = (("a", "--seed", 0), ("b", "--seed", 1), ("a", "--name", "other"))
    builds = [start(folder / "town.toml", folder / data, "--out", release, *more) for data, *more in options]
    faults = [f"a build ended with {status}" for status in map(psutil.Popen.wait, builds) if status]
    faults += faults_of(release, folder / "cache") + litter(release)
    faults += ["a benchmark is missing"] * (list(open_release(release)) != ["other", "town"])
    print(f"{len(builds)} builds at once: {'; '.join(faults) or 'the release is whole'}")
    return len(faults)


def main(kills: int = 20, seed: int = 0) -> None:
    datasets.disable_progress_bars()
    with tempfile.TemporaryDirectory() as folder, tarfile.open(CORPUS) as archive:
        archive.extractall(folder, filter="data")
        sys.exit(bool(kill_builds(Path(folder), kills, random.Random(seed)) + build_at_once(Path(folder))))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
