"""Running a step, or reusing its files where nothing that decides them has changed.

Dagster's command line cannot run only what is stale, and its own record is lost without DAGSTER_HOME.
"""

from typing import NamedTuple

from raquel2_assets.assets.history import RUN, record_repairs, record_runs
from raquel2_assets.assets.making import make
from raquel2_assets.assets.step import Build, Step
from raquel2_assets.assets.storage import Receipt
from raquel2_assets.assets.versions import code_version, is_complete, repairs_with_next, shown_version
from raquel2_assets.errors import UserError
from raquel2_assets.hashing import content_id


class Materialized(NamedTuple):
    receipt: Receipt
    reused: bool
    shown_version: str


def materialize(step: Step, build: Build, steps: dict[str, Step], run_id: str) -> Materialized:
    storage = build.storage
    with storage.lock(), step.holding(build):
        storage.remove_partial_files()
        for name in steps if step.vouches_for_all else step.reads:
            if name in steps and name != step.name:
                _require_current(steps[name], build, steps)
        inputs, receipt = _inputs(step, build, steps), storage.receipt(step.name)
        repairs = repairs_with_next(step, build)
        version, reused = shown_version(step, build, repairs), True
        if not (receipt and receipt.inputs == inputs and _passed(receipt) and is_complete(step, build, receipt)):
            receipt, reused = make(step, build, inputs, run_id), False
            storage.write_receipt(step.name, receipt)
        record_repairs(storage.data, storage.benchmark, step.name, repairs)
        if step.vouches_for_all:
            runs = {name: found.metadata[RUN] for name in steps if (found := storage.receipt(name))}
            record_runs(storage.data, receipt.content, runs)
        return Materialized(receipt, reused, version)


def _inputs(step: Step, build: Build, steps: dict[str, Step]) -> str:
    def receipts(names: tuple[str, ...]) -> list[Receipt]:
        return [receipt for name in names if name in steps and (receipt := build.storage.receipt(name))]

    vouched_for = receipts(tuple(name for name in steps if step.vouches_for_all and name != step.name))
    checks = [check.model_dump_json() for receipt in vouched_for for check in receipt.checks]
    contents = [receipt.content for receipt in receipts(step.reads)]
    return content_id(code_version(step, build), step.outside(build), *contents, *checks)


def _require_current(step: Step, build: Build, steps: dict[str, Step]) -> None:
    receipt, key = build.storage.receipt(step.name), f"{build.definition.name}/{step.name}"
    if not receipt or receipt.inputs != _inputs(step, build, steps) or not build.storage.is_intact(receipt):
        raise UserError(
            f"{key} is missing or out of date. Materialize all of {build.definition.name}: what is current is reused."
        )
    if not _passed(receipt):
        raise UserError(f"{key} failed a check on correctness, so nothing is built on it.")


def _passed(receipt: Receipt) -> bool:
    return all(check.passed for check in receipt.checks if check.blocking)
