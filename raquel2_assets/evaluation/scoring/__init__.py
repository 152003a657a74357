"""Predictions become scores, with intervals over subjects."""

from raquel2_assets.evaluation.scoring.result import Scores
from raquel2_assets.evaluation.scoring.saving import write_marks, write_scores
from raquel2_assets.evaluation.scoring.scorer import Options, score, score_benchmarks, scorer_version

__all__ = ["Options", "Scores", "score", "score_benchmarks", "scorer_version", "write_marks", "write_scores"]
