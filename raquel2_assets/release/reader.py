"""Opening a release."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.facts.databases import Side
from raquel2_assets.release.layout import FACTS_CONFIG, SOURCE_CONFIG
from raquel2_assets.release.manifest import Benchmark, read_manifest


def inside(release: Path, path: str) -> Path:
    """A path that the manifest names. It may be a stranger's, so it may not lead out of the folder."""
    found = release / path
    if not found.resolve().is_relative_to(release.resolve()):
        raise UserError(f"{release}: '{path}' leads out of the release. Copy the files themselves into it, not links.")
    return found


@dataclass(frozen=True)
class ReleasedBenchmark:
    release: Path
    name: str
    entry: Benchmark

    def records(self) -> pl.LazyFrame:
        """Of every split."""
        return self._scan(self.name)

    def facts(self) -> pl.LazyFrame:
        return self._scan(FACTS_CONFIG)

    def source_qa(self) -> pl.LazyFrame:
        return self._scan(SOURCE_CONFIG)

    def database(self, side: Side) -> Path:
        return inside(self.release, f"databases/{self.name}/{side}.duckdb")

    def _scan(self, config: str) -> pl.LazyFrame:
        paths = [inside(self.release, file.path) for file in self.entry.files if file.config == config]
        if missing := [str(path) for path in paths if not path.is_file()] if paths else [f"The {config} table"]:
            raise UserError(f"{missing[0]} is missing. Build {self.name} again, or copy the whole release.")
        return pl.scan_parquet(paths, glob=False, hive_partitioning=False)


def open_release(release: Path) -> dict[str, ReleasedBenchmark]:
    return {name: ReleasedBenchmark(release, name, entry) for name, entry in read_manifest(release).benchmarks.items()}


def open_benchmark(release: Path, name: str | None = None) -> ReleasedBenchmark:
    """The named benchmark, or the only one."""
    benchmarks = open_release(release)
    if name is None and len(benchmarks) == 1:
        return next(iter(benchmarks.values()))
    if name is None:
        raise UserError(f"{release} holds {', '.join(benchmarks) or 'no benchmark'}. Name one with --benchmark.")
    if name not in benchmarks:
        raise UserError(f"{release} has no benchmark '{name}'. {suggestion(name, benchmarks)}")
    return benchmarks[name]
