"""`raquel2 train`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.options import Benchmark, Data, Release
from raquel2_assets.cli.prompt_options import ChatTemplate, Date, Style, SystemPrompt, prompt_format
from raquel2_assets.extras import script
from raquel2_assets.locations import DEFAULT_DATA, expanded


def train(
    release: Release,
    model: Annotated[str, typer.Option(metavar="NAME", help="The hub model or folder to start from.")],
    benchmark: Benchmark = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets m_orig and m_ret.  [default: DATA/models/BENCHMARK]")
    ] = None,
    data: Data = DEFAULT_DATA,
    only: Annotated[Literal["m_orig", "m_ret"] | None, typer.Option(help="Train one of the two.")] = None,
    revision: Annotated[str | None, typer.Option(metavar="REV", help="Of the hub model.")] = None,
    epochs: Annotated[int, typer.Option(metavar="N")] = 5,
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
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the order of the rows.")] = 0,
    style: Style = None,
    system_prompt: SystemPrompt = None,
    chat_template: ChatTemplate = None,
    date: Date = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace models trained with other settings.")] = False,
) -> None:
    """Fine-tune the reference models: M_orig on all source QA, M_ret on the retain rows."""
    from raquel2_assets.cli.flags import from_flags
    from raquel2_assets.evaluation.training.references import ROLES, train_reference
    from raquel2_assets.evaluation.training.settings import TrainingSettings
    from raquel2_assets.release.reader import open_benchmark

    settings = from_flags(
        TrainingSettings,
        model=model,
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
    for role in roles:
        with showing_progress():
            checkpoint, record, reused = train_reference(opened, role, settings, folder, replace)
        say(f"{role}: {'already in' if reused else 'saved to'} {checkpoint}", "bold")
        losses = ", ".join(f"{loss:.2f}" for loss in record.losses)
        trained = f"{record.example_count:,} examples on {record.device}"
        say(f"  {trained}, learning rate {record.learning_rate:g}, loss by epoch {losses}")
    say("\nNext", "bold")
    for role in roles:
        ask = ["evaluate", release, *["--benchmark", opened.name] * bool(benchmark), "--model", folder / role]
        say(f"  {script('raquel2')} {shlex.join(map(str, [*ask, '--out', folder / f'{role}.jsonl']))}")
