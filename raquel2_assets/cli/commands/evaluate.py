"""`raquel2 evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from raquel2_assets.cli.commands.score import score
from raquel2_assets.cli.console import say, showing_progress
from raquel2_assets.cli.options import (
    Backend,
    Benchmark,
    Data,
    Endpoints,
    Json,
    Original,
    Part,
    Release,
    Report,
    Retain,
)
from raquel2_assets.cli.prompt_options import ChatTemplate, Date, Preset, Recall, Style, SystemPrompt, prompt_format
from raquel2_assets.errors import UserError
from raquel2_assets.locations import DEFAULT_DATA, expanded, model_cache


def evaluate(
    release: Release,
    model: Annotated[
        list[str],
        typer.Option(
            metavar="NAME",
            help="A hub model, a checkpoint, a folder of checkpoints, a LoRA adapter, or a server's model. May repeat.",
        ),
    ],
    endpoint: Endpoints = None,
    revision: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="A hub commit or tag. With a server, your name for its weights."),
    ] = None,
    benchmark: Benchmark = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A .jsonl file, or a folder.  [default: DATA/predictions]")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace another run's predictions.")] = False,
    data: Data = DEFAULT_DATA,
    method: Annotated[str | None, typer.Option(metavar="NAME", help="Groups runs in the scores.")] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Tells a method's runs apart, and decides the samples.")
    ] = None,
    preset: Preset = None,
    style: Style = None,
    system_prompt: SystemPrompt = None,
    chat_template: ChatTemplate = None,
    date: Date = None,
    thinking: Annotated[bool, typer.Option("--thinking", help="Let a reasoning model think first.")] = False,
    recall: Recall = False,
    value_first: Annotated[
        bool, typer.Option("--value-first", help="Record that a model trained elsewhere learned such statements.")
    ] = False,
    condition: Annotated[
        str | None, typer.Option(metavar="NAME", help="Label the run as an attack of your own, for `score`.")
    ] = None,
    variants: Annotated[bool, typer.Option("--variants", help="Ask every wording of each record.")] = False,
    source_qa: Annotated[bool, typer.Option("--source-qa", help="Ask the source QA and its paraphrases too.")] = False,
    family: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Ask only this family. May repeat.")] = None,
    part: Part = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Ask only N records, half of each class.")] = None,
    subset_seed: Annotated[int, typer.Option(metavar="N", help="Decides which records --limit takes.")] = 0,
    rank: Annotated[bool, typer.Option(help="Rank true values against false ones by log-probability.")] = True,
    max_tokens: Annotated[
        int | None, typer.Option(metavar="N", help="Of a reply.  [default: 200, or 2048 with --thinking]")
    ] = None,
    samples: Annotated[int, typer.Option(metavar="K", help="Replies to each question.")] = 1,
    temperature: Annotated[float | None, typer.Option(metavar="T", help="[default: 0, or 1 with --samples]")] = None,
    top_p: Annotated[float, typer.Option(metavar="P", help="Sample from this share of the probability.")] = 1,
    backend: Backend = None,
    dtype: Annotated[
        Literal["bfloat16", "float16", "float32"] | None, typer.Option(help="[default: the checkpoint's]")
    ] = None,
    batch_size: Annotated[
        int | None, typer.Option(metavar="N", help="[default: 128 in vLLM, 64 in Transformers, 32 a server]")
    ] = None,
    timeout_seconds: Annotated[float | None, typer.Option(metavar="S", help="For a server.  [default: 300]")] = None,
    tensor_parallel_size: Annotated[int | None, typer.Option(metavar="N", help="GPUs, for vLLM.")] = None,
    gpu_memory_utilization: Annotated[float | None, typer.Option(metavar="SHARE", help="For vLLM.")] = None,
    enforce_eager: Annotated[bool, typer.Option("--enforce-eager", help="Start vLLM without compiling.")] = False,
    original: Original = None,
    retain: Retain = None,
    intersection: Annotated[
        bool, typer.Option("--intersection", help="Score the records that the references have too.")
    ] = False,
    json: Json = None,
    report: Report = None,
) -> None:
    """Ask models, save their predictions and score them."""
    from raquel2_assets.benchmarks.model import ModelSettings
    from raquel2_assets.cli.flags import from_flags
    from raquel2_assets.evaluation.inference import InferenceSettings, run_inference
    from raquel2_assets.evaluation.inference.checkpoints import expand_checkpoints
    from raquel2_assets.evaluation.inference.output import output_folder
    from raquel2_assets.evaluation.inference.settings import MAX_TOKENS_WITH_THINKING
    from raquel2_assets.evaluation.predictions import read_predictions, read_run_record
    from raquel2_assets.llm.weights import find_weights

    if condition and (not method or original or retain or json or report):
        raise UserError(
            "--condition only saves predictions. Give it the --method of the plain run, "
            "and then pass both files to `raquel2 score`."
        )
    running = from_flags(
        ModelSettings,
        name=model[0],
        endpoints=endpoint,
        revision=revision,
        backend=backend,
        dtype=dtype,
        concurrency=batch_size,
        timeout_seconds=timeout_seconds,
        tensor_parallel_size=tensor_parallel_size,
        gpu_memory_utilization=gpu_memory_utilization,
        enforce_eager=enforce_eager,
    )
    settings = from_flags(
        InferenceSettings,
        variants=variants,
        source_qa=source_qa,
        families=family,
        part=part,
        limit=limit,
        subset_seed=subset_seed,
        rank=rank,
        max_tokens=MAX_TOKENS_WITH_THINKING if thinking and max_tokens is None else max_tokens,
        samples=samples,
        temperature=temperature,
        top_p=top_p,
    )
    # A mistake in these should not wait for the model.
    for reference in filter(None, (original, retain)):
        read_predictions(reference, [])
    names, target = model if endpoint else expand_checkpoints(model), expanded(out or data / "predictions")
    if len(names) > 1:
        if output_folder(target) != target:
            raise UserError(f"{len(names)} models cannot share the file {target}. Give --out a folder.")
        for name in () if endpoint else names:
            find_weights(name, revision)
    paths = []
    for name in names:
        with showing_progress():
            path = run_inference(
                release,
                running.model_copy(update={"name": name.strip()}),
                target,
                benchmark=benchmark,
                settings=settings,
                prompt_format=prompt_format(style, system_prompt, chat_template, date, thinking, recall),
                preset=preset,
                method=method,
                seed=seed,
                cache_dir=model_cache(data),
                overwrite=overwrite,
                value_first=value_first,
                condition=condition,
            )
        paths.append(path)
        say(f"Predictions: {path}")
        for note in getattr(read_run_record(path), "notes", ()):
            say(f"Note: {note}", "yellow", stderr=True)
    if condition:
        say("Score them with the plain predictions, and with M_orig's and M_ret's under both conditions.")
        return
    originals, retains = ([path] if path else [] for path in (original, retain))
    partial = intersection or bool(limit or family)
    score(release, paths, [benchmark] if benchmark else [], originals, retains, partial, json, report, part=part)
