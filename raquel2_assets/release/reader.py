"""Opening a release. It may be a stranger's, so each file is checked before it is read."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.facts.databases import SIDES, Side, read_database
from raquel2_assets.hashing import file_sha256
from raquel2_assets.queries.execution import Result, run_each
from raquel2_assets.queries.parts import TEST
from raquel2_assets.queries.slices import fact_stated_in, record_stated_in
from raquel2_assets.release.layout import FACTS_CONFIG, RECORDS, SCHEMAS, SOURCE_CONFIG, database_path, table_keys
from raquel2_assets.release.manifest import BenchmarkEntry, TableFile, read_manifest
from raquel2_assets.release.paths import plain_file
from raquel2_assets.release.resource_limits import Stopped, run_with_limits
from raquel2_assets.release.table_files import scan_table


@dataclass(frozen=True)
class ReleasedBenchmark:
    release: Path
    name: str
    entry: BenchmarkEntry
    _tables: dict[str, pl.LazyFrame] = field(default_factory=dict, init=False, repr=False, compare=False)

    def records(self) -> pl.LazyFrame:
        """Of every split."""
        return self._scan(self.name)

    def facts(self) -> pl.LazyFrame:
        return self._scan(FACTS_CONFIG)

    def source_qa(self) -> pl.LazyFrame:
        return self._scan(SOURCE_CONFIG)

    def table(self, file: TableFile) -> pl.LazyFrame:
        if file.path not in self._tables:
            schema = SCHEMAS.get(file.config, RECORDS)
            table = scan_table(plain_file(self.release, file.path), schema)
            absent = set(schema) - set(table.collect_schema())
            if "part" in absent:
                table = table.with_columns(part=pl.lit(TEST))
            for name in absent & {"choices", "aliases"}:
                table = table.with_columns(pl.lit([], pl.List(pl.String)).alias(name))
            if "stated_in" in absent:
                is_facts = file.config == FACTS_CONFIG
                table = table.with_columns(fact_stated_in() if is_facts else record_stated_in(self.facts()))
            self._tables[file.path] = table.select(schema.names())
        return self._tables[file.path]

    def table_files(self) -> list[TableFile]:
        """A manifest that named one file many times could exhaust memory with small ones."""
        keys = [(file.config, file.split) for file in self.entry.files]
        if len(set(keys) & set(table_keys(self.name))) < len(keys):
            raise UserError(
                f"The manifest of {self.release} gives {self.name} an unknown or repeated split. Restore it."
            )
        return self.entry.files

    def database(self, side: Side) -> Path:
        return plain_file(self.release, database_path(self.name, side))

    def run(self, sql: str) -> dict[Side, Result | str]:
        """A query's result on each database, or its problem, under the limits on time and memory."""
        results: list[Result | str] = []
        try:
            for result in run_with_limits(_run, [self.database(side) for side in SIDES], sql, size=self.size()):
                results.append(result)
        except Stopped as stop:
            results += [str(stop)] * (len(SIDES) - len(results))
        return dict(zip(SIDES, results, strict=True))

    def size(self) -> int:
        """The bytes of those of its files that can be read."""
        total = 0
        for path in set(self.entry.paths):
            with suppress(UserError):
                total += plain_file(self.release, path).stat().st_size
        return total

    def _scan(self, config: str) -> pl.LazyFrame:
        tables = [self.table(file) for file in self.table_files() if file.config == config]
        if not tables:
            raise UserError(f"{self.release} has no {config} table. Build {self.name} again.")
        return pl.concat(tables)


def _run(databases: list[Path], sql: str) -> Iterator[Result | str]:
    for database in databases:
        read_database(database, foreign=True)
        yield from run_each(database, [sql])


def open_release(release: Path) -> dict[str, ReleasedBenchmark]:
    return {name: ReleasedBenchmark(release, name, entry) for name, entry in read_manifest(release).benchmarks.items()}


def open_benchmark(release: Path, name: str | None = None) -> ReleasedBenchmark:
    """The named benchmark, or the only one. Its tables have the manifest's hashes, so they are its `build_id`'s."""
    benchmarks = open_release(release)
    if name is None and len(benchmarks) != 1:
        raise UserError(f"{release} holds {', '.join(benchmarks) or 'no benchmark'}. Name one with --benchmark.")
    if name is not None and name not in benchmarks:
        raise UserError(f"{release} has no benchmark '{name}'. {suggestion(name, benchmarks)}")
    benchmark = benchmarks[name or next(iter(benchmarks))]
    for file in benchmark.table_files():
        if file_sha256(path := plain_file(release, file.path)) != file.sha256:
            raise UserError(f"{path} has changed since it was built. Build the release again, or fetch it again.")
    return benchmark


def damaged(release: Path, problem: object) -> UserError:
    return UserError(f"{release} is damaged: {problem}. `raquel2 verify` names the file.")
