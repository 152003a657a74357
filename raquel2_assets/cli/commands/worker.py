"""`raquel2 worker`."""

from typing import Annotated

import typer

from raquel2_assets import extras
from raquel2_assets.cli.console import say


def worker(
    gpu: Annotated[bool, typer.Option("--gpu", help="Take the steps that load a model, and no others.")] = False,
) -> None:
    """Carry out steps for the builds that share RAQUEL2_BROKER."""
    extras.require("celery", "A worker")

    from raquel2_assets.assets.workers import serve_steps

    raise typer.Exit(serve_steps(gpu, say))
