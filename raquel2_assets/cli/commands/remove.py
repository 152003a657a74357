"""`raquel2 remove`."""

import sys
from typing import Annotated

import typer

from raquel2_assets.cli.console import say
from raquel2_assets.cli.options import Data, Out
from raquel2_assets.errors import UserError
from raquel2_assets.locations import DEFAULT_DATA, release_folder, shortened


def remove(
    benchmark: Annotated[str, typer.Argument(help="Its name in the release.")],
    data: Data = DEFAULT_DATA,
    out: Out = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before deleting its models and predictions.")] = False,
) -> None:
    """Delete a benchmark from the release and the data folder, with its run history and cached text."""
    from raquel2_assets.assets.removal import remove_benchmark

    def confirm(costly: list[str]) -> None:
        say("\n  ".join(["These hold its text too, and no build makes them again:", *costly]))
        if not (yes or (sys.stdin.isatty() and typer.confirm("Delete them?"))):
            raise UserError("Nothing was removed. Move away what you want to keep, and add --yes.")

    release = release_folder(data, out)
    left = remove_benchmark(benchmark, data.absolute(), release, confirm)
    say(f"Removed {benchmark} from {shortened(release)} and {shortened(data)}.", "bold")
    say("Its corpus, and any copy that you published or wrote elsewhere, are untouched.")
    if left:
        say("\n  ".join(["These were kept, and may quote it:", *left]))
