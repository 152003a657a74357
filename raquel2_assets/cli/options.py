"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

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
Endpoints = Annotated[
    list[str] | None, typer.Option(metavar="URL", help="An OpenAI-compatible server for the model. May repeat.")
]
Backend = Annotated[
    Literal["vllm", "transformers"] | None, typer.Option(help="Runs the model here.  [default: vllm if installed]")
]
Original = Annotated[Path | None, typer.Option(metavar="FILE", help="M_orig's predictions.")]
Retain = Annotated[Path | None, typer.Option(metavar="FILE", help="M_ret's predictions.")]
Json = Annotated[Path | None, typer.Option(metavar="FILE", help="Write every figure.")]
Report = Annotated[Path | None, typer.Option(metavar="DIR", help="Write the HTML report and its tables.")]
