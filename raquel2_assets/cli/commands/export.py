"""`raquel2 export`."""

from pathlib import Path
from typing import Annotated

import typer

from raquel2_assets.cli.console import say
from raquel2_assets.cli.options import Benchmark, Data, Recipe, Release, ValueFirst
from raquel2_assets.locations import DEFAULT_DATA


def export(
    release: Release,
    to: Annotated[str, typer.Option(metavar="TOOL", help="lm-eval or open-unlearning.")],
    benchmark: Benchmark = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: DATA/exports/TOOL]")] = None,
    recipe: Recipe = None,
    value_first: ValueFirst = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Write data and configs that run unchanged in lm-evaluation-harness or OpenUnlearning.

    The forget set must hold all that M_orig learned of the forget facts. So the recipe is that of the M_orig in
    DATA/models, unless --recipe names it.
    """
    from raquel2_assets.evaluation.export import export_benchmark

    written = export_benchmark(
        release, to, benchmark=benchmark, out=out, data=data, recipe=recipe, value_first=value_first
    )
    say(f"Wrote {written.folder}. It holds the facts that are to be forgotten.", "bold")
    for name, rows in written.rows.items():
        say(f"{rows:>9,}  {name}")
    for sentence in written.left_out:
        say(sentence)
    for purpose, command in written.commands.items():
        say(f"\n{purpose}:\n  {command}")
