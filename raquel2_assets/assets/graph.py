"""The Dagster definitions: one set of assets, with its jobs, for each benchmark.

Benchmarks are not partitions, because each needs its own code version and Dagster keeps one for all partitions.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dagster as dg
import polars as pl
from pydantic import Field

from raquel2_assets import extras
from raquel2_assets.assets.cache import current_inputs
from raquel2_assets.assets.catalog import known_benchmarks
from raquel2_assets.assets.corpus import article_assets, corpus_assets
from raquel2_assets.assets.facts import fact_assets
from raquel2_assets.assets.group import Group
from raquel2_assets.assets.metadata import as_code_block, reporting
from raquel2_assets.assets.questions import question_assets
from raquel2_assets.assets.release import release_assets
from raquel2_assets.assets.resources import BuildSettings, LanguageModels, ReferenceSettings, uses_workers
from raquel2_assets.assets.tracing import trace
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import read_database
from raquel2_assets.release.layout import split_name
from raquel2_assets.release.reader import open_benchmark


def benchmark_assets(group: Group) -> list[dg.AssetsDefinition]:
    stages = (article_assets, corpus_assets, fact_assets, question_assets, release_assets)
    return [asset for stage in stages for asset in stage(group)]


def project_definitions() -> dg.Definitions:
    """The code location: every known benchmark's assets and jobs, configured by the RAQUEL2_* variables."""
    from raquel2_assets.assets.evaluation import attack_group_name, evaluation_assets, evaluation_group_name

    settings, reference = BuildSettings.from_environment(), ReferenceSettings.from_environment()
    benchmarks, mistakes = known_benchmarks(settings.data_folder, os.environ.get("RAQUEL2_BENCHMARKS", ""))
    assets = [_broken_definition_asset(name, message) for name, message in mistakes.items()]
    jobs: list[Any] = [_explain_job(settings)]
    for group in (Group(definition, settings) for definition in benchmarks):
        assets += evaluation_assets(group, reference)
        jobs += [
            dg.define_asset_job(
                f"evaluate_{group.name}",
                dg.AssetSelection.groups(evaluation_group_name(group)),
                description="Train M_orig and M_ret, ask them and write the report. Set `reference.model` first.",
                config=logging_from("INFO"),
            ),
            dg.define_asset_job(
                f"attack_{group.name}",
                dg.AssetSelection.groups(attack_group_name(group)),
                description=f"Run the recovery attacks on `reference.checkpoints`, after evaluate_{group.name}.",
                config=logging_from("INFO"),
            ),
        ]
    rest = dg.Definitions(assets=assets, jobs=jobs, resources={"reference": reference})
    return dg.Definitions.merge(build_definitions(benchmarks, settings), rest)


def build_definitions(benchmarks: Sequence[Definition], settings: BuildSettings) -> dg.Definitions:
    groups = [Group(definition, settings) for definition in benchmarks]
    return dg.Definitions(
        assets=[asset for group in groups for asset in benchmark_assets(group)],
        jobs=[_build_job(group, logging_from("INFO")) for group in groups],
        resources={"settings": settings, "models": LanguageModels(), "tables": table_io_manager(groups, "settings")},
        executor=_executor(settings.data_folder),
    )


def embedded_definitions(definition: Definition, settings: BuildSettings) -> dg.Definitions:
    """For another project to merge. It brings no executor or logger, and its resources bear the benchmark's name."""
    group = Group(definition, settings, is_embedded=True)
    tables = table_io_manager([group], group.resource_key("settings"))
    resources = {"settings": settings, "models": LanguageModels(), "tables": tables}
    return dg.Definitions(
        assets=benchmark_assets(group),
        jobs=[_build_job(group, config=None)],
        resources={group.resource_key(name): resource for name, resource in resources.items()},
    )


def logging_from(level: str) -> dict[str, object]:
    """Run config. By default Dagster prints every event."""
    return {"loggers": {"console": {"config": {"log_level": level}}}}


def _build_job(group: Group, config: dict[str, object] | None) -> Any:
    selection = dg.AssetSelection.groups(group.name)
    return dg.define_asset_job(group.job_name, selection, config, group.definition.about.description)


def _executor(data: Path) -> dg.ExecutorDefinition:
    if not uses_workers():
        # A process for each step would cost seconds, and load the model again each time.
        return dg.in_process_executor
    extras.require("celery", "Building on workers (RAQUEL2_BROKER is set)")
    from raquel2_assets.assets.workers import executor

    return executor(data)


def table_io_manager(groups: Sequence[Group], settings_key: str) -> dg.IOManagerDefinition:
    by_name = {group.definition.name: group for group in groups}

    class Tables(dg.IOManager):
        """Loads an asset as a Polars frame, for a user's downstream assets. Ours use `deps` and `Build.storage`."""

        def handle_output(self, context: dg.OutputContext, obj: object) -> None:
            """`@cached` has written the files."""

        def load_input(self, context: dg.InputContext) -> pl.DataFrame:
            benchmark, asset = context.asset_key.path
            build = by_name[benchmark].build(context.resources)
            with build.storage.lock():
                current_inputs(build, [asset])
                if asset == "release":
                    return open_benchmark(build.release, benchmark).records().filter("in_balanced_set").collect()
                if asset.endswith("_db"):
                    return read_database(build.storage.database_path(asset.removesuffix("_db")))
                return build.storage.table(asset)

    return dg.IOManagerDefinition(lambda _: Tables(), required_resource_keys={settings_key})


def _broken_definition_asset(benchmark: str, message: str) -> dg.AssetsDefinition:
    """Stands in for a benchmark whose definition cannot be read, which would otherwise vanish from the UI."""

    @dg.asset(
        key=[benchmark, "broken_definition"],
        group_name=split_name(benchmark),
        description=f"This benchmark's definition has a mistake.\n\n{as_code_block(message)}",
    )
    def broken_definition(context: dg.AssetExecutionContext) -> None:
        with reporting(context):
            raise UserError(message)

    return broken_definition


class LookUp(dg.Config):
    id: str = Field(description="A record_id or a fact_id, in quotes; or qa:12 for a QA row.")
    benchmark: str = Field(default="", description="Needed where several benchmarks have the id.")


def _explain_job(loaded: BuildSettings) -> dg.JobDefinition:
    @dg.op(out=dg.Out(dg.Nothing))
    def look_up(context: dg.OpExecutionContext, config: LookUp, settings: BuildSettings) -> None:
        settings, benchmark = settings.over(loaded), config.benchmark or None
        with reporting(context):
            lines = trace(settings.release, config.id, benchmark, [settings.data_folder], every_record=True)
        text = "\n".join(line.text for line in lines)
        context.log.info(text)
        context.add_output_metadata({"explanation": dg.MetadataValue.md(as_code_block(text))})

    @dg.job(
        executor_def=dg.in_process_executor, config={"ops": {"look_up": {"config": {"id": "qa:0", "benchmark": ""}}}}
    )
    def explain() -> None:
        """From a record to its facts and their sentences, or from a fact or a QA row to the records that rest on it.
        Give the id in the Launchpad and launch: the run's log has the answer. It changes nothing."""
        look_up()

    return explain
