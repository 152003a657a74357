"""`raquel2 score`."""

from pathlib import Path
from typing import Annotated

import typer

from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.options import Json, Original, Report, Retain, private


def score(
    release: Annotated[
        Path, typer.Argument(callback=private, help="A folder that `raquel2 build` wrote, or the published set.")
    ],
    predictions: Annotated[
        list[Path] | None,
        typer.Argument(callback=private, help="Files with the columns record_id and prediction.", show_default=False),
    ] = None,
    benchmark: Annotated[str | None, typer.Option(metavar="NAME", help="[default: the one that has the ids]")] = None,
    original: Original = None,
    retain: Retain = None,
    intersection: Annotated[
        bool, typer.Option("--intersection", help="Score the records that every file has, and leave out the rest.")
    ] = False,
    json: Json = None,
    report: Report = None,
) -> None:
    """Score models' predictions, beside those of the reference models."""
    from raquel2_assets.cli.score_printing import print_scores
    from raquel2_assets.evaluation import scoring

    with showing_progress():
        scores = scoring.score(
            release, predictions or [], benchmark=benchmark, original=original, retain=retain, intersection=intersection
        )
    # Files come first, since a pipe into `head` ends the program as it prints.
    written = []
    if json:
        scoring.write_scores(scores, json)
        written.append(f"Figures: {json}")
    if report:
        from raquel2_assets.evaluation.report import write_report

        written.append(f"Report: {write_report(scores, report)}")
    print_scores(scores)
    say()
    say(
        "\n".join(written)
        or "For figures by wording and subject, and the worst leaks, add --report DIR or --json FILE."
    )
