"""The Dagster entry point: `dagster asset materialize -m raquel2_assets.definitions --select group:demo`."""

import dagster as dg

from raquel2_assets.assets.catalog import known_benchmarks
from raquel2_assets.assets.evaluation_graph import evaluation_definitions
from raquel2_assets.assets.graph import build_definitions
from raquel2_assets.assets.resources import BuildSettings, ReferenceSettings

_settings = BuildSettings.from_environment()
_benchmarks = known_benchmarks(_settings.data_folder)

defs = dg.Definitions.merge(
    build_definitions(_benchmarks, _settings),
    evaluation_definitions(
        [benchmark.name for benchmark in _benchmarks], _settings, ReferenceSettings.from_environment()
    ),
)
