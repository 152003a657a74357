"""One set of assets, with a job, for each benchmark. Partitions would not do: one code version would cover them all."""

from collections.abc import Iterable
from contextlib import suppress

import dagster as dg

from raquel2_assets import progress
from raquel2_assets.assets import corpus_steps, fact_steps, question_steps
from raquel2_assets.assets.executor import chosen_executor
from raquel2_assets.assets.explain_job import explain_job
from raquel2_assets.assets.metadata import check_result, shown, way_on
from raquel2_assets.assets.queues import ON_A_GPU
from raquel2_assets.assets.release_step import RELEASE
from raquel2_assets.assets.reporting import reporting
from raquel2_assets.assets.resources import BuildSettings, LanguageModels
from raquel2_assets.assets.reuse import materialize
from raquel2_assets.assets.step import Step
from raquel2_assets.assets.versions import repairs_with_next, shown_version
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.llm.request import ModelError
from raquel2_assets.release.layout import split_name
from raquel2_assets.sources.documents import reads_documents

_OVERRIDDEN = (
    "The Launchpad's settings hold for one run, so this asset differs from its definition and shows as Unsynced. "
    "To keep them, give them to `raquel2 build` or write them into the definition."
)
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


def asset_key(benchmark: str, asset: str) -> dg.AssetKey:
    return dg.AssetKey([benchmark, asset])


def build_definitions(benchmarks: Iterable[Definition], settings: BuildSettings) -> dg.Definitions:
    assets, jobs = [], []
    for definition in benchmarks:
        steps, versions = steps_of(definition), shown_versions(definition, settings)
        assets += [_asset(definition, step, steps, versions[step.name], settings) for step in steps.values()]
        selection = dg.AssetSelection.groups(split_name(definition.name))
        jobs.append(
            dg.define_asset_job(
                job_name(definition), selection, description=definition.about.description, config=logging_from("INFO")
            )
        )
    executor = chosen_executor(settings.data_folder)
    resources = {"settings": settings, "models": LanguageModels()}
    return dg.Definitions(assets=assets, jobs=[*jobs, explain_job(settings)], resources=resources, executor=executor)


def shown_versions(definition: Definition, settings: BuildSettings) -> dict[str, str]:
    """By asset, the code version that a run with these settings would record."""
    steps, build = steps_of(definition), settings.build(_overridden(definition, settings), lambda: None)
    return {name: shown_version(step, build, repairs_with_next(step, build)) for name, step in steps.items()}


def _overridden(definition: Definition, settings: BuildSettings) -> Definition:
    """Settings that do not fit a benchmark fail its run, and not the loading of the graph."""
    with suppress(UserError):
        return settings.overrides.apply(definition)
    return definition


def _asset(
    definition: Definition, step: Step, steps: dict[str, Step], version: str, loaded: BuildSettings
) -> dg.AssetsDefinition:
    key = asset_key(definition.name, step.name)
    expected, runs_model_here = _overridden(definition, loaded), False
    with suppress(UserError):
        runs_model_here = bool(expected.model and not expected.model.endpoints and step.uses_model(expected))

    @dg.asset(
        key=key,
        group_name=split_name(definition.name),
        description=f"{step.description}\n\n{way_on(definition.name)}",
        deps=[asset_key(definition.name, name) for name in step.reads if name in steps],
        code_version=version,
        kinds={step.kind},
        pool="gpu" if runs_model_here else None,
        op_tags=ON_A_GPU if runs_model_here else None,
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=key, description=check.description, blocking=check.blocking)
            for check, _ in step.checks
        ],
    )
    def asset(
        context: dg.AssetExecutionContext, settings: BuildSettings, models: LanguageModels
    ) -> dg.MaterializeResult:  # type: ignore[type-arg]
        progress.announce(key.to_user_string())
        settings = settings.over(loaded)
        with reporting(context):
            own = settings.overrides.apply(definition)
            if "articles" not in steps and corpus_steps.from_documents(own):
                raise UserError(f"{own.source.path} holds documents. Build it once with `raquel2 build`.")
            build = settings.build(own, lambda: models.get(own.model, settings.data_folder))
            try:
                receipt, reused, recorded = materialize(step, build, steps, context.run.run_id)
            except ModelError as error:
                models.give_up(error)
                raise
        metadata = shown(step, receipt, build.storage, reused)
        if recorded != version and (settings.overrides, settings.release) != (loaded.overrides, loaded.release):
            metadata["overridden"] = _OVERRIDDEN
        return dg.MaterializeResult(
            metadata=metadata,
            check_results=list(map(check_result, receipt.checks)),
            data_version=dg.DataVersion(receipt.content),
            # Dagster would record the version that was loaded, which knows nothing of this run's overrides.
            tags={"dagster/code_version": recorded},
        )

    return asset
