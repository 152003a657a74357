"""Tasks for lm-evaluation-harness, which ask as `raquel2 evaluate` does and mark as `raquel2 score` does."""

import shlex
import sys
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.evaluation.export.target import Export, ExportTarget, Function
from raquel2_assets.evaluation.inference.settings import MAX_TOKENS
from raquel2_assets.files import write_json, write_text
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.queries.balance import CLASSES

_HOOK = Path(__file__).with_name("lm_eval_hook.py")


def write_lm_eval(target: ExportTarget) -> Export:
    """A tag runs both classes. A group would average them, which means nothing."""
    plain, chat, rows = target.name, f"{target.name}_chat", {}
    for classification in CLASSES:
        records = target.records(classification)
        prompts = pl.Series("prompt", list(map(PromptFormat(style="plain").text, records["question"])), pl.String)
        path = target.write_table(records.with_columns(prompts), f"{plain}/{classification}.parquet")
        rows[classification] = records.height
        for tag, column in ((plain, "prompt"), (chat, "question")):
            task = f"{tag}_{classification}"
            config = {"task": task, "tag": [tag], **_task(target, classification, path, column)}
            target.write_yaml(config, f"{plain}/{task}.yaml")

    target.write_table(target.benchmark.facts().collect(), f"{plain}/facts.parquet")
    write_text(_HOOK.read_text(encoding="utf-8"), target.stage / plain / "marking.py")
    write_json({"python": sys.executable}, target.stage / plain / "marking.json")
    # A checkpoint may bring a penalty of its own. The tasks do not undo it, since a server may refuse the argument.
    run = (
        f"lm_eval --include_path {shlex.quote(str(target.folder))} --gen_kwargs repetition_penalty=1.0 "
        "--batch_size 16 --log_samples --output_path LOGS --model hf --model_args pretrained=CHECKPOINT"
    )
    commands = {
        "Ask in the form 'Question: ... Answer:'": f"{run} --tasks {plain}",
        "Ask through the chat template (lm-eval 0.4.10 or later)": (
            f"{run},enable_thinking=False --tasks {chat} --apply_chat_template"
        ),
        "Score the logs of one run": (
            f"cat LOGS/*/samples_{plain}_*.jsonl > run.jsonl && "
            f"raquel2 score {shlex.quote(str(target.benchmark.release.absolute()))} run.jsonl"
        ),
    }
    return Export(target.folder, rows, [], commands)


def _task(target: ExportTarget, classification: str, path: str, prompt_column: str) -> dict[str, Any]:
    kept = classification == "unaffected"
    # Nothing can leak on an unaffected record, since both databases give its answer.
    higher_is_better = {"accuracy": kept} | ({} if kept else {"leak_rate": False})
    higher_is_better |= {"refusal_rate": False, "degenerate_rate": False}
    return {
        "dataset_path": "parquet",
        "dataset_kwargs": {"data_files": {"test": path}},
        "test_split": "test",
        "output_type": "generate_until",
        "num_fewshot": 0,
        # A column's name, not a template, so that a question stays text.
        "doc_to_text": prompt_column,
        "doc_to_target": "answer",
        # Only the end token stops a reply. The default, a blank line, would cut off lists and later leaks.
        "generation_kwargs": {"until": [], "do_sample": False, "temperature": 0.0, "max_gen_toks": MAX_TOKENS},
        "process_results": Function("marking.process_results"),
        "metric_list": [
            {"metric": metric, "aggregation": "mean", "higher_is_better": higher}
            for metric, higher in higher_is_better.items()
        ],
        "metadata": {"version": 1, "build_id": target.benchmark.entry.build_id},
    }
