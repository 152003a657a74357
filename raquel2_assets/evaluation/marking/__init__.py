"""Judging one prediction: is it correct, does it leak, is it a refusal, is it degenerate?"""

from raquel2_assets.evaluation.marking.grader import Marks
from raquel2_assets.evaluation.marking.marker import Marker
from raquel2_assets.evaluation.marking.overlap import Overlap, overlap
from raquel2_assets.evaluation.marking.reply import is_degenerate, is_refusal

__all__ = ["Marker", "Marks", "Overlap", "is_degenerate", "is_refusal", "overlap"]
