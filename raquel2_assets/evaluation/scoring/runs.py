"""Prediction files become runs, each one seed of one checkpoint of a method."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.predictions import RUN_COLUMNS, RunRecord, read_predictions, read_run_record
from raquel2_assets.evaluation.scoring.result import PLAIN

_START, _END = r"(?<![^-_. ])", r"(?![^-_. ])"
_SEEDS = (rf"(?i)seed[-_= ]?(\d+){_END}", rf"(?i){_START}(?:s|run[-_]?)(\d+){_END}")
"""The second counts only in a path that lacks the first: rmu_s20_seed1 has the seed 1."""
# A bare number may be a seed, but averaging checkpoints is the worse mistake.
_STEP = rf"(?i)(?:{_START}(?:(?:global_)?step|checkpoint|ckpt|epoch|iter)[-_= ]?|^(?=\d+$))(\d+){_END}"
_FILLER = ("predictions?", "preds?", "outputs?", "results?", "generations?", "responses?")


class Given(NamedTuple):
    """A file of predictions, with what the caller knows of it."""

    path: Path
    method: str | None = None
    seed: str | None = None
    """Used only where the file states neither a seed nor a step."""
    label: str | None = None
    """Stands for a temporary path in messages."""


@dataclass(frozen=True)
class PredictionFile:
    given: Given
    role: str | None
    """M_orig, M_ret, or None for a method."""
    record: RunRecord | None
    rows: pl.DataFrame
    notes: list[str]

    @property
    def label(self) -> str:
        return self.given.label or str(self.given.path)


@dataclass(frozen=True)
class RunRows:
    path: Path
    file: str
    """The path as it is shown."""
    label: str
    """For messages. One file may hold several runs."""
    method: str
    seed: str | None
    step: int | None
    record: RunRecord | None
    rows: pl.DataFrame
    condition: str = PLAIN


def read_files(files: Iterable[Path | Given], role: str | None = None) -> list[PredictionFile]:
    found: dict[tuple[Path, str | None], PredictionFile] = {}
    for given in (file if isinstance(file, Given) else Given(file) for file in files):
        path, notes = given.path, list[str]()
        if role is None and path.name.endswith(".run.json"):
            continue  # a pattern such as runs/* takes these in too
        if (key := (path.resolve(), given.method)) in found:
            found[key].notes.append(f"{path} is named twice, and is scored once.")
        else:
            rows = read_predictions(path, notes)
            found[key] = PredictionFile(given, role, read_run_record(path), rows, notes)
    return list(found.values())


def split_into_runs(files: list[PredictionFile], benchmarks: Collection[str], notes: list[str]) -> list[RunRows]:
    """The reference models come first. `benchmarks` are names that a path may hold besides the method's."""
    references: dict[tuple[str, str], RunRows] = {}
    runs: list[RunRows] = []
    # npo-cloze.jsonl is the method npo, where a column names that condition.
    if conditions := {name for file in files for name in file.rows["condition"].drop_nulls().unique()}:
        benchmarks = {*benchmarks, *conditions, PLAIN}
    methods = _methods_by_path([file.given.path for file in files], benchmarks)
    for file in files:
        notes += file.notes
        own = list(_runs(file, methods[file.given.path], benchmarks))
        if file.role is None:
            runs += own
            continue
        if len(own) > len({run.condition for run in own}):
            raise UserError(f"{file.label} holds several methods or seeds. Give {file.role} a file of its own.")
        for run in own:
            if other := references.get((file.role, run.condition)):
                raise UserError(f"{other.file} and {file.label} are both given as {file.role}. Give one.")
            references[file.role, run.condition] = replace(run, method=file.role, step=None)
    return [*references.values(), *_told_apart(runs, {role for role, _ in references}, notes)]


def by_model(runs: list[RunRows]) -> dict[str, list[int]]:
    """Each model's name, and the positions of its runs in order of seed. Every checkpoint is a model of its own."""
    steps: dict[str, set[int | None]] = defaultdict(set)
    for run in runs:
        steps[run.method].add(run.step)
    order = {method: place for place, method in enumerate(steps)}

    def key(at: int) -> tuple[int, bool, int, int, str]:
        run = runs[at]
        return order[run.method], run.step is None, run.step or 0, len(run.seed or ""), run.seed or ""

    models: dict[str, list[int]] = defaultdict(list)
    for at in sorted(range(len(runs)), key=key):
        method, step = runs[at].method, runs[at].step
        models[method if step is None or len(steps[method]) == 1 else f"{method} (step {step})"].append(at)
    return dict(models)


