"""One set of assets, with a job, for each benchmark. Partitions would not do: one code version would cover them all."""

import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress

import dagster as dg

from raquel2_assets import progress
from raquel2_assets.assets import corpus_steps, fact_steps, question_steps
from raquel2_assets.assets.metadata import shown
from raquel2_assets.assets.release_step import RELEASE
from raquel2_assets.assets.resources import BuildSettings, LanguageModels
from raquel2_assets.assets.reuse import code_version, materialize
from raquel2_assets.assets.step import Build, Step
from raquel2_assets.assets.storage import Storage
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError, os_problem
from raquel2_assets.llm.request import ModelError
from raquel2_assets.release.layout import split_name
from raquel2_assets.sources.documents import reads_documents

USER_ERROR = "what to do"
"""The metadata label under which a failed step carries a message for the user."""

_SECONDS_BETWEEN_LOGS = 15
_STEPS = (
    *(corpus_steps.SOURCE, fact_steps.FACT, fact_steps.ALIGNED, fact_steps.NULL),
    *(question_steps.CANDIDATE, question_steps.LABELLED, question_steps.VARIANTS, question_steps.BALANCED),
    *(corpus_steps.PARAPHRASE, RELEASE),
)


def steps_of(definition: Definition) -> dict[str, Step]:
    articles = False
    # A source that cannot be read fails its own asset, and not the loading of every benchmark.
    with suppress(UserError):
        articles = reads_documents(definition.source, has_model=True)
    return {step.name: step for step in (*[corpus_steps.ARTICLES] * articles, *_STEPS)}


def job_name(definition: Definition) -> str:
    return f"build_{split_name(definition.name)}"


def logging_from(level: str) -> dict[str, object]:
    """Run config. By default Dagster prints every event."""
    return {"loggers": {"console": {"config": {"log_level": level}}}}


def build_definitions(benchmarks: Iterable[Definition], settings: BuildSettings) -> dg.Definitions:
    assets, jobs = [], []
    for definition in benchmarks:
        steps = steps_of(definition)
        assets += [_asset(definition, step, steps) for step in steps.values()]
        selection = dg.AssetSelection.groups(split_name(definition.name))
        jobs.append(
            dg.define_asset_job(
                job_name(definition), selection, description=definition.about.description, config=logging_from("INFO")
            )
        )
    # A process for each step would cost seconds, and load the model again each time.
    resources = {"settings": settings, "models": LanguageModels()}
    return dg.Definitions(assets=assets, jobs=jobs, resources=resources, executor=dg.in_process_executor)


def _asset(definition: Definition, step: Step, steps: dict[str, Step]) -> dg.AssetsDefinition:
    key = dg.AssetKey([definition.name, step.name])
    runs_model_here = definition.model and not definition.model.endpoints and step.uses_model(definition)

    @dg.asset(
        key=key,
        group_name=split_name(definition.name),
        description=step.description,
        deps=[dg.AssetKey([definition.name, name]) for name in step.reads if name in steps],
        code_version=code_version(step, definition),
        kinds={step.kind},
        pool="gpu" if runs_model_here else None,
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=key, description=check.description, blocking=check.blocking)
            for check, _ in step.checks
        ],
    )
    def asset(
        context: dg.AssetExecutionContext, settings: BuildSettings, models: LanguageModels
    ) -> dg.MaterializeResult:  # type: ignore[type-arg]
        progress.announce(key.to_user_string())
        try:
            own, data = settings.overrides.apply(definition), settings.data_folder
            build = Build(own, Storage(data, own.name), settings.release, lambda: models.get(own.model, data))
            with _logged_progress(context):
                receipt, reused = materialize(step, build, steps)
        except (UserError, OSError) as error:
            if isinstance(error, ModelError):
                models.give_up(error)
            message = os_problem(error) if isinstance(error, OSError) else str(error)
            raise dg.Failure(message, metadata={USER_ERROR: message}, allow_retries=False) from None
        results = [
            dg.AssetCheckResult(
                check_name=check.name,
                passed=check.passed,
                severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
                description=check.figures,
                metadata={"figures": check.figures},
            )
            for check in receipt.checks
        ]
        metadata, version = shown(receipt, build.storage, reused), dg.DataVersion(receipt.content)
        return dg.MaterializeResult(metadata=metadata, check_results=results, data_version=version)

    return asset


def _logged_progress(context: dg.AssetExecutionContext) -> AbstractContextManager[None]:
    last = time.monotonic()

    def log(label: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LOGS:
            context.log.info(f"{label}: {done:,} of {total:,}")
            last = time.monotonic()

    return nullcontext() if progress.is_heard() else progress.listening(log)
