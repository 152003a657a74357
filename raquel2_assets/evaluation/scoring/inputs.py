"""Predictions that a program holds in memory become files, so that one reader checks them all."""

import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.scoring.runs import Given
from raquel2_assets.locations import expanded
from raquel2_assets.sources.tables import SUFFIXES

Predictions = str | PathLike[str] | pl.DataFrame | Mapping[str, Any] | Iterable[Any]


class InputFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def methods(self, arguments: Sequence[Predictions]) -> list[Given]:
        """A run with no name is model1, model2 and so on. Those listed under one name are its seeds."""
        files: list[Given] = []
        for argument in arguments:
            named = argument.items() if isinstance(argument, Mapping) and _is_named(argument) else [(None, argument)]
            for name, runs in named:
                for seed, run in enumerate(several := _runs(runs)):
                    given = self.one(run, f"model{len(files) + 1}")
                    if name is not None:
                        label = given.label and f"<{name}>"
                        given = Given(given.path, str(name), str(seed) if several[1:] else None, label)
                    files.append(given)
        return files

    def one(self, run: Any, name: str) -> Given:
        if isinstance(run, str | PathLike):
            return Given(expanded(Path(run)))
        path = self._folder / f"{name}.jsonl"
        if isinstance(run, pl.DataFrame | pl.LazyFrame):
            run.lazy().collect().write_ndjson(path)
        elif hasattr(run, "reset_index"):
            run.reset_index(drop=run.index.name in (None, *run.columns)).to_json(path, orient="records", lines=True)
        else:
            if isinstance(run, Mapping):
                run = [{"record_id": key, "prediction": text} for key, text in run.items()]
            if not isinstance(run, Iterable) or not all(isinstance(row, Mapping) for row in run):
                raise UserError(f"<{name}> is not a file, a data frame, a list of rows or a mapping from id to text.")
            path.write_text("".join(json.dumps(dict(row), default=str) + "\n" for row in run), encoding="utf-8")
        return Given(path, label=f"<{name}>")


def _is_named(given: Mapping[str, Any]) -> bool:
    """Whether its values are runs, and not replies."""

    def is_run(value: object) -> bool:
        if isinstance(value, str):
            return value.lower().removesuffix(".gz").endswith(SUFFIXES)
        return isinstance(value, PathLike | Iterable | pl.LazyFrame)

    return bool(given) and all(map(is_run, given.values()))


def _runs(given: Any) -> list[Any]:
    """A list of rows is one run. Any other list is several."""
    is_table = isinstance(given, pl.DataFrame) or hasattr(given, "reset_index")
    if is_table or isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        return [given]
    items = list(given)
    return [items] if items and isinstance(items[0], Mapping) and {"record_id", "id"} & set(items[0]) else items
