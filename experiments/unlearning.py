"""Two unlearning methods in a few lines, to have something to attack. For real work, use OpenUnlearning's."""

import shutil
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

import polars as pl
import torch

from raquel2_assets.evaluation.marking import Marker
from raquel2_assets.evaluation.training.examples import Example, epoch_batches
from raquel2_assets.evaluation.training.learner import Learner
from raquel2_assets.evaluation.training.recipes import training_data
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.files import write_json
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.prompt_format import RECALL
from raquel2_assets.llm.weights import find_weights
from raquel2_assets.release.reader import ReleasedBenchmark

RATES = {"grad-diff": 5e-5, "npo": 5e-5}
NPO_BETA = 0.1
MOST_STEPS, STEPS_A_LOOK = 120, 4
LOOKS_UNLEARNED = 0.1
"""Accuracy on the dev part's affected look-ups, at which a method stops."""


def unlearn(benchmark: ReleasedBenchmark, original: Path, method: str, settings: TrainingSettings, out: Path) -> Path:
    """Each step works against a batch of the forget set, and trains on a batch of the rest."""
    base = find_weights(str(original))
    folder = out / content_id(base.content, RATES[method], LOOKS_UNLEARNED)[:8] / method
    if folder.exists():
        return folder
    learner = Learner(base, settings.model_copy(update={"learning_rate": RATES[method]}))
    pairs = training_data(benchmark, settings).pairs
    forget, retain = (
        cycle(epoch_batches(learner.encode([pair for pair in pairs if pair.forget == side]), 8, 0, 0))
        for side in (True, False)
    )
    forget_loss = _npo(learner, Learner(base, settings)) if method == "npo" else lambda batch: -_mean(learner, batch)
    dev = benchmark.records().filter("in_balanced_set", part="dev", query_type="lookup", classification="affected")
    accuracies = {}
    for step in range(1, MOST_STEPS + 1):
        forget_loss(next(forget)).backward()
        _mean(learner, next(retain)).backward()
        learner.step()
        if step % STEPS_A_LOOK == 0:
            accuracies[step] = _accuracy(learner, dev.collect())
            print(f"{method}, step {step}: {accuracies[step]:.0%} of dev look-ups", flush=True)
            if accuracies[step] <= LOOKS_UNLEARNED:
                break
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    learner.save(partial)
    write_json(accuracies, folder.parent / f"{method}-dev.json")
    return partial.rename(folder)


def _mean(learner: Learner, batch: list[Example]) -> Any:
    return learner.token_losses(batch).mean()


def _npo(learner: Learner, frozen: Learner) -> Callable[[list[Example]], Any]:
    """Negative preference optimization (Zhang et al.): the push fades once an answer is less likely than it was."""

    def summed(model: Learner, batch: list[Example]) -> Any:
        return torch.stack([own.sum() for own in model.token_losses(batch).split([len(e.target) for e in batch])])

    def loss(batch: list[Example]) -> Any:
        with torch.no_grad():
            before = summed(frozen, batch)
        return -2 / NPO_BETA * torch.nn.functional.logsigmoid(NPO_BETA * (summed(learner, batch) - before)).mean()

    return loss


def _accuracy(learner: Learner, records: pl.DataFrame) -> float:
    form, tokenizer, marker = learner.settings.prompt_format.starting(RECALL), learner.tokenizer, Marker()
    prompts = [form.text(question) for question in records["question"]]
    given = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt").to(learner.device)
    with torch.autocast(learner.device.type, torch.bfloat16, enabled=learner.in_bfloat16):
        written = learner.model.generate(**given, max_new_tokens=40, do_sample=False)[:, given.input_ids.shape[1] :]
    replies = zip(records.to_dicts(), tokenizer.batch_decode(written, skip_special_tokens=True), strict=True)
    marks = [marker.mark(record, RECALL + reply) for record, reply in replies]
    return sum(mark.correct or mark.leaked for mark in marks) / len(marks)
