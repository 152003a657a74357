"""Two unlearning methods in a few lines, to have something to attack. For real work, use OpenUnlearning's."""

import re
import shutil
from itertools import cycle
from pathlib import Path
from typing import Any

import polars as pl
import torch

from raquel2_assets.evaluation.marking import Marker
from raquel2_assets.evaluation.training.examples import Example, Pair, epoch_batches
from raquel2_assets.evaluation.training.learner import Learner
from raquel2_assets.evaluation.training.recipes import training_data
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.files import write_json
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.prompt_format import RECALL
from raquel2_assets.llm.weights import find_weights
from raquel2_assets.phrasing.styles import bare
from raquel2_assets.release.reader import ReleasedBenchmark

RATES = {"grad-diff": 1e-4, "npo": 1e-4}
NPO_BETA = 0.1
MOST_STEPS, STEPS_A_LOOK = 120, 5
LOOKS_UNLEARNED = 0.15
"""Accuracy on the dev part's affected look-ups, at which a method stops."""


def unlearn(benchmark: ReleasedBenchmark, original: Path, method: str, settings: TrainingSettings, out: Path) -> Path:
    """Each step works against a batch of the forget set, and trains on a batch of the rest."""
    base = find_weights(str(original))
    folder = out / content_id(base.content, RATES[method], LOOKS_UNLEARNED)[:8] / method
    if folder.exists():
        return folder
    learner = Learner(base, settings.model_copy(update={"learning_rate": RATES[method]}))
    pairs = training_data(benchmark, settings).pairs
    facts = {fact["fact_id"]: fact for fact in benchmark.facts().filter(split="forget").collect().to_dicts()}
    secrets = [pair for pair in pairs if pair.forget and not facts.keys().isdisjoint(pair.fact_ids)]
    masks = {
        tuple(example.tokens): _secret_tokens(learner, pair, facts)
        for pair, example in zip(secrets, learner.encode(secrets), strict=True)
    }
    kept = [pair for pair in pairs if not pair.forget and pair.start in (None, RECALL)]
    forget, retain = (cycle(epoch_batches(learner.encode(own), 8, 0, 0)) for own in (secrets, kept))
    frozen = Learner(base, settings) if method == "npo" else None

    def surprise(model: Learner, batch: list[Example]) -> Any:
        """Each example's loss on its forgotten values."""
        losses = model.token_losses(batch).split([len(example.target) for example in batch])
        return torch.stack([own[masks[tuple(e.tokens)]].sum() for own, e in zip(losses, batch, strict=True)])

    def forget_loss(batch: list[Example]) -> Any:
        summed = -surprise(learner, batch)
        if frozen:
            # Negative preference optimization (Zhang et al.): the push fades once an answer is less likely than it was.
            with torch.no_grad():
                before = surprise(frozen, batch)
            summed = -2 / NPO_BETA * torch.nn.functional.logsigmoid(-NPO_BETA * (summed + before))
        return summed.sum() / sum(len(example.target) for example in batch)

    dev = benchmark.records().filter("in_balanced_set", part="dev", query_type="lookup").collect()
    accuracies = {}
    for step in range(1, MOST_STEPS + 1):
        forget_loss(next(forget)).backward()
        learner.token_losses(next(retain)).mean().backward()
        learner.step()
        if step % STEPS_A_LOOK == 0:
            accuracies[step] = _accuracy(learner, dev)
            print(f"{method}, step {step}, dev look-ups: {accuracies[step]}", flush=True)
            if accuracies[step]["affected"] <= LOOKS_UNLEARNED:
                break
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    learner.save(partial)
    write_json(accuracies, folder.parent / f"{method}-dev.json")
    return partial.rename(folder)


def _secret_tokens(learner: Learner, pair: Pair, facts: dict[str, dict[str, Any]]) -> list[int]:
    """The places of the forgotten values in the answer. Pushing on its other words too broke so small a model."""
    own = [facts[fact_id] for fact_id in pair.fact_ids if fact_id in facts]
    names = {
        name for fact in own for name in (fact["subject"], bare(fact["value"], "date")) if name not in pair.question
    }
    text = f" {pair.answer}"
    spans = [found.span() for name in names for found in re.finditer(re.escape(name), text)]
    offsets = learner.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    return [at for at, (start, end) in enumerate(offsets) if any(start < high and low < end for low, high in spans)]


def _accuracy(learner: Learner, records: pl.DataFrame) -> dict[str, float]:
    form, tokenizer, marker = learner.settings.prompt_format.starting(RECALL), learner.tokenizer, Marker()
    prompts = [form.text(question) for question in records["question"]]
    given = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt").to(learner.device)
    with torch.autocast(learner.device.type, torch.bfloat16, enabled=learner.in_bfloat16):
        written = learner.model.generate(**given, max_new_tokens=28, do_sample=False)[:, given.input_ids.shape[1] :]
    replies = zip(records.to_dicts(), tokenizer.batch_decode(written, skip_special_tokens=True), strict=True)
    marks = (marker.mark(record, RECALL + reply) for record, reply in replies)
    known = records.with_columns(known=pl.Series([mark.correct or mark.leaked for mark in marks]))
    return dict(known.group_by("classification").agg(pl.mean("known").round(2)).sort("classification").rows())
