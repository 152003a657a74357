"""Runs on Celery workers. Everything here needs the `celery` extra."""
