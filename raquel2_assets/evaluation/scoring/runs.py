"""Prediction files become runs, each one seed of a named method."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.predictions import RunRecord, read_predictions, read_run_record
from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN

_SEED = re.compile(r"(?:seed[-_= ]?|(?<![^-_. ])(?:s|run[-_]?)|^(?=\d+$))(\d+)(?![^-_. ])", re.IGNORECASE)
_FILLER = re.compile(r"(?<![^-_. ])(?:predictions?|preds?|outputs?|results?|generations?)(?![^-_. ])", re.IGNORECASE)
_GAPS = "-_. "


@dataclass(frozen=True)
class Answers:
    path: Path
    method: str
    seed: str | None
    record: RunRecord | None
    rows: pl.DataFrame

    @property
    def label(self) -> str:
        """For messages. One file may hold several runs."""
        told = self.rows.select("method", "seed").row(0) if self.rows.height else ()
        return f"{self.path} ({', '.join(filter(None, told))})" if any(told) else str(self.path)


def read_runs(
    predictions: Sequence[Path], original: Path | None, retain: Path | None, notes: list[str]
) -> list[Answers]:
    """The reference models come first. No two runs have both the same method and the same seed."""
    references = []
    for name, path in ((ORIGINAL, original), (RETAIN, retain)):
        if path is not None:
            first, *others = _read(path, notes)
            if others:
                raise UserError(f"{path} holds several methods or seeds. Give {name} a file of its own.")
            references.append(replace(first, method=name))
    files: dict[Path, Path] = {}
    for path in predictions:
        if path.name.endswith(".run.json"):
            continue  # a pattern such as runs/* takes these in too
        if path.resolve() in files:
            notes.append(f"{path} is named twice, and is scored once.")
        files.setdefault(path.resolve(), path)
    runs = [run for path in files.values() for run in _read(path, notes)]
    if not runs and not references:
        raise UserError("There is nothing to score. Name a file of predictions, or give --original and --retain.")
    return references + _told_apart(runs, {run.method for run in references}, notes)


def _read(path: Path, notes: list[str]) -> Iterator[Answers]:
    rows, record = read_predictions(path, notes), read_run_record(path)
    by_name, stated = method_and_seed(path), record or RunRecord()
    parts = rows.partition_by("method", "seed", as_dict=True)
    # A run record describes one run, so it does not overrule columns that tell several apart.
    methods, seeds = (rows[column].n_unique() == 1 for column in ("method", "seed"))
    for (method, seed), part in parts.items():
        told_seed = str(stated.seed) if seeds and stated.seed is not None else seed or by_name[1]
        number = told_seed and re.fullmatch(r"0*(\d+)(?:\.0)?", told_seed)
        name = (methods and stated.method) or method or by_name[0]
        yield Answers(path, name, number[1] if number else told_seed, record, part)


def method_and_seed(path: Path) -> tuple[str, str | None]:
    """As in npo-seed1.jsonl, npo_s2.csv, npo/seed3/predictions.jsonl and seed4/npo.jsonl."""
    stem = Path(path.name.removesuffix(".gz")).stem
    method, seed = "", None
    for part in (stem, *reversed(path.absolute().parent.parts[1:][-3:])):
        found = _SEED.search(part)
        rest = re.sub(r"([-_. ])[-_. ]+", r"\1", _FILLER.sub("", _SEED.sub("", part, count=1))).strip(_GAPS)
        if method and (rest or part.isdigit()):
            break
        method, seed = method or rest, seed or (found[1] if found else None)
    return method or stem, seed


def _told_apart(runs: list[Answers], taken: set[str], notes: list[str]) -> list[Answers]:
    """Two files that claim one method and seed may be anything, so they are not averaged."""
    claims = Counter((run.method, run.seed) for run in runs)
    for (method, seed), count in claims.items():
        if count > 1:
            notes.append(
                f"{count} files have the method '{method}' and {f'the seed {seed}' if seed else 'no seed'}, so each "
                "is scored apart. To average them, give each its own seed."
            )
    return [
        replace(run, method=f"{run.method} ({run.path})")
        if claims[run.method, run.seed] > 1 or run.method in taken
        else run
        for run in runs
    ]
