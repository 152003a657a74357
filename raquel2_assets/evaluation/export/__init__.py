"""Data and configs that run unchanged in other tools."""

from raquel2_assets.evaluation.export.exporter import export_benchmark
from raquel2_assets.evaluation.export.target import Export

__all__ = ["Export", "export_benchmark"]
