"""`raquel2 ui`."""

from typing import Annotated

import typer

from raquel2_assets.cli.console import say
from raquel2_assets.cli.options import Data, Out
from raquel2_assets.locations import DEFAULT_DATA, release_folder


def ui(data: Data = DEFAULT_DATA, out: Out = None, port: Annotated[int, typer.Option(min=1, max=65535)] = 3000) -> None:
    """Open the Dagster UI, on 127.0.0.1."""
    from raquel2_assets.assets.ui import serve_ui

    say(f"The UI will be at http://127.0.0.1:{port} in a few seconds. Ctrl+C stops it.")
    raise typer.Exit(serve_ui(data, release_folder(data, out), port))
