"""A build from the command line, as a Dagster run in this process."""

from dataclasses import dataclass
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from raquel2_assets import progress
from raquel2_assets.assets.corpus_steps import from_documents
from raquel2_assets.assets.fact_steps import repeated_vocabulary
from raquel2_assets.assets.graph import USER_ERROR, build_definitions, job_name, logging_from, steps_of
from raquel2_assets.assets.instance import prepared_home
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.storage import Storage
from raquel2_assets.benchmarks.targets import Target
from raquel2_assets.errors import UserError
from raquel2_assets.release.audits.records import both_classes
from raquel2_assets.release.writer import existing_manifest

_LAUNCHED = "raquel2/command-line"


class BuildFailed(Exception):
    """A check on correctness failed, or a step crashed. The fault is ours, not the user's."""


@dataclass(frozen=True)
class Built:
    name: str
    storage: Storage
    reused: list[str]
    made: list[str]
    notes: list[str]
    definition_file: Path | None


def run_build(target: Target, data: Path, out: Path) -> Built:
    definition, settings = target.definition, BuildSettings(data=str(data), out=str(out))
    # Both raise what the user would otherwise learn only after waiting.
    existing_manifest(settings.release, definition.name)
    from_documents(definition)

    storage, job = (
        Storage(settings.data_folder, definition.name),
        build_definitions([definition], settings).resolve_job_def(job_name(definition)),
    )
    lock = storage.lock()
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.announce(f"Waiting for another build of {definition.name}")
        lock.acquire()
    try:
        with _open_instance(storage.data) as instance:
            _close_killed_runs(instance, definition.name)
            tags = {_LAUNCHED: definition.name}
            result = job.execute_in_process(logging_from("CRITICAL"), instance, raise_on_error=False, tags=tags)
        if not result.success:
            raise _failure(result, storage)
        events = (
            event.step_materialization_data.materialization for event in result.get_asset_materialization_events()
        )
        reused = {event.asset_key.path[-1]: event.metadata["reused"].value for event in events}
        receipts = filter(None, map(storage.receipt, steps_of(definition)))
        remarks = target.remember(storage.data, repeated_vocabulary(storage, definition))
        return Built(
            definition.name,
            storage,
            reused=[name for name in reused if reused[name]],
            made=[name for name in reused if not reused[name]],
            notes=[note for receipt in receipts for note in receipt.notes] + remarks,
            definition_file=target.path,
        )
    finally:
        lock.release()


def _open_instance(data: Path) -> dg.DagsterInstance:
    home = prepared_home(data)
    # Two first builds would both try to create its tables.
    with FileLock(home / ".lock"):
        return dg.DagsterInstance.from_config(str(home))


def _close_killed_runs(instance: dg.DagsterInstance, benchmark: str) -> None:
    """We hold the benchmark's lock, so a run of ours that seems to be going is dead. It would keep its pool."""
    going = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=going, tags={_LAUNCHED: benchmark})):
        instance.report_run_failed(run, "Its process ended before it did.")


def _failure(result: dg.ExecuteInProcessResult, storage: Storage) -> BaseException:
    for check in result.get_asset_check_evaluations():
        if not check.passed and check.severity == dg.AssetCheckSeverity.ERROR:
            if check.check_name == both_classes.name:
                return UserError(
                    f"The corpus gives {check.description} questions, and a benchmark needs both. "
                    f"The files *.rejected.parquet in {storage.folder} say what could not be used, and why."
                )
            return BuildFailed(
                f"{check.asset_key.to_user_string()} failed the check {check.check_name}: {check.description}"
            )
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data and USER_ERROR in failure.user_failure_data.metadata:
            return UserError(failure.user_failure_data.description)
        if failure.error and failure.error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt"):
            return KeyboardInterrupt()
        return BuildFailed(
            f"{event.step_key} crashed.\n{failure.error and (failure.error.cause or failure.error).to_string()}"
        )
    return BuildFailed("The run failed. `raquel2 ui` shows its log.")
