"""Running a step: its files, its checks and its receipt."""

import time
from pathlib import Path

from raquel2_assets.assets.history import RUN
from raquel2_assets.assets.metadata import describe
from raquel2_assets.assets.step import Build, Made, Step
from raquel2_assets.assets.storage import Receipt
from raquel2_assets.checks.check import CheckResult
from raquel2_assets.collector import seldom_collecting
from raquel2_assets.files import write_json, write_parquet
from raquel2_assets.hashing import content_id, file_sha256


@seldom_collecting()
def make(step: Step, build: Build, inputs: str, run_id: str) -> Receipt:
    started = time.perf_counter()
    made = step.make(build)
    files = {_name(path, build): file_sha256(path) for path in store(step, made, build)}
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
        metadata={RUN: run_id} | describe(made) | usage | seconds,
        notes=made.notes,
    )


def store(step: Step, made: Made, build: Build) -> list[Path]:
    if made.files:
        return list(made.files)
    tables = {step.name: made.table, **{f"{step.name}.{name}": table for name, table in made.others.items()}}
    if made.rejected is not None:
        tables[f"{step.name}.rejected"] = made.rejected
    paths = [build.storage.table_path(name) for name in tables]
    for table, path in zip(tables.values(), paths, strict=True):
        write_parquet(table, path)
    if made.details is not None:
        paths.append(build.storage.details_path(step.name))
        write_json(made.details, paths[-1])
    return paths


def _name(path: Path, build: Build) -> str:
    return path.name if path.parent == build.storage.folder else str(path)
