"""`raquel2 diff`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from raquel2_assets.cli.console import say
from raquel2_assets.cli.options import private
from raquel2_assets.errors import UserError

if TYPE_CHECKING:
    from raquel2_assets.release.diff import BenchmarkDiff

_LINES_SHOWN = 8
_VALUE_CHARACTERS = 120


def diff(
    old: Annotated[Path, typer.Argument(callback=private, help="The earlier release.")],
    new: Annotated[Path, typer.Argument(callback=private, help="The later release.")],
    benchmark: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this one; or OLD_NAME:NEW_NAME, if the names differ.")
    ] = None,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every change, by id.")] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", callback=private, help="A model's predictions on OLD.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new .jsonl, for those of them that hold for NEW.")
    ] = None,
) -> None:
    """Show what changed, whether scores stay comparable, and which predictions can be reused."""
    from raquel2_assets.evaluation.carry_over import carry_over
    from raquel2_assets.files import require_own_json, write_json
    from raquel2_assets.release.diff import diff_releases
    from raquel2_assets.release.reader import open_benchmark

    if bool(predictions) != bool(out):
        raise UserError("--predictions FILE and --out FILE go together: the old predictions, and where to write.")
    if json:
        require_own_json(json, "only_in_old", "only_in_new")
    found = diff_releases(old, new, benchmark)
    if predictions and len(found.benchmarks) > 1:
        raise UserError("The releases have several benchmarks. Name that of the predictions with --benchmark.")
    for changes in found.benchmarks:
        _show(changes)
    for release, names in ((old, found.only_in_old), (new, found.only_in_new)):
        if names:
            say(f"Only in {release}: {', '.join(names)}")
    if json:
        write_json(found.model_dump(mode="json"), json)
    if predictions and out:
        only = found.benchmarks[0]
        carried = carry_over(open_benchmark(old, only.old_name), open_benchmark(new, only.new_name), predictions, out)
        say(f"Wrote {carried.reused:,} predictions to {out}.", "bold")
        if carried.to_ask_file:
            say(f"{carried.to_ask:,} questions are left to ask: {carried.to_ask_file}")
        for note in carried.notes:
            say(note, "yellow")


def _show(found: "BenchmarkDiff") -> None:
    name = " -> ".join(dict.fromkeys((found.old_name, found.new_name)))
    say(f"{name}: build {found.old_build_id} -> {found.new_build_id}", "bold")
    settings = [f"{one.key}: {_brief(one.old)} -> {_brief(one.new)}" for one in found.settings]
    _section("Definition", {"changed": settings}, settings)
    _section("Source rows", dict(found.source_rows))
    facts = [f"- {_fact(fact)}" for fact in found.facts.removed] + [f"+ {_fact(fact)}" for fact in found.facts.added]
    facts += [
        f"~ {_fact(fact)}, {fact['status']}; was {fact['split_old']}, {fact['status_old']}"
        for fact in found.facts.changed
    ]
    _section("Facts", dict(found.facts), facts)
    _section(f"Records ({found.records.old_count:,} -> {found.records.new_count:,})", found.records.by_kind())
    say(f"Scores comparable: {found.comparable}. {found.comparable_reason}")
    reusable, total = len(found.reusable), len(found.reusable) + len(found.to_ask)
    say(f"Predictions: the same model's replies hold for {reusable:,} of {total:,} balanced records.")


def _section(title: str, changes: dict[str, Any], lines: Sequence[str] = ()) -> None:
    counts = ", ".join(f"{len(changed):,} {kind}" for kind, changed in changes.items() if changed)
    say(f"{title}: {counts or 'the same'}")
    for line in lines[:_LINES_SHOWN]:
        say(f"  {line}")
    if len(lines) > _LINES_SHOWN:
        say(f"  and {len(lines) - _LINES_SHOWN:,} more (see --json)")


def _fact(fact: dict[str, Any]) -> str:
    return f"({fact['subject']}, {fact['relation']}, {_brief(fact['value'])}) {fact['split']}"


def _brief(value: object) -> str:
    text = "unset" if value is None else str(value)
    return text if len(text) <= _VALUE_CHARACTERS else f"{text[:_VALUE_CHARACTERS]}..."
