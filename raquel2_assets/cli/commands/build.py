"""`raquel2 build`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from raquel2_assets.cli.options import Backend, Data, Endpoints, Out
from raquel2_assets.locations import DEFAULT_DATA, release_folder

Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="Where the usual names aren't found.")]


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
    endpoint: Endpoints = None,
    backend: Backend = None,
    extractor: Annotated[
        Literal["rules", "reader", "model", "both"] | None,
        typer.Option(help="What reads the facts.  [default: reader]"),
    ] = None,
    reader: Annotated[str | None, typer.Option(metavar="NAME", help="The reader's hub name or folder.")] = None,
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
        reader=reader,
        seed=seed,
    )
    resolved = resolve_targets(targets or ["demo"], name, overrides, data)

    from raquel2_assets.cli.building import build_targets, print_estimates

    if dry_run:
        print_estimates(resolved, data)
    else:
        build_targets(resolved, data, release_folder(data, out))
