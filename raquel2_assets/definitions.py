"""The Dagster entry point: `dagster asset materialize -m raquel2_assets.definitions --select group:demo`.

The assets are in `assets/`, and `assets/graph.py` gathers them with their jobs and resources.
"""

from raquel2_assets.assets.graph import project_definitions

defs = project_definitions()
