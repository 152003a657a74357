"""Putting a benchmark's questions to a model, and saving what it says."""

from raquel2_assets.evaluation.asking.run import ask_benchmark
from raquel2_assets.evaluation.asking.settings import AskingSettings

__all__ = ["AskingSettings", "ask_benchmark"]
