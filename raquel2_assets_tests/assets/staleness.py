"""Asking Dagster what its UI would show."""

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from raquel2_assets.assets.catalog import known_benchmarks
from raquel2_assets.assets.graph import build_definitions
from raquel2_assets.assets.resources import BuildSettings


class Ui:
    """One benchmark's graph, as it is loaded now."""

    def __init__(self, instance, data, name):
        (definition,) = (own for own in known_benchmarks(data) if own.name == name)
        self.instance, self.definition = instance, definition
        self.loaded = build_definitions([definition], BuildSettings(data=str(data)))
        self.graph = self.loaded.resolve_asset_graph()

    def unsynced(self, only=None):
        resolver = CachingStaleStatusResolver(self.instance, self.graph, LoadingContextForTest(self.instance))
        keys = [key for key in self.graph.get_all_asset_keys() if only in (None, key.path[1])]
        return {key.path[1] for key in keys if resolver.get_status(key) != StaleStatus.FRESH}

    def materialize(self, **settings):
        """The metadata of each asset."""
        config = {"loggers": {"console": {"config": {"log_level": "ERROR"}}}}
        if settings:
            config["resources"] = {"settings": {"config": settings}}
        result = self.loaded.resolve_job_def(f"build_{self.definition.name}").execute_in_process(config, self.instance)
        made = (event.step_materialization_data.materialization for event in result.get_asset_materialization_events())
        return {event.asset_key.path[1]: event.metadata for event in made}

    def onward(self, asset):
        found = dg.AssetSelection.assets([self.definition.name, asset]).downstream().resolve(self.graph)
        return {key.path[1] for key in found}


def made_again(metadata):
    return {asset for asset, own in metadata.items() if not own["reused"].value}


def new_history():
    return dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
