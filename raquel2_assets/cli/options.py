"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from raquel2_assets.files import as_private_as, require_own_json
from raquel2_assets.locations import expanded


def private(context: typer.Context, given: Any) -> Any:
    """Nothing that the command writes is more readable than this release, or these files."""
    paths = [Path(each) for each in (given if isinstance(given, list | tuple) else [given]) if each]
    context.with_resource(as_private_as(*paths, *(path / "manifest.json" for path in paths)))
    return given


def _scores_file(path: Path | None) -> Path | None:
    """Checked at once, since `evaluate` may take hours to get there."""
    if path:
        from raquel2_assets.evaluation.scoring.saving import SCORES_KEYS

        require_own_json(path, *SCORES_KEYS)
    return path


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
Release = Annotated[Path, typer.Argument(callback=private, help="A folder that `raquel2 build` wrote.")]
Benchmark = Annotated[str | None, typer.Option(metavar="NAME", help="Needed where the release holds several.")]
Part = Annotated[Literal["dev", "test"] | None, typer.Option(help="Take one part.  [default: both]")]
Recipe = Annotated[
    Literal["source", "recall"] | None,
    typer.Option(help="`recall` adds statements of each fact, and drills on invented subjects."),
]
ValueFirst = Annotated[bool, typer.Option("--value-first", help="With recall, state facts from the value too.")]
Endpoints = Annotated[
    list[str] | None, typer.Option(metavar="URL", help="An OpenAI-compatible server for the model. May repeat.")
]
Backend = Annotated[
    Literal["vllm", "transformers"] | None, typer.Option(help="Runs the model here.  [default: vllm if installed]")
]
Original = Annotated[Path | None, typer.Option(metavar="FILE", callback=private, help="M_orig's predictions.")]
Retain = Annotated[Path | None, typer.Option(metavar="FILE", callback=private, help="M_ret's predictions.")]
Json = Annotated[Path | None, typer.Option(metavar="FILE", callback=_scores_file, help="Write every figure.")]
Report = Annotated[Path | None, typer.Option(metavar="DIR", help="Write the HTML report and its tables.")]
