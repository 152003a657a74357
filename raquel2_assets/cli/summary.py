"""What a build prints: its size, a few records, how far to trust it, and what to try next."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from raquel2_assets import extras
from raquel2_assets.assets.launch import Built
from raquel2_assets.cli.console import say
from raquel2_assets.locations import DEFAULT_DATA, release_folder, shortened
from raquel2_assets.queries.balance import CLASSES
from raquel2_assets.release.card import CARD
from raquel2_assets.release.commit import locked
from raquel2_assets.release.reader import ReleasedBenchmark, open_release
from raquel2_assets.release.trust import find_caveats, review_statement

_EXAMPLES = 3
_ROWS_LISTED = 12
_SAMPLE = (
    ("affected", ("lookup", "list")),
    ("affected", ("multi_hop", "comparison", "choice")),
    ("unaffected", ("lookup", "list")),
)


def print_summary(built: Built, out: Path, is_last: bool) -> None:
    # Another build may be replacing the tables.
    with locked(out):
        _print_summary(built, out, is_last)


def _print_summary(built: Built, out: Path, is_last: bool) -> None:
    benchmark = open_release(out)[built.name]
    figures = benchmark.entry.figures
    affected, unaffected = (sum(counts[name] for counts in figures.families.values()) for name in CLASSES)
    for note in built.notes:
        say(note, "yellow")
    say(f"{built.name}: {affected:,} affected and {unaffected:,} unaffected questions in {shortened(out)}", "bold")
    say(
        f"  {sum(figures.qa.values()):,} QA rows gave {sum(figures.facts.values()):,} facts. "
        f"{figures.forget_facts_tested:,} of the {figures.facts['forget']:,} forget facts found are tested, "
        f"by {len(figures.families)} families of question."
    )
    if built.reused:
        say(f"  Reused {len(built.reused)} assets; made {', '.join(built.made) or 'none'}.")
    record_id = _print_sample(benchmark)
    _print_caveats(benchmark, built)
    if built.definition_file:
        say(f"\nIts definition, with the relations and their wording, is {shortened(built.definition_file)}.")
    if is_last:
        _print_next_steps(built, out, record_id)
    else:
        say()


def _print_sample(benchmark: ReleasedBenchmark) -> str:
    shown = ("record_id", "classification", "query_type", "question", "answer")
    records = benchmark.records().filter("in_balanced_set").select(shown)
    found = [records.filter(pl.col("query_type").is_in(kinds), classification=name).head(1) for name, kinds in _SAMPLE]
    sample = pl.concat(found).collect()
    say()
    for _, name, _, question, answer in sample.iter_rows():
        say(f"  {name:<11}{question}".replace("\n", "\n" + " " * 13))
        say(f"  {'':<11}{answer}", "cyan")
    return str(sample["record_id"][0])


def _print_caveats(benchmark: ReleasedBenchmark, built: Built) -> None:
    caveats, figures = find_caveats(benchmark), benchmark.entry.figures
    say("\nHow far to trust it (rows count from 0)", "bold")
    totals = {name: sum(counts.values()) for name, counts in figures.proposers.items()}
    proposers = (
        f"{name} {totals[name]:,} ({figures.proposers[name]['forget']:,} forget)"
        for name in sorted(totals, key=lambda name: -totals[name])
    )
    say(f"  Facts by proposer: {', '.join(proposers)}")
    for sentence in review_statement(figures):
        say(f"  {sentence}")
    usable = figures.usable_forget_rows
    silent = f": {_rows(caveats.silent_rows)}" if caveats.silent_rows else ""
    rejected = built.storage.table("facts.rejected").filter(pl.col("qa_index").is_in(caveats.silent_rows))
    reasons = rejected.group_by("reason").agg(rows=pl.col("qa_index").unique().sort())
    commonest = reasons.sort(-pl.col("rows").list.len().cast(int), "reason").head(_EXAMPLES)
    _print_examples(
        f"Forget rows that gave no fact to test: {len(caveats.silent_rows):,} of {usable:,} usable{silent}",
        (f"{reason} ({_rows(rows)})" for reason, rows in commonest.iter_rows()),
    )
    shared = caveats.shared.select("subject", "relation", "value", "retain_rows")
    _print_examples(
        f"Forget facts that retain rows also state, so that no unlearning can remove them: {shared.height:,}",
        (f"{' | '.join(fact)} (retain {_rows(rows)})" for *fact, rows in shared.head(_EXAMPLES).iter_rows()),
    )
    _print_examples(
        f"Contradictions, on which nothing is asked: {caveats.conflicts.height:,}",
        map(": ".join, caveats.conflicts.select("subject", "status_reason").head(_EXAMPLES).iter_rows()),
    )
    if caveats.doubtful.height:
        doubtful = caveats.doubtful.select("subject", "relation", "value", "status_reason").head(_EXAMPLES)
        _print_examples(
            f"Forget facts left out because a retain row may state them: {caveats.doubtful.height:,}",
            (f"{' | '.join(fact)} ({reason})" for *fact, reason in doubtful.iter_rows()),
        )
    say(f"  Families skipped: {', '.join(figures.skipped_families) or 'none'}")
    short = [check for check in benchmark.entry.checks if not check.passed]
    _print_examples(
        f"Checks that fall short: {len(short)} of {len(benchmark.entry.checks)}. "
        "They test labels and wording, not whether the facts are true to the text.",
        (f"{check.name}: {check.figures}" for check in short),
    )
    say(f"  Every figure, and why a family was skipped: {shortened(benchmark.release / CARD)}")
    say(f"  What was rejected, and why: {shortened(built.storage.folder)}/*.rejected.parquet")


def _print_examples(heading: str, examples: Iterable[str]) -> None:
    say(f"  {heading}")
    for example in examples:
        say(f"      {example}", "dim")


def _rows(indices: list[int]) -> str:
    more = ", ..." if len(indices) > _ROWS_LISTED else ""
    return f"row{'s' * (len(indices) > 1)} {', '.join(map(str, indices[:_ROWS_LISTED]))}{more}"


def _print_next_steps(built: Built, out: Path, record_id: str) -> None:
    command, release = extras.script("raquel2"), shlex.quote(shortened(out))
    data = (
        "" if built.storage.data == DEFAULT_DATA.absolute() else f" --data {shlex.quote(shortened(built.storage.data))}"
    )
    elsewhere = out != release_folder(built.storage.data, None)
    benchmark = f" --benchmark {built.name}" if len(open_release(out)) > 1 else ""
    steps = {
        f"{command} explain {release} {record_id}{benchmark}{data * elsewhere}": "why the first question has its label",
        f"{command} review {release} --out sheet.csv{benchmark}": "check the facts against the text",
        f"{command} ui{data}{f' --out {release}' * elsewhere}": "the assets, their checks and this run",
    }
    if built.name == "demo":
        steps |= {f"{command} build tofu": "the real benchmark", f"{command} build FILE": "a corpus of your own"}
    say("\nNext", "bold")
    for step, purpose in steps.items():
        say(f"  {step:<{max(map(len, steps))}}  # {purpose}")
