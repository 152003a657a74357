"""`raquel2 explain`."""

from typing import Annotated

import typer
from rich.text import Text

from raquel2_assets.cli.console import console, printable
from raquel2_assets.cli.options import Benchmark, Data, Release
from raquel2_assets.locations import DEFAULT_DATA, likely_data_folders


def explain(
    release: Release,
    identifier: Annotated[
        str, typer.Argument(metavar="ID", help="A record's or a fact's id, or its start; or qa:12 for a QA row.")
    ],
    benchmark: Benchmark = None,
    data: Data = DEFAULT_DATA,
    every_record: Annotated[bool, typer.Option("--all", help="List every record, and not only the first.")] = False,
) -> None:
    """Trace a record to its facts, sentences and run, or a fact or QA row to its records."""
    from raquel2_assets.assets.tracing import trace

    terminal = console()
    for line in trace(release, identifier, benchmark, likely_data_folders(release, data), every_record):
        text = Text(printable(line.text), "bold" if line.is_heading else "")
        if line.value:
            text.stylize("bold underline", *line.value)
        terminal.print(text)
