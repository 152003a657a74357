"""`raquel2 train`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.options import Benchmark, Data, Recipe, Release, ValueFirst
from raquel2_assets.cli.prompt_options import ChatTemplate, Date, Style, SystemPrompt, prompt_format
from raquel2_assets.errors import UserError
from raquel2_assets.extras import script
from raquel2_assets.locations import DEFAULT_DATA, expanded


def train(
    release: Release,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The hub model or folder to start from.")] = None,
    benchmark: Benchmark = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets m_orig and m_ret.  [default: DATA/models/BENCHMARK]")
    ] = None,
    data: Data = DEFAULT_DATA,
    recipe: Recipe = "source",
    value_first: ValueFirst = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Write the examples to --out as JSON Lines, and train nothing.")
    ] = False,
    only: Annotated[Literal["m_orig", "m_ret"] | None, typer.Option(help="Train one of the two.")] = None,
    revision: Annotated[str | None, typer.Option(metavar="REV", help="Of the hub model.")] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="[default: 5, or 2 with recall]")] = None,
    learning_rate: Annotated[float | None, typer.Option(metavar="RATE", help="[default: by the model's size]")] = None,
    batch_size: Annotated[int, typer.Option(metavar="N")] = 8,
    accumulation: Annotated[int, typer.Option(metavar="N", help="Batches for each step.")] = 1,
    paraphrases: Annotated[bool, typer.Option("--paraphrases", help="Train on each row's paraphrase too.")] = False,
    token_noise: Annotated[
        float, typer.Option(metavar="SHARE", help="Of ordinary tokens read as random ones. It helps small models.")
    ] = 0,
    dtype: Annotated[
        Literal["float32", "bfloat16"], typer.Option(help="Of the weights in training; bfloat16 halves the memory.")
    ] = "float32",
    autocast: Annotated[
        bool, typer.Option("--autocast", help="Multiply in bfloat16 on a CPU that has it. A GPU does so anyway.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the order of the rows.")] = 0,
    style: Style = None,
    system_prompt: SystemPrompt = None,
    chat_template: ChatTemplate = None,
    date: Date = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace models trained with other settings.")] = False,
) -> None:
    """Fine-tune the reference models: M_orig on all source QA, M_ret on the retain rows."""
    from raquel2_assets.cli.flags import from_flags
    from raquel2_assets.evaluation.training.recipes import training_data, write_training_data
    from raquel2_assets.evaluation.training.references import ROLES, train_reference
    from raquel2_assets.evaluation.training.settings import TrainingSettings
    from raquel2_assets.release.reader import open_benchmark

    if not model and not dry_run:
        raise UserError("Name the model to start from with --model, or pass --dry-run to write the examples alone.")
    settings = from_flags(
        TrainingSettings,
        model=model or "any",
        recipe=recipe,
        value_first=value_first,
        autocast=autocast,
        revision=revision,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        accumulation=accumulation,
        paraphrases=paraphrases,
        token_noise=token_noise,
        dtype=dtype,
        seed=seed,
        prompt_format=prompt_format(style, system_prompt, chat_template, date),
    )
    opened = open_benchmark(release, benchmark)
    folder, roles = expanded(out or data / "models" / opened.name), [only] if only else ROLES
    flags = ["--recipe", "recall", *["--value-first"] * value_first] * (recipe == "recall")
    named = [release, *["--benchmark", opened.name] * bool(benchmark)]
    export = f"  {script('raquel2')} {shlex.join(map(str, ['export', *named, '--to', 'open-unlearning', *flags]))}"
    examples = training_data(opened, settings)
    for note in examples.notes:
        say(f"Note: {note}", "yellow")
    if dry_run:
        written = write_training_data(
            opened, examples, roles, settings.prompt_format, folder if out else folder / "examples"
        )
        for path, rows in written.items():
            say(f"{rows:>9,}  {path}")
        asking = " ".join(["--style plain", *["--recall"] * examples.teaches_recall, *["--value-first"] * value_first])
        say(f"Put the loss on each completion and an end token. Give `raquel2 evaluate` the flags {asking}.")
        say(f"forget.jsonl is all that only M_orig sees. To unlearn it in OpenUnlearning:\n{export}")
        return
    for role in roles:
        with showing_progress():
            checkpoint, record, reused = train_reference(opened, role, settings, folder, replace, examples)
        say(f"{role}: {'already in' if reused else 'saved to'} {checkpoint}", "bold")
        losses = ", ".join(f"{loss:.2f}" for loss in record.losses)
        trained = f"{record.example_count:,} examples on {record.device}"
        say(f"  {trained}, learning rate {record.learning_rate:g}, loss by epoch {losses}")
    say("\nNext", "bold")
    for role in roles:
        ask = ["evaluate", *named, "--model", folder / role]
        say(f"  {script('raquel2')} {shlex.join(map(str, [*ask, '--out', folder / f'{role}.jsonl']))}")
    if flags:
        say(export)
