"""`raquel2 explain`."""

from typing import Annotated

import typer

from raquel2_assets.cli.options import Benchmark, Data, Release
from raquel2_assets.locations import DEFAULT_DATA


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
    from raquel2_assets.cli.explanation import print_explanation

    # A release usually lies in its data folder, whose runs come before those of a ./data that no one named.
    own = release.resolve().parent
    folders = [own, data] if data == DEFAULT_DATA else [data, own]
    print_explanation(trace(release, identifier, benchmark, folders, every_record))
