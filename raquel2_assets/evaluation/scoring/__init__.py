"""Predictions become scores, with intervals over subjects."""

from raquel2_assets.evaluation.scoring.result import Scores
from raquel2_assets.evaluation.scoring.saving import write_scores
from raquel2_assets.evaluation.scoring.scorer import score, scorer_version

__all__ = ["Scores", "score", "scorer_version", "write_scores"]
