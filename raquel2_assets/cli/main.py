"""The `raquel2` program."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from raquel2_assets import __version__
from raquel2_assets.cli.commands.attack import attack
from raquel2_assets.cli.commands.build import build
from raquel2_assets.cli.commands.diff import diff
from raquel2_assets.cli.commands.evaluate import evaluate
from raquel2_assets.cli.commands.explain import explain
from raquel2_assets.cli.commands.export import export
from raquel2_assets.cli.commands.publish import publish
from raquel2_assets.cli.commands.remove import remove
from raquel2_assets.cli.commands.review import review
from raquel2_assets.cli.commands.score import score
from raquel2_assets.cli.commands.train import train
from raquel2_assets.cli.commands.ui import ui
from raquel2_assets.cli.commands.verify import verify
from raquel2_assets.cli.commands.worker import worker
from raquel2_assets.cli.console import say
from raquel2_assets.collector import seldom_collecting
from raquel2_assets.errors import UserError, user_message

# A traceback's local variables could show a key or a corpus.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

for command in (
    build,
    ui,
    worker,
    remove,
    verify,
    explain,
    review,
    diff,
    publish,
    train,
    evaluate,
    attack,
    score,
    export,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Build machine-unlearning benchmarks whose labels are computed by SQL."""
    if version:
        say(__version__)
        raise typer.Exit


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    # At exit Python would otherwise spend seconds looking for cycles among Dagster's objects.
    atexit.register(gc.freeze)
    try:
        with seldom_collecting():
            app()
    except (UserError, OSError) as error:
        say(f"Error: {user_message(error)}", stderr=True)
        sys.exit(2)
