"""The Python API: build a benchmark, load it, and score predictions on it. No other module is a stable interface."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation import scoring
from raquel2_assets.evaluation.scoring import Scores
from raquel2_assets.evaluation.scoring.inputs import InputFiles, Predictions
from raquel2_assets.evaluation.scoring.judging import judge_for
from raquel2_assets.locations import DEFAULT_DATA, expanded, release_folder
from raquel2_assets.release.reader import open_benchmark

if TYPE_CHECKING:
    from dagster import Definitions

__all__ = ["Benchmark", "Scores", "UserError", "build", "definitions", "load", "report", "score", "tables"]

Location = str | PathLike[str]


@dataclass(frozen=True)
class Benchmark:
    """One benchmark of a release. The tables are Polars frames with the release's columns."""

    release: Path
    name: str
    build_id: str
    records: pl.DataFrame = field(repr=False, compare=False)
    """What to ask a model: the balanced records of both classes."""
    facts: pl.DataFrame = field(repr=False, compare=False)
    source_qa: pl.DataFrame = field(repr=False, compare=False)

    @property
    def affected(self) -> pl.DataFrame:
        return self.records.filter(classification="affected")

    @property
    def unaffected(self) -> pl.DataFrame:
        return self.records.filter(classification="unaffected")


def build(
    target: Location = "demo",
    *,
    data: Location = DEFAULT_DATA,
    out: Location | None = None,
    name: str | None = None,
    source: Location | None = None,
    forget: str | None = None,
    forget_subjects: str | Iterable[str] = (),
    question_column: str | None = None,
    answer_column: str | None = None,
    subject_column: str | None = None,
    facts: Location | None = None,
    model: str | None = None,
    endpoints: str | Iterable[str] = (),
    backend: Literal["vllm", "transformers"] | None = None,
    extractor: Literal["rules", "reader", "model", "both"] | None = None,
    reader: str | None = None,
    seed: int | None = None,
) -> Benchmark:
    """As `raquel2 build` with the flags of these names, but for one target, and printing nothing."""
    from raquel2_assets.assets.launch import run_builds
    from raquel2_assets.benchmarks.overrides import Overrides
    from raquel2_assets.benchmarks.targets import resolve_targets

    overrides = Overrides(
        source=_optional(source),
        forget=forget,
        forget_subjects=_several(forget_subjects),
        question_column=question_column,
        answer_column=answer_column,
        subject_column=subject_column,
        facts=_optional(facts),
        model=model,
        endpoints=_several(endpoints),
        backend=backend,
        extractor=extractor,
        reader=reader,
        seed=seed,
    )
    folder = _path(data)
    release = release_folder(folder, _optional(out))
    (built,) = run_builds(resolve_targets([str(target)], name, overrides, folder), folder, release)
    return load(release, built.name)


def definitions(target: Location, *, data: Location = DEFAULT_DATA, out: Location | None = None) -> "Definitions":
    """A benchmark's assets and build job, for a Dagster project of your own: `dg.Definitions.merge(mine, these)`."""
    from raquel2_assets.assets.graph import embedded_definitions
    from raquel2_assets.assets.resources import BuildSettings
    from raquel2_assets.benchmarks.overrides import Overrides
    from raquel2_assets.benchmarks.targets import resolve_targets

    folder = _path(data).absolute()
    (resolved,) = resolve_targets([str(target)], None, Overrides(), folder)
    settings = BuildSettings(data=str(folder), out=str(release_folder(folder, _optional(out))))
    return embedded_definitions(resolved.definition, settings)


def load(release: Location = DEFAULT_DATA / "release", name: str | None = None) -> Benchmark:
    """The benchmark of that name, or the release's only one."""
    opened = open_benchmark(_path(release), name)
    tables = (opened.records().filter("in_balanced_set"), opened.facts(), opened.source_qa())
    return Benchmark(opened.release.absolute(), opened.name, opened.entry.build_id, *pl.collect_all(tables))


def score(
    benchmark: Benchmark | Location,
    *predictions: Predictions,
    original: Predictions | None = None,
    retain: Predictions | None = None,
    intersection: bool = False,
    baseline: str | None = None,
    families: str | Iterable[str] = (),
    part: Literal["dev", "test"] | None = None,
    redact: bool = False,
    judge: str | None = None,
    endpoint: str | Iterable[str] = (),
    data: Location = DEFAULT_DATA,
) -> Scores:
    """As `raquel2 score`. `benchmark` may be a release's folder. `original` is of M_orig, and `retain` of M_ret.

    Predictions are a file, a Polars or pandas frame, a list of rows, or a mapping from record id to text, where None is
    a failed request. A list holds several of those, and a mapping from names to them holds named methods.
    """
    release, name = (
        (benchmark.release, benchmark.name) if isinstance(benchmark, Benchmark) else (_path(benchmark), None)
    )
    with tempfile.TemporaryDirectory(prefix="raquel2-") as folder:
        files = InputFiles(Path(folder))
        return scoring.score(
            release,
            files.methods(predictions),
            benchmark=name,
            original=None if original is None else files.one(original, "original"),
            retain=None if retain is None else files.one(retain, "retain"),
            intersection=intersection,
            baseline=baseline,
            families=_several(families),
            part=part,
            redact=redact,
            judge=judge_for(judge, _several(endpoint), _path(data)),
        )


def tables(scores: Scores | Sequence[Scores]) -> dict[str, pl.DataFrame]:
    """The report's tables, by the names of its CSV files. Several benchmarks' scores give one, "benchmarks"."""
    from raquel2_assets.evaluation.report.evidence import evidence_tables
    from raquel2_assets.evaluation.report.table import as_frame
    from raquel2_assets.evaluation.report.tables import benchmarks_table, figure_tables

    if not isinstance(scores, Scores):
        return {"benchmarks": as_frame(benchmarks_table(scores))}
    return {name: as_frame(table) for name, table in (figure_tables(scores) | evidence_tables(scores)).items()}


def report(scores: Scores | Sequence[Scores], folder: Location) -> Path:
    """Write the HTML report of one benchmark or several, with its tables and plots, and return the page's path."""
    from raquel2_assets.evaluation.report import write_report

    return write_report(scores, _path(folder))


def _path(location: Location) -> Path:
    return expanded(Path(location))


def _optional(location: Location | None) -> Path | None:
    return None if location is None else _path(location)


def _several(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
