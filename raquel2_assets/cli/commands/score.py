"""`raquel2 score`."""

from pathlib import Path
from typing import Annotated

import typer

from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.options import Data, Endpoints, Json, Part, Report, private
from raquel2_assets.errors import UserError
from raquel2_assets.locations import DEFAULT_DATA


def score(
    release: Annotated[
        Path, typer.Argument(callback=private, help="A folder that `raquel2 build` wrote, or the published set.")
    ],
    predictions: Annotated[
        list[Path] | None,
        typer.Argument(callback=private, help="Files with the columns record_id and prediction.", show_default=False),
    ] = None,
    benchmark: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="May repeat.  [default: those that have the files' ids]")
    ] = None,
    original: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", callback=private, help="M_orig's predictions. Repeat it for each benchmark or condition."
        ),
    ] = None,
    retain: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", callback=private, help="M_ret's predictions. Repeat it for each benchmark or condition."
        ),
    ] = None,
    intersection: Annotated[
        bool, typer.Option("--intersection", help="Score the records that every file has, and leave out the rest.")
    ] = False,
    json: Json = None,
    report: Report = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="METHOD", help="Give each model's paired differences from this one.")
    ] = None,
    families: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The headline's families.  [default: those with signal]")
    ] = None,
    part: Part = None,
    marks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every reply's marks, as .csv, .jsonl or .parquet.")
    ] = None,
    redact: Annotated[
        bool, typer.Option("--redact", help="Print and write no forgotten subject, value, fact id or reply.")
    ] = False,
    judge: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Ask this LLM about the open answers that the rules reject.")
    ] = None,
    endpoint: Endpoints = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Score models' predictions, beside those of the reference models."""
    from raquel2_assets.cli.score_printing import print_scores
    from raquel2_assets.evaluation import scoring
    from raquel2_assets.evaluation.report import write_report
    from raquel2_assets.evaluation.scoring.judging import judge_for
    from raquel2_assets.evaluation.scoring.saving import require_own_marks

    if marks:
        require_own_marks(marks)
        if marks.resolve() in (path.resolve() for paths in (predictions, original, retain) for path in paths or ()):
            raise UserError(f"{marks} is being scored. Give --marks another name.")
    options = scoring.Options(
        intersection, baseline, families or (), part, redact, judge_for(judge, endpoint or (), data)
    )
    with showing_progress():
        scores = scoring.score_benchmarks(
            release, predictions or [], original or [], retain or [], names=benchmark or [], options=options
        )
    # Files come first, since a pipe into `head` ends the program as it prints.
    written = []
    if json:
        scoring.write_scores(scores, json)
        written.append(f"Figures: {json}")
    if marks:
        scoring.write_marks(scores, marks)
        written.append(f"Marks: {marks}")
    if report:
        written.append(f"Report: {write_report(scores, report)}")
    print_scores(*scores)
    say()
    say(
        "\n".join(written)
        or "For figures by wording and subject, and the worst leaks, add --report DIR or --json FILE."
    )