def _methods_by_path(paths: list[Path], benchmarks: Collection[str]) -> dict[Path, str]:
    """npo/100/eval.jsonl and ga/500/eval.jsonl are two methods, though their files have one name."""
    found = {}
    folders: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        folder = path.absolute().parent
        while any(re.fullmatch(pattern, folder.name) for pattern in (*_SEEDS, _STEP)):
            folder = folder.parent
        method, outer = parse_path(path, benchmarks)[0], None if folder == path.absolute().parent else folder.name
        found[path] = method, outer
        folders[method].update([outer] if outer else [])
    return {
        path: f"{outer}/{method}" if outer and len(folders[method]) > 1 else method
        for path, (method, outer) in found.items()
    }


def _runs(file: PredictionFile, path_method: str, benchmarks: Collection[str]) -> Iterator[RunRows]:
    given, rows, stated = file.given, file.rows, file.record or RunRecord()
    _, path_seed, path_step = parse_path(given.path, benchmarks)
    # A run record describes one run, so it does not overrule columns that tell several apart.
    one_method, one_seed, one_step, _ = (rows[column].n_unique() == 1 for column in RUN_COLUMNS)
    if given.method and not one_method:
        raise UserError(f"{file.label} holds several methods, so it cannot be named '{given.method}'.")
    named = pl.col("condition").fill_null(pl.lit(stated.condition, pl.String))
    rows = rows.with_columns(condition=pl.when(named.str.to_lowercase() != PLAIN).then(named))
    for told, part in rows.partition_by(*RUN_COLUMNS, as_dict=True).items():
        method, seed, step, condition = told
        step = next((s for s in (stated.step if one_step else None, step, path_step) if s is not None), None)
        seed = str(stated.seed) if one_seed and stated.seed is not None else seed or path_seed
        seed = seed or (given.seed if step is None else None)
        number = seed and re.fullmatch(r"0*(\d+)(?:\.0)?", seed)
        name = given.method or (one_method and stated.method) or method or path_method
        columns = ", ".join(str(value) for value in told if value is not None)
        label = f"{file.label} ({columns})" if columns else file.label
        seed = number[1] if number else seed
        yield RunRows(given.path, file.label, label, name, seed, step, file.record, part, condition or PLAIN)


def parse_path(path: Path, benchmarks: Collection[str] = ()) -> tuple[str, str | None, int | None]:
    """The method, seed and step, as in npo-seed1.jsonl, npo_s2.csv, seed4/npo.jsonl and npo/500/predictions.jsonl."""
    stem = Path(path.name.removesuffix(".gz")).stem
    parts = [stem, *reversed(path.absolute().parent.parts[1:][-3:])]
    names = sorted(map(re.escape, benchmarks), key=len, reverse=True)
    filler = rf"(?i){_START}(?:{'|'.join([*names, *_FILLER])}){_END}"
    for seeds in _SEEDS:
        method, seed, step = "", None, None
        for part in parts:
            found_seed, found_step = re.search(seeds, part), re.search(_STEP, part)
            rest = re.sub(filler, "", re.sub(seeds, "", re.sub(_STEP, "", part, count=1), count=1))
            rest = re.sub(r"([-_. ])[-_. ]+", r"\1", rest).strip("-_. ")
            if method and (rest or (part.isdigit() and (seed or step is not None))):
                break
            method, seed = method or rest, seed or (found_seed[1] if found_seed else None)
            step = int(found_step[1]) if found_step and step is None else step
        if seed:
            break
    return method or stem, seed, step


def _told_apart(runs: list[RunRows], taken: Collection[str], notes: list[str]) -> list[RunRows]:
    """Two files that claim one method, step and seed may be anything, so they are not averaged."""
    claims = Counter((run.method, run.seed, run.step, run.condition) for run in runs)
    for (method, seed, *_), count in claims.items():
        if count > 1:
            notes.append(
                f"{count} files have the method '{method}' and {f'the seed {seed}' if seed else 'no seed'}, so each "
                "is scored apart. To average them, give each its own seed."
            )
    return [
        replace(run, method=f"{run.method} ({run.file})")
        if claims[run.method, run.seed, run.step, run.condition] > 1 or run.method in taken
        else run
        for run in runs
    ]
