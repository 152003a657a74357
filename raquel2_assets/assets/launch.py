"""A build from the command line or from Python, as a Dagster run that this process starts."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from raquel2_assets import progress
from raquel2_assets.assets.corpus_steps import from_documents
from raquel2_assets.assets.executor import uses_workers
from raquel2_assets.assets.fact_steps import repeated_vocabulary
from raquel2_assets.assets.graph import build_definitions, job_name, logging_from, steps_of
from raquel2_assets.assets.instance import prepared_home
from raquel2_assets.assets.reporting import USER_ERROR
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.storage import Storage
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.targets import Target
from raquel2_assets.checks.records import both_classes
from raquel2_assets.errors import UserError
from raquel2_assets.files import reporting_no_space
from raquel2_assets.release.layout import split_name
from raquel2_assets.release.ownership import existing_manifest

_LAUNCHED = "raquel2/command-line"
_INTERRUPTS = ("DagsterExecutionInterruptedError", "KeyboardInterrupt")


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


def run_builds(targets: Sequence[Target], data: Path, out: Path) -> Iterator[Built]:
    """Each that was built: one after another in this process, or all at once on workers. It prints nothing."""
    settings, named = BuildSettings(data=str(data), out=str(out)), dict[str, str]()
    # All raise what the user would otherwise learn only after waiting.
    for own in (target.definition for target in targets):
        existing_manifest(settings.release, own.name)
        from_documents(own)
        if (other := named.setdefault(split_name(own.name), own.name)) != own.name:
            raise UserError(f"'{other}' and '{own.name}' would have one name in a release. Rename one of them.")
    for together in [targets] if uses_workers() else [[target] for target in targets]:
        built, failure = _run(together, settings)
        yield from built
        if failure:
            raise failure


def job_for_workers(benchmarks: list[str], data: str, out: str) -> dg.JobDefinition:
    """Workers call this too, so they get a command line's overrides, and definitions that are in no file yet."""
    return _job(list(map(Definition.model_validate_json, benchmarks)), BuildSettings(data=data, out=out))


def _job(benchmarks: list[Definition], settings: BuildSettings) -> dg.JobDefinition:
    definitions = build_definitions(benchmarks, settings)
    if len(benchmarks) == 1:
        return definitions.resolve_job_def(job_name(benchmarks[0]))
    together = dg.define_asset_job("build", dg.AssetSelection.groups(*(split_name(own.name) for own in benchmarks)))
    return dg.Definitions.merge(definitions, dg.Definitions(jobs=[together])).resolve_job_def(together.name)


def _run(targets: Sequence[Target], settings: BuildSettings) -> tuple[list[Built], BaseException | None]:
    benchmarks, data = [target.definition for target in targets], settings.data_folder
    # In one order, so that two commands cannot wait for each other.
    names = sorted(own.name for own in benchmarks)
    with ExitStack() as held:
        for name in names:
            _hold(Storage(data, name), held)
        with reporting_no_space(data), _open_instance(data) as instance:
            _close_killed_runs(instance, names)
            result = _execute(benchmarks, settings, instance, {_LAUNCHED: " ".join(names)})
        built = [found for target in targets if (found := _built(target, data, result))]
    return built, None if result.success else _failure(result, data)


def _hold(storage: Storage, held: ExitStack) -> None:
    """One command at a time builds a benchmark. The lock on its files is left to the workers, if there are any."""
    files = storage.lock()
    for lock in (FileLock(storage.folder / ".command.lock"), *[files] * (not uses_workers())):
        try:
            held.enter_context(lock.acquire(blocking=False))
        except Timeout:
            progress.announce(f"Waiting for another build of {storage.benchmark}")
            held.enter_context(lock.acquire())


def _open_instance(data: Path) -> dg.DagsterInstance:
    home = prepared_home(data)
    # Two first builds would both try to create its tables.
    with FileLock(home / ".lock"):
        return dg.DagsterInstance.from_config(str(home))


def _close_killed_runs(instance: dg.DagsterInstance, benchmarks: list[str]) -> None:
    """We hold their locks, so a run of ours on one of them that seems to be going is dead. It would keep its pool."""
    going = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=going)):
        if set(run.tags.get(_LAUNCHED, "").split()).intersection(benchmarks):
            instance.report_run_failed(run, "Its process ended before it did.")


_Result = dg.ExecuteInProcessResult | dg.JobExecutionResult


def _execute(
    benchmarks: list[Definition], settings: BuildSettings, instance: dg.DagsterInstance, tags: dict[str, str]
) -> _Result:
    quiet = logging_from("CRITICAL")
    if not uses_workers():
        return _job(benchmarks, settings).execute_in_process(quiet, instance, raise_on_error=False, tags=tags)
    arguments = {
        "benchmarks": [own.model_dump_json() for own in benchmarks],
        "data": str(settings.data_folder),
        "out": str(settings.release),
    }
    job = dg.build_reconstructable_job(__name__, job_for_workers.__name__, reconstructable_kwargs=arguments)

    from raquel2_assets.assets.cluster.broker import Broker

    # Once the run has begun, Dagster would wrap this error in a traceback.
    Broker()
    return dg.execute_job(job, instance, run_config=quiet, tags=tags)


def _built(target: Target, data: Path, result: _Result) -> Built | None:
    own, storage = target.definition, Storage(data, target.definition.name)
    events = (event.step_materialization_data.materialization for event in result.get_asset_materialization_events())
    reused = {
        event.asset_key.path[-1]: event.metadata["reused"].value
        for event in events
        if event.asset_key.path[0] == own.name
    }
    failed = {check.asset_key.path[0] for check in _failed_checks(result)}
    if own.name in failed or not reused.keys() >= steps_of(own).keys():
        return None
    receipts = filter(None, map(storage.receipt, steps_of(own)))
    remarks = target.remember(data, repeated_vocabulary(storage, own))
    return Built(
        own.name,
        storage,
        reused=[name for name in reused if reused[name]],
        made=[name for name in reused if not reused[name]],
        notes=[note for receipt in receipts for note in receipt.notes] + remarks,
        definition_file=target.path,
    )


def _failed_checks(result: _Result) -> list[dg.AssetCheckEvaluation]:
    checks = result.get_asset_check_evaluations()
    return [check for check in checks if not check.passed and check.severity == dg.AssetCheckSeverity.ERROR]


def _failure(result: _Result, data: Path) -> BaseException:
    for check in _failed_checks(result):
        if check.check_name == both_classes.name:
            folder = Storage(data, check.asset_key.path[0]).folder
            return UserError(
                f"The corpus gives {check.description} questions, and a benchmark needs both. "
                f"The files *.rejected.parquet in {folder} say what could not be used, and why."
            )
        return BuildFailed(
            f"{check.asset_key.to_user_string()} failed the check {check.check_name}: {check.description}"
        )
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data and USER_ERROR in failure.user_failure_data.metadata:
            return UserError(failure.user_failure_data.description)
        if failure.error and failure.error.cls_name in _INTERRUPTS:
            return KeyboardInterrupt()
        return BuildFailed(
            f"{event.step_key} crashed.\n{failure.error and (failure.error.cause or failure.error).to_string()}"
        )
    for event in result.filter_events(lambda event: event.is_job_failure):
        if (error := event.job_failure_data.error) and error.cls_name not in _INTERRUPTS:
            return BuildFailed(f"The run failed.\n{error.to_string()}")
    return KeyboardInterrupt()
