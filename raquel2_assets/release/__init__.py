"""Balancing, audits, and the folder that a build publishes."""
