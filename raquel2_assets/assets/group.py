"""`Group`, the asset group of one benchmark, and `Build`, the argument of each asset's function."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypedDict
from urllib.parse import quote

import dagster as dg

from raquel2_assets.assets.resources import BuildSettings, LanguageModels
from raquel2_assets.assets.storage import Storage
from raquel2_assets.assets.versions import code_version, uses_model
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.checks.check import Check
from raquel2_assets.errors import UserError
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.release.layout import split_name
from raquel2_assets.sources.documents import reads_documents

LOCATION = "raquel2_assets.definitions"
"""Dagster names a code location after its module."""
GPU_QUEUE = "gpu"
GPU_TAGS = {"dagster-celery/queue": GPU_QUEUE}


class AssetOptions(TypedDict):
    key: dg.AssetKey
    group_name: str
    kinds: set[str]
    code_version: str
    required_resource_keys: set[str]
    io_manager_key: str
    pool: str | None
    op_tags: dict[str, str] | None


@dataclass(frozen=True)
class Build:
    """What an asset's function is given: its benchmark, with this run's settings applied."""

    definition: Definition
    storage: Storage
    """Reads upstream assets: `build.storage.table("facts")`."""
    release: Path
    model: Callable[[], LanguageModel | None]
    """Loads the language model on first use. Returns None if the benchmark has none."""
    run_id: str


@dataclass(frozen=True)
class Group:
    """One benchmark's asset group, with the settings that held when Dagster loaded the code location."""

    definition: Definition
    settings: BuildSettings
    is_embedded: bool = False
    """True in someone else's Dagster project, where resource keys get a prefix to avoid clashes."""

    @property
    def name(self) -> str:
        return split_name(self.definition.name)

    @property
    def job_name(self) -> str:
        return f"build_{self.name}"

    @cached_property
    def has_articles(self) -> bool:
        # An unreadable source should fail its own asset, not the whole code location.
        with suppress(UserError):
            return reads_documents(self.definition.source, has_model=True)
        return False

    def key(self, asset: str) -> dg.AssetKey:
        return dg.AssetKey([self.definition.name, asset])

    def keys(self, *assets: str) -> list[dg.AssetKey]:
        return [self.key(asset) for asset in assets]

    def resource_key(self, resource: str) -> str:
        return f"raquel2_{self.name}_{resource}" if self.is_embedded else resource

    def check_specs(self, asset: str, *checks: Check[...]) -> list[dg.AssetCheckSpec]:
        return [
            dg.AssetCheckSpec(check.name, asset=self.key(asset), description=check.description, blocking=check.blocking)
            for check in checks
        ]

    def options(self, asset: str, kind: str = "parquet") -> AssetOptions:
        """Keyword arguments for `dg.asset`: the key, group, code version, resources and GPU pool."""
        definition, loads_model = self.definition, False
        # Settings that do not fit a benchmark should fail its run, not the whole code location.
        with suppress(UserError):
            definition = self.settings.overrides.apply(definition)
            loads_model = bool(definition.model and not definition.model.endpoints and uses_model(asset, definition))
        return {
            "key": self.key(asset),
            "group_name": self.name,
            "kinds": {kind},
            "code_version": code_version(asset, definition, self.settings.release),
            "required_resource_keys": {self.resource_key("settings"), self.resource_key("models")},
            "io_manager_key": self.resource_key("tables"),
            "pool": "gpu" if loads_model else None,
            "op_tags": GPU_TAGS if loads_model else None,
        }

    def run_settings(self, resources: object) -> BuildSettings:
        settings: BuildSettings = getattr(resources, self.resource_key("settings"))
        return settings.over(self.settings)

    def models(self, resources: object) -> LanguageModels:
        models: LanguageModels = getattr(resources, self.resource_key("models"))
        return models

    def build(self, resources: object, run_id: str = "") -> Build:
        settings = self.run_settings(resources)
        definition, data = settings.overrides.apply(self.definition), settings.data_folder
        return Build(
            definition,
            Storage(data, definition.name),
            settings.release,
            lambda: self.models(resources).get(definition, data),
            run_id,
        )

    @property
    def help(self) -> str:
        """Markdown, for the end of each asset's description."""
        name, jobs = self.definition.name, f"/locations/{LOCATION}/jobs"
        trace = "To trace a `record_id`, a `fact_id` or a QA row (`qa:12`) to its sentences,"
        command = f"run `raquel2 explain RELEASE ID --benchmark {name}`."
        if self.is_embedded:
            return f"{trace} {command}"
        config = quote(f'ops:\n  look_up:\n    config:\n      id: "qa:0"\n      benchmark: "{name}"\n')
        return (
            f"{trace} launch [explain]({jobs}/explain/playground/setup?config={config}), or {command}\n\n"
            "To build with another `seed`, `source`, `forget` or `model`, open "
            f"[{self.job_name}]({jobs}/{self.job_name}), Shift-click Materialize all, and add the setting below "
            "`data`. What it does not touch is reused."
        )
