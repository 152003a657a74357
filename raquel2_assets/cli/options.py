"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from raquel2_assets.locations import expanded

Data = Annotated[
    Path,
    typer.Option(
        metavar="DIR",
        envvar="RAQUEL2_DATA",
        callback=expanded,
        help="Assets, model cache, saved definitions and run history.",
    ),
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", envvar="RAQUEL2_OUT", help="The release.  [default: DATA/release]")
]
Release = Annotated[Path, typer.Argument(help="A folder that `raquel2 build` wrote.")]
Benchmark = Annotated[str | None, typer.Option(metavar="NAME", help="Needed where the release holds several.")]
