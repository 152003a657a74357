"""The Dagster entry point: `dagster asset materialize -m raquel2_assets.definitions --select group:demo`."""

from raquel2_assets.assets.catalog import known_benchmarks
from raquel2_assets.assets.executor import chosen_executor
from raquel2_assets.assets.graph import build_definitions
from raquel2_assets.assets.resources import BuildSettings

_settings = BuildSettings.from_environment()

defs = build_definitions(known_benchmarks(_settings.data_folder), _settings, chosen_executor(_settings.data_folder))
