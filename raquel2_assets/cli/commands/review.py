"""`raquel2 review`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from raquel2_assets import extras
from raquel2_assets.cli.console import say
from raquel2_assets.cli.options import Benchmark, Data, Release
from raquel2_assets.errors import UserError
from raquel2_assets.locations import DEFAULT_DATA, expanded, likely_data_folders, release_folder, shortened

if TYPE_CHECKING:
    from raquel2_assets.release.reader import ReleasedBenchmark
    from raquel2_assets.release.review.recording import Applied

_FLAGS = {"forget_subjects": "forget_subject", "endpoints": "endpoint"}


def review(
    release: Release,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a new sheet: .csv or .xlsx.")] = None,
    apply: Annotated[Path | None, typer.Option(metavar="FILE", help="Record a marked sheet in the definition.")] = None,
    sample: Annotated[int, typer.Option(metavar="N", min=0, help="The size of the random sample.")] = 100,
    uncertain: Annotated[int, typer.Option(metavar="N", min=0, help="How many of the least certain follow it.")] = 50,
    definition: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The .toml to change or create.  [default: the one last built]")
    ] = None,
    benchmark: Benchmark = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Check forget facts against their text in a spreadsheet, correct them, and measure their precision."""
    from raquel2_assets.release.reader import open_benchmark
    from raquel2_assets.release.review.recording import apply_sheet

    if (out is None) == (apply is None):
        raise UserError("Give either --out sheet.csv, to write a sheet, or --apply sheet.csv, to hand one back.")
    released = open_benchmark(release, benchmark)
    if out:
        options = _quoted("--benchmark", benchmark) + _quoted("--definition", definition)
        _write(released, expanded(out), sample, uncertain, options + _quoted("--data", data != DEFAULT_DATA and data))
    elif apply:
        folders = likely_data_folders(release, data)
        _report(apply_sheet(expanded(apply), released, folders, definition and expanded(definition)), released)


def _write(benchmark: "ReleasedBenchmark", path: Path, sample: int, uncertain: int, options: str) -> None:
    from raquel2_assets.release.review.sheet import LEAST_CERTAIN, sheet_rows, write_sheet

    if not (rows := sheet_rows(benchmark, sample, uncertain)):
        say("No sheet was written: no fact is left to mark at this --sample and --uncertain.")
        return
    write_sheet(rows, path)
    doubted = sum(row["part"] == LEAST_CERTAIN for row in rows)
    say(f"{path}: {len(rows) - doubted:,} forget facts drawn at random, then the {doubted:,} least certain.", "bold")
    say("  Under `verdict`, write right if the text states the fact, and otherwise wrong or corrected.")
    say("  For corrected, fill in `corrected_value` as the text writes it, or the subject or relation beside it.")
    say("  Work from the top, and skip none: only the random facts measure precision.")
    say("\nNext", "bold")
    say(f"  {extras.script('raquel2')} review{_quoted('', benchmark.release)}{_quoted('--apply', path)}{options}")


def _report(applied: "Applied", benchmark: "ReleasedBenchmark") -> None:
    from raquel2_assets.benchmarks.loading import load_definition
    from raquel2_assets.benchmarks.saved import last_overrides

    marks, file = applied.marks, shortened(applied.file.absolute())
    wrong = list(filter(None, marks.facts.values()))
    corrected = sum(own.replacement is not None for own in wrong)
    say(
        f"{len(marks.facts) - len(wrong):,} right, {len(wrong) - corrected:,} wrong, {corrected:,} corrected, "
        f"{marks.unmarked:,} unmarked. {len(marks.sampled):,} of those marked are of the random sample."
    )
    if marks.gone:
        say(f"Left out, since the release no longer has them: {marks.gone:,} marked facts.")
    say(f"They are recorded in {file}." if applied.changed else f"{file} has these marks already.", "bold")
    options = _quoted("--name", load_definition(applied.file).name != benchmark.name and benchmark.name)
    if data := applied.data:
        for key, given in asdict(last_overrides(data, benchmark.name)).items():
            flag = f"--{_FLAGS.get(key, key)}".replace("_", "-")
            options += "".join(_quoted(flag, one) for one in (given if isinstance(given, list | tuple) else [given]))
        options += _quoted("--data", data.resolve() != DEFAULT_DATA.resolve() and data)
    is_usual = benchmark.release.resolve() == release_folder(data or DEFAULT_DATA, None).resolve()
    options += _quoted("--out", not is_usual and benchmark.release)
    say("\nNext, to correct the release and put the precision on its card", "bold")
    say(f"  {extras.script('raquel2')} build {shlex.quote(file)}{options}")


def _quoted(flag: str, value: object) -> str:
    """An option as a shell takes it, after a space; nothing where it has no value."""
    if value is None or value is False:
        return ""
    return f"{f' {flag}'.rstrip()} {shlex.quote(shortened(value) if isinstance(value, Path) else str(value))}"
