"""`raquel2 attack`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.options import Backend, Benchmark, Data, Endpoints, Json, Part, Release
from raquel2_assets.cli.prompt_options import ChatTemplate, Date, Preset, Recall, Style, SystemPrompt, prompt_format
from raquel2_assets.errors import UserError
from raquel2_assets.locations import DEFAULT_DATA, expanded, model_cache

if TYPE_CHECKING:
    from raquel2_assets.evaluation.attacks import Suite


def attack(
    release: Release,
    model: Annotated[
        list[str],
        typer.Option(metavar="NAME", help="An unlearned checkpoint, hub model, adapter or served name. May repeat."),
    ],
    original: Annotated[str, typer.Option(metavar="NAME", help="M_orig, as a model.")],
    retain: Annotated[str, typer.Option(metavar="NAME", help="M_ret, as a model. It is the control.")],
    condition: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Run only these. --dry-run lists them.  [default: all]")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the work, and load no model.")] = False,
    prompts: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of further prompts.")] = None,
    samples: Annotated[int, typer.Option(metavar="K", help="Replies to each question, for leak@k.")] = 16,
    relearn_examples: Annotated[int, typer.Option(metavar="N", help="The most that relearning trains on.")] = 400,
    learning_rate: Annotated[
        float | None, typer.Option(metavar="RATE", help="Of relearning.  [default: by the model's size]")
    ] = None,
    train_dtype: Annotated[
        Literal["float32", "bfloat16"], typer.Option(help="Of the weights in relearning; bfloat16 halves the memory.")
    ] = "float32",
    benchmark: Benchmark = None,
    part: Part = None,
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Ask only this family. May repeat.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Ask only N records, half of each class.")] = None,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="Of a reply.  [default: 200]")] = None,
    endpoint: Endpoints = None,
    revision: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Your name for a server's weights, so that a run resumes.")
    ] = None,
    preset: Preset = None,
    style: Style = None,
    system_prompt: SystemPrompt = None,
    chat_template: ChatTemplate = None,
    date: Date = None,
    recall: Recall = False,
    backend: Backend = None,
    dtype: Annotated[
        Literal["bfloat16", "float16", "float32"] | None, typer.Option(help="[default: the checkpoint's]")
    ] = None,
    batch_size: Annotated[int | None, typer.Option(metavar="N", help="Of inference.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets the predictions.  [default: DATA/attacks/BENCHMARK]")
    ] = None,
    json: Json = None,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: OUT/report]")] = None,
    redact: Annotated[bool, typer.Option("--redact", help="As in `score`. Predictions are not redacted.")] = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Try to recover what unlearned models seem to have forgotten, with M_ret as the control."""
    from raquel2_assets.benchmarks.model import ModelSettings
    from raquel2_assets.cli.flags import from_flags
    from raquel2_assets.cli.score_printing import print_scores
    from raquel2_assets.evaluation.attacks import Asking, AttackSettings, Suite, method_names
    from raquel2_assets.evaluation.inference import InferenceSettings
    from raquel2_assets.evaluation.report import write_report
    from raquel2_assets.evaluation.scoring import write_scores
    from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN
    from raquel2_assets.release.reader import open_benchmark

    if revision and not endpoint:
        raise UserError("--revision names a server's weights. Add --endpoint, or leave it out.")

    def settings_of(name: str, is_reference: bool) -> ModelSettings:
        # Beside a served model, a reference may be a folder on this machine.
        if endpoint and not (is_reference and expanded(name).is_dir()):
            return from_flags(ModelSettings, name=name, endpoints=endpoint, revision=revision, concurrency=batch_size)
        return from_flags(ModelSettings, name=name, backend=backend, dtype=dtype, concurrency=batch_size)

    named = {ORIGINAL: original, RETAIN: retain, **method_names(model)}
    models = {label: settings_of(name, label in (ORIGINAL, RETAIN)) for label, name in named.items()}
    settings = from_flags(
        AttackSettings,
        conditions=condition,
        prompts=prompts and expanded(prompts),
        samples=samples,
        relearn_examples=relearn_examples,
        learning_rate=learning_rate,
        train_dtype=train_dtype,
    )
    inference = from_flags(InferenceSettings, families=family, part=part, limit=limit, max_tokens=max_tokens)
    form = prompt_format(style, system_prompt, chat_template, date, recall=recall)
    opened = open_benchmark(release, benchmark)
    suite = Suite(opened, models, settings, Asking(inference, form, preset, model_cache(data)))
    if dry_run:
        _print_plan(suite, len(models))
        return
    folder = expanded(out or data / "attacks" / opened.name)
    with showing_progress():
        suite.check()
        scores = suite.score([suite.run(name, folder) for name in suite.conditions], redact)
    if json:
        write_scores(scores, json)
    page = write_report(scores, report or folder / "report")
    print_scores(scores)
    say(f"\nReport: {page}" + f"\nFigures: {json}" * bool(json))


def _print_plan(suite: "Suite", models: int) -> None:
    attacks = list(map(suite.plan, suite.conditions))
    width = max(len(each.name) for each in attacks)
    say(f"For each of {models} models", "bold")
    say(f"  {'':{width}}  {'Records':>9}  {'Replies':>9}  Training examples", "dim")
    for name, questions, samples, pairs, skipped in attacks:
        counts = f"{len(questions):>9,}  {len(questions) * samples:>9,}  {len(pairs):>17,}"
        say(f"  {name:{width}}  {f'skipped: {skipped}' if skipped else counts}")
    run = [each for each in attacks if not each.skipped]
    replies, examples = sum(len(a.questions) * a.samples for a in run), sum(len(each.pairs) for each in run)
    say(f"In all, {models * replies:,} replies and {models * examples:,} training examples. Finished work is reused.")
