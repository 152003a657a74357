"""The folder that a build publishes."""
