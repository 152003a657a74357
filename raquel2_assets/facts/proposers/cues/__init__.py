"""Candidates from the cues of declared relations."""
