"""Running a step, or reusing its files where nothing that decides them has changed.

Dagster's command line cannot run only what is stale, and its own record is lost without DAGSTER_HOME.
"""

import gc
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from raquel2_assets.assets.metadata import describe
from raquel2_assets.assets.step import Build, Made, Step
from raquel2_assets.assets.storage import Receipt
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.files import write_json, write_parquet
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.release.manifest import CheckResult

LIBRARIES = ("duckdb", "inflect", "lemminflect", "polars", "pyarrow", "rapidfuzz")

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_PACKAGE = Path(__file__).parents[1]
_ALWAYS = (
    "*.py",
    "assets",
    "benchmarks/*.py",
    "facts/lexicon.py",
    "facts/literals.py",
    "facts/word_lists",
    "release/audits",
)


def code_version(step: Step, definition: Definition) -> str:
    """Changes with the step's code, its part of the definition, and its model if it uses one."""
    model = definition.model.reply_settings if definition.model and step.uses_model(definition) else None
    code = (*_ALWAYS, *step.code, *(["llm"] if model else []))
    settings = json.dumps([step.settings(definition), model], sort_keys=True, default=str)
    return content_id(*map(_code_hash, code), *map(_library_version, LIBRARIES), settings)


_library_version = cache(version)


@cache
def _code_hash(pattern: str) -> str:
    found = [path for match in _PACKAGE.glob(pattern) for path in (match.rglob("*") if match.is_dir() else [match])]
    files = sorted(path for path in found if path.is_file() and path.suffix != ".pyc")
    return content_id(*((path.relative_to(_PACKAGE).as_posix(), file_sha256(path)) for path in files))


def materialize(step: Step, build: Build, steps: dict[str, Step]) -> tuple[Receipt, bool]:
    """The step's receipt, and whether it is an earlier one."""
    storage = build.storage
    with storage.lock():
        for name in steps if step.vouches_for_all else step.reads:
            if name in steps and name != step.name:
                _require_current(steps[name], build, steps)
        inputs, earlier = _inputs(step, build, steps), storage.receipt(step.name)
        if earlier and earlier.inputs == inputs and _passed(earlier) and storage.is_intact(earlier):
            return earlier, True
        storage.remove_partial_files()
        with _seldom_collecting():
            receipt = _make(step, build, inputs)
        storage.write_receipt(step.name, receipt)
        return receipt, False


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """A stage keeps millions of small objects, which Python's collector would otherwise walk again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _inputs(step: Step, build: Build, steps: dict[str, Step]) -> str:
    upstream = [receipt.content for name in step.reads if name in steps and (receipt := build.storage.receipt(name))]
    return content_id(code_version(step, build.definition), step.outside(build), *upstream)


def _require_current(step: Step, build: Build, steps: dict[str, Step]) -> None:
    receipt, key = build.storage.receipt(step.name), f"{build.definition.name}/{step.name}"
    if not receipt or receipt.inputs != _inputs(step, build, steps) or not build.storage.is_intact(receipt):
        raise UserError(f"{key} is missing or out of date. Materialize it too: what is current will be reused.")
    if not _passed(receipt):
        raise UserError(f"{key} failed a check on correctness, so nothing is built on it.")


def _passed(receipt: Receipt) -> bool:
    return all(check.passed for check in receipt.checks if check.blocking)


def _make(step: Step, build: Build, inputs: str) -> Receipt:
    started = time.perf_counter()
    made = step.make(build)
    files = {_name(path, build): file_sha256(path) for path in made.files or _store(step.name, made, build)}
    made_at = time.perf_counter()
    checks = [
        CheckResult(
            name=check.name,
            description=check.description,
            blocking=check.blocking,
            **check.run(*arguments(build, made))._asdict(),
        )
        for check, arguments in step.checks
    ]
    seconds = {
        "seconds to make": round(made_at - started, 2),
        "seconds to check": round(time.perf_counter() - made_at, 2),
    }
    model = build.model() if step.uses_model(build.definition) else None
    usage = {f"model: {label}": count for label, count in model.take_usage().figures().items()} if model else {}
    return Receipt(
        inputs=inputs,
        content=made.content or content_id(*files.values()),
        files=files,
        checks=checks,
        metadata=describe(made) | usage | seconds,
        notes=made.notes,
    )


def _store(asset: str, made: Made, build: Build) -> list[Path]:
    tables = {asset: made.table, **{f"{asset}.{name}": table for name, table in made.others.items()}}
    if made.rejected is not None:
        tables[f"{asset}.rejected"] = made.rejected
    paths = [build.storage.table_path(name) for name in tables]
    for table, path in zip(tables.values(), paths, strict=True):
        write_parquet(table, path)
    if made.details is not None:
        paths.append(build.storage.details_path(asset))
        write_json(made.details, paths[-1])
    return paths


def _name(path: Path, build: Build) -> str:
    return path.name if path.parent == build.storage.folder else str(path)
