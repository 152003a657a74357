"""The Python API: build a benchmark, load it, and score predictions on it. No other module is a stable interface."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation import scoring
from raquel2_assets.evaluation.scoring import Scores
from raquel2_assets.files import write_text
from raquel2_assets.locations import DEFAULT_DATA, expanded, release_folder
from raquel2_assets.release.reader import open_benchmark

if TYPE_CHECKING:
    from dagster import Definitions

__all__ = ["Benchmark", "Scores", "UserError", "build", "definitions", "load", "report", "score"]

Location = str | PathLike[str]
Predictions = Location | Mapping[str, str | None]
"""A file, or each prediction by its record's id. None stands for a failed request."""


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
) -> Scores:
    """As `raquel2 score`. `benchmark` may be a release's folder. `original` is of M_orig, and `retain` of M_ret."""
    release, name = (
        (benchmark.release, benchmark.name) if isinstance(benchmark, Benchmark) else (_path(benchmark), None)
    )
    with tempfile.TemporaryDirectory(prefix="raquel2-") as folder:

        def as_file(given: Predictions, stem: str) -> Path:
            if not isinstance(given, Mapping):
                return _path(given)
            rows = (json.dumps({"record_id": key, "prediction": text}) + "\n" for key, text in given.items())
            write_text("".join(rows), path := Path(folder, f"{stem}.jsonl"))
            return path

        return scoring.score(
            release,
            [as_file(given, f"model{number}") for number, given in enumerate(predictions, 1)],
            benchmark=name,
            original=None if original is None else as_file(original, "original"),
            retain=None if retain is None else as_file(retain, "retain"),
            intersection=intersection,
        )


def report(scores: Scores, folder: Location) -> Path:
    """Write the HTML report with its tables and plots, and return the page's path."""
    from raquel2_assets.evaluation.report import write_report

    return write_report(scores, _path(folder))


def _path(location: Location) -> Path:
    return expanded(Path(location))


def _optional(location: Location | None) -> Path | None:
    return None if location is None else _path(location)


def _several(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
