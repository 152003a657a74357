"""Scores as one HTML page, with its tables and its plot as files beside it."""

from raquel2_assets.evaluation.report.writer import write_report

__all__ = ["write_report"]
