"""A build from the command line or from Python, as a Dagster run that this process starts."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from raquel2_assets import progress
from raquel2_assets.assets.catalog import attempt_path
from raquel2_assets.assets.facts import repeated_vocabulary
from raquel2_assets.assets.graph import build_definitions, logging_from
from raquel2_assets.assets.instance import MACHINE_TAG, REFUSAL_TAG, open_instance
from raquel2_assets.assets.metadata import USER_ERROR
from raquel2_assets.assets.resources import BuildSettings, uses_workers
from raquel2_assets.assets.storage import Storage
from raquel2_assets.assets.versions import STAGE_OF, from_documents
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.saved import definition_files
from raquel2_assets.benchmarks.targets import Target
from raquel2_assets.checks.records import both_classes
from raquel2_assets.errors import UserError
from raquel2_assets.files import write_text
from raquel2_assets.release.layout import split_name
from raquel2_assets.release.privacy import private_build
from raquel2_assets.release.replacement import check_replacement

_INTERRUPTS = ("DagsterExecutionInterruptedError", "KeyboardInterrupt")

_Result = dg.ExecuteInProcessResult | dg.JobExecutionResult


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
    """Builds the targets and yields each success: one by one in this process, or all at once on workers."""
    settings, named = BuildSettings(data=str(data), out=str(out)), dict[str, str]()
    # Validates every target first, so that a mistake is raised before any long build.
    notes = {each.definition.name: check_replacement(each, settings.data_folder, settings.release) for each in targets}
    for own in (target.definition for target in targets):
        from_documents(own)  # Called only for the errors that it raises.
        if (other := named.setdefault(split_name(own.name), own.name)) != own.name:
            raise UserError(f"'{other}' and '{own.name}' would have one name in a release. Rename one of them.")
    for together in [targets] if uses_workers() else [[target] for target in targets]:
        built, failure = _run(together, settings)
        yield from (replace(each, notes=notes[each.name] + each.notes) for each in built)
        if failure:
            raise failure


def job_for_workers(benchmarks: list[str], data: str, out: str) -> dg.JobDefinition:
    """Workers call this too, so they get a command line's overrides, and definitions that are in no file yet."""
    return _job(list(map(Definition.model_validate_json, benchmarks)), BuildSettings(data=data, out=out))


def _job(benchmarks: list[Definition], settings: BuildSettings) -> dg.JobDefinition:
    definitions = build_definitions(benchmarks, settings)
    if len(benchmarks) == 1:
        return definitions.resolve_job_def(f"build_{split_name(benchmarks[0].name)}")
    together = dg.define_asset_job("build", dg.AssetSelection.groups(*(split_name(own.name) for own in benchmarks)))
    return dg.Definitions.merge(definitions, dg.Definitions(jobs=[together])).resolve_job_def(together.name)


def _run(targets: Sequence[Target], settings: BuildSettings) -> tuple[list[Built], BaseException | None]:
    benchmarks, data = [target.definition for target in targets], settings.data_folder
    with ExitStack() as held:
        for own in benchmarks:
            held.enter_context(private_build(own, data, settings.release))
        # Locks in sorted order, to avoid a deadlock between two commands.
        for own in sorted(benchmarks, key=lambda own: own.name):
            held.enter_context(command_lock(Storage(data, own.name)))
            if own.name not in definition_files(data):
                write_text(own.model_dump_json(), attempt_path(data, own.name))
        with open_instance(data) as instance:
            result = _execute(benchmarks, settings, instance)
            failure = (
                None if result.success else _refusal(instance.get_run_by_id(result.run_id)) or failure_of(result, data)
            )
        return [built for target in targets if (built := _built(target, data, result))], failure


@contextmanager
def command_lock(storage: Storage) -> Iterator[None]:
    """One command at a time changes a benchmark. The lock on its files is left to the workers, if there are any."""
    files, command = storage.lock(), FileLock(storage.folder / ".command.lock")
    with ExitStack() as held:
        for lock in [command] if uses_workers() else [command, files]:
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                progress.announce(f"Waiting for another build of {storage.benchmark}")
                held.enter_context(lock.acquire())
        yield


def _execute(benchmarks: list[Definition], settings: BuildSettings, instance: dg.DagsterInstance) -> _Result:
    quiet, tags = logging_from("CRITICAL"), {MACHINE_TAG: socket.gethostname()}
    # Workers reconstruct this job. Making it here first lets a `UserError` reach the user unwrapped.
    job = _job(benchmarks, settings)
    if not uses_workers():
        return job.execute_in_process(quiet, instance, raise_on_error=False, tags=tags)

    from raquel2_assets.assets.workers import broker_url

    broker_url()
    arguments = {
        "benchmarks": [own.model_dump_json() for own in benchmarks],
        "data": str(settings.data_folder),
        "out": str(settings.release),
    }
    sendable = dg.build_reconstructable_job(__name__, job_for_workers.__name__, reconstructable_kwargs=arguments)
    result = dg.execute_job(sendable, instance, run_config=quiet, tags=tags)
    if not result.success:
        # If Redis has gone, that is the cause to name.
        broker_url()
    return result


def _built(target: Target, data: Path, result: _Result) -> Built | None:
    own, storage = target.definition, Storage(data, target.definition.name)
    events = (event.step_materialization_data.materialization for event in result.get_asset_materialization_events())
    reused = {
        event.asset_key.path[-1]: event.metadata["reused"].value
        for event in events
        if event.asset_key.path[0] == own.name
    }
    if "release" not in reused or own.name in {check.asset_key.path[0] for check in _failed_checks(result)}:
        return None
    entries = storage.entries(name for name in STAGE_OF if name in reused)
    remarks = target.remember(data, repeated_vocabulary(storage, own))
    attempt_path(data, own.name).unlink(missing_ok=True)
    # The notes of `facts` come first: they say if the reader model could not be loaded.
    facts_first = sorted(entries, key=lambda name: name != "facts")
    return Built(
        own.name,
        storage,
        reused=[name for name in entries if reused[name]],
        made=[name for name in entries if not reused[name]],
        notes=[note for name in facts_first for note in entries[name].notes] + remarks,
        definition_file=target.path,
    )


def _refusal(run: dg.DagsterRun | None) -> UserError | None:
    return UserError(run.tags[REFUSAL_TAG]) if run and REFUSAL_TAG in run.tags else None


def _failed_checks(result: _Result) -> list[dg.AssetCheckEvaluation]:
    checks = result.get_asset_check_evaluations()
    return [check for check in checks if not check.passed and check.severity == dg.AssetCheckSeverity.ERROR]


def failure_of(result: _Result, data: Path) -> BaseException:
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
