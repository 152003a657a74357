"""Scoring predictions, asking models, reference models, the report and exports."""
