"""Where a run's steps are carried out: in its own process, or on Celery workers if RAQUEL2_BROKER is set."""

import os
from pathlib import Path

import dagster as dg

from raquel2_assets import extras
from raquel2_assets.assets.queues import BROKER_VARIABLE


def uses_workers() -> bool:
    return bool(os.environ.get(BROKER_VARIABLE, "").strip())


def chosen_executor(data: Path) -> dg.ExecutorDefinition:
    if not uses_workers():
        # A process for each step would cost seconds, and load the model again each time.
        return dg.in_process_executor
    extras.require("celery", f"Building on workers ({BROKER_VARIABLE} is set)")

    # It takes no config, since the UI shows a run's config and the broker's address may hold a password.
    @dg.executor(name="celery", requirements=dg.multiple_process_executor_requirements())
    def on_workers(_: dg.InitExecutorContext) -> dg.Executor:
        from raquel2_assets.assets.cluster.dispatch import WatchfulExecutor

        return WatchfulExecutor(data)

    return on_workers
