"""Putting a benchmark's questions to a model, and saving what it says."""

from raquel2_assets.evaluation.inference.run import run_inference
from raquel2_assets.evaluation.inference.settings import InferenceSettings

__all__ = ["InferenceSettings", "run_inference"]
