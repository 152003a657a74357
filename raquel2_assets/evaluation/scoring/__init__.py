"""Predictions become scores, with intervals over subjects."""

from raquel2_assets.evaluation.scoring.result import Scores

__all__ = ["Scores"]
