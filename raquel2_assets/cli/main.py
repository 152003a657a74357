"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from raquel2_assets import __version__
from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.errors import UserError, os_problem
from raquel2_assets.locations import DEFAULT_DATA, expanded, release_folder

# A traceback's local variables could show a key or a corpus.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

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
Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="Where the usual names aren't found.")]


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Build machine-unlearning benchmarks whose labels are computed by SQL."""
    if version:
        say(__version__)
        raise typer.Exit


@app.command()
def build(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...",
            help="demo (default), tofu, muse-news, wmdp; a .toml; a QA file; a folder with forget.* and retain.*; "
            "or hf://OWNER/NAME.",
        ),
    ] = None,
    out: Out = None,
    data: Data = DEFAULT_DATA,
    source: Annotated[Path | None, typer.Option(metavar="DIR", help="A local copy of a built-in source.")] = None,
    name: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of the benchmark.  [default: the file's stem]")
    ] = None,
    forget: Annotated[
        str | None, typer.Option(metavar="SET|COLUMN=A,B", help="The forget set.  [default: a `split` column]")
    ] = None,
    forget_subject: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Forget every row that names this entity. May repeat.")
    ] = None,
    question_column: Column = None,
    answer_column: Column = None,
    subject_column: Annotated[str | None, typer.Option(metavar="COLUMN", help="Says whom each row is about.")] = None,
    facts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own facts, in place of an extractor.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A language model's name or folder.")] = None,
    endpoint: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="An OpenAI-compatible server for the model. May repeat.")
    ] = None,
    backend: Annotated[
        Literal["vllm", "transformers"] | None, typer.Option(help="Runs the model here.  [default: vllm if installed]")
    ] = None,
    extractor: Annotated[Literal["rules", "model", "both"] | None, typer.Option(help="What reads the facts.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides every random choice.  [default: 0]")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the model's calls and tokens; build nothing.")
    ] = False,
) -> None:
    """Build benchmarks into a release."""
    from raquel2_assets.benchmarks.overrides import Overrides
    from raquel2_assets.benchmarks.targets import resolve_targets

    overrides = Overrides(
        source=source,
        forget=forget,
        forget_subjects=tuple(forget_subject or ()),
        question_column=question_column,
        answer_column=answer_column,
        subject_column=subject_column,
        facts=facts,
        model=model,
        endpoints=tuple(endpoint or ()),
        backend=backend,
        extractor=extractor,
        seed=seed,
    )
    resolved = resolve_targets(targets or ["demo"], name, overrides, data)

    from raquel2_assets.cli.building import build_targets, print_estimates

    if dry_run:
        print_estimates(resolved, data)
    else:
        build_targets(resolved, data, release_folder(data, out))


@app.command()
def ui(data: Data = DEFAULT_DATA, out: Out = None, port: Annotated[int, typer.Option(min=1, max=65535)] = 3000) -> None:
    """Open the Dagster UI, on 127.0.0.1."""
    from raquel2_assets.assets.instance import serve_ui

    say(f"The UI will be at http://127.0.0.1:{port} in a few seconds. Ctrl+C stops it.")
    raise typer.Exit(serve_ui(data, release_folder(data, out), port))


@app.command()
def verify(release: Release) -> None:
    """Recompute every label and hash. Exit with 1 on any mismatch."""
    from raquel2_assets.release.verify import verify_release

    with showing_progress():
        findings = list(verify_release(release))
    for benchmark, check, outcome in findings:
        say(
            f"{'ok  ' if outcome.passed else 'FAIL'} {benchmark} {check}: {outcome.figures}",
            None if outcome.passed else "red",
        )
    failed = sum(not finding.outcome.passed for finding in findings)
    say(f"{failed} of {len(findings)} checks failed." if failed else "The release is as it was built.", "bold")
    raise typer.Exit(bool(failed))


@app.command()
def explain(release: Release, record_id: Annotated[str, typer.Argument(help="A record's id, or its start.")]) -> None:
    """Show a record's SQL, both results, its facts and the sentences that state them."""
    from raquel2_assets.cli.explanation import print_explanation
    from raquel2_assets.release.explain import explain_record

    print_explanation(explain_record(release, record_id))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        app()
    except (UserError, OSError) as error:
        say(f"Error: {os_problem(error) if isinstance(error, OSError) else error}", stderr=True)
        sys.exit(2)
