"""Candidates from a language model."""
