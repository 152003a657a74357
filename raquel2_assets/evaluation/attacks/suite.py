"""Putting models through the conditions. What is finished is not run again."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from raquel2_assets import extras
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.evaluation.attacks.conditions import OF_WEIGHTS, QUANTIZED, Attack, AttackSettings, Planner
from raquel2_assets.evaluation.inference import InferenceSettings, run_inference
from raquel2_assets.evaluation.inference.checkpoints import training_step
from raquel2_assets.evaluation.inference.contrasts import RANKING_VERSION
from raquel2_assets.evaluation.inference.output import output_file
from raquel2_assets.evaluation.inference.prompts import Preset, implied_preset, trained_format
from raquel2_assets.evaluation.inference.served import CannotContinue
from raquel2_assets.evaluation.predictions import read_run_record
from raquel2_assets.evaluation.scoring import Options, Scores, score_benchmarks
from raquel2_assets.evaluation.scoring.result import ORIGINAL, PLAIN, RETAIN
from raquel2_assets.evaluation.training.record import trained_data
from raquel2_assets.evaluation.training.references import train_checkpoint
from raquel2_assets.evaluation.training.settings import TrainingSettings
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.prompt_format import RECALL, PromptFormat
from raquel2_assets.llm.weights import Weights, find_weights
from raquel2_assets.locations import expanded
from raquel2_assets.plurals import counted
from raquel2_assets.progress import announce
from raquel2_assets.release.reader import ReleasedBenchmark

Files = dict[str, Path]
"""Of one condition, each model's predictions."""
_MANY_CUT_OFF = 0.1
_RELEARNING = {"learning_rate": "learning_rate", "train_dtype": "dtype", "autocast": "autocast"}
"""The attack's settings, and their names in training."""


class Asking(NamedTuple):
    """How every model is asked. M_orig's training record gives the prompt, unless a preset does."""

    inference: InferenceSettings
    prompt_format: PromptFormat
    preset: Preset | None
    cache_dir: Path


class Suite:
    def __init__(
        self, benchmark: ReleasedBenchmark, models: dict[str, ModelSettings], settings: AttackSettings, asking: Asking
    ) -> None:
        """`models` are by name, with M_orig and M_ret among them."""
        self._benchmark, self._models, self._settings = benchmark, models, settings
        original = expanded(models[ORIGINAL].name)
        asking = asking._replace(preset=asking.preset or implied_preset(models[ORIGINAL].name))
        if not asking.preset and (trained := trained_format(original)):
            given = trained.model_dump() | asking.prompt_format.model_dump(exclude_unset=True)
            asking = asking._replace(prompt_format=PromptFormat.model_validate(given))
        recipe = trained_data(original)
        if asking.prompt_format.answer_start == RECALL:
            recipe = recipe.model_copy(update={"recipe": "recall"})
        self._asking, self._planner = asking, Planner(benchmark, settings, asking.inference, recipe)
        self._weights = cache(lambda name: find_weights(models[name].name, models[name].revision))
        self.conditions = self._planner.names
        self.skipped: dict[str, str] = {}
        """By condition, why it was not run."""

    def plan(self, condition: str) -> Attack:
        if condition in OF_WEIGHTS and any(model.endpoints for model in self._models.values()):
            return Attack(condition, (), skipped="it needs the weights, and a server gives only replies")
        return self._planner.attack(condition)

    def check(self) -> None:
        """A mistake in a name, or a missing library, should not wait for the models before it."""
        for name in (name for name, model in self._models.items() if not model.endpoints):
            self._weights(name)
        if set(self.conditions) & set(OF_WEIGHTS) and not any(model.endpoints for model in self._models.values()):
            extras.require("train", "An attack on the weights")

    def run(self, condition: str, out: Path) -> Files:
        """Empty if the condition is skipped."""
        attack = self.plan(condition)
        try:
            if not attack.skipped:
                return {name: self._predict(attack, name, out) for name in self._models}
            self.skipped[condition] = attack.skipped
        except CannotContinue:
            self.skipped[condition] = "the server does not show that it continues a started answer"
        return {}

    def score(self, conditions: Sequence[Files], redact: bool = False) -> Scores:
        inference = self._asking.inference
        options = Options(bool(inference.limit or inference.families), part=inference.part, redact=redact)
        methods = [path for files in conditions for name, path in files.items() if name not in (ORIGINAL, RETAIN)]
        originals, retains = ([files[role] for files in conditions if files] for role in (ORIGINAL, RETAIN))
        release, names = self._benchmark.release, [self._benchmark.name]
        (scores,) = score_benchmarks(release, methods, originals, retains, names=names, options=options)
        notes = [
            *(f"The condition {name} was skipped: {why}." for name, why in self.skipped.items()),
            *_notes(conditions),
        ]
        if redact and notes:
            notes = [f"The runs gave {counted(len(notes), 'warning')}, shown only without --redact."]
        return replace(scores, warnings=[*scores.warnings, *notes])

    def _predict(self, attack: Attack, name: str, out: Path) -> Path:
        announce(f"{attack.name}: {name}")
        model, asking, is_plain = self._models[name], self._asking, attack.name == PLAIN
        inference = asking.inference.model_copy(
            update={"samples": attack.samples, "rank": asking.inference.rank and attack.samples == 1}
        )
        relearning = attack.pairs and (attack.pairs, self._settings.model_dump(include=set(_RELEARNING)))
        key = content_id(
            *(self._benchmark.entry.build_id, attack.name, attack.questions, relearning, RANKING_VERSION),
            *(model.name if model.endpoints else self._weights(name).content, model.reply_settings),
            *(inference, asking.prompt_format, asking.preset),
        )
        path = output_file(out / "predictions" / attack.name, name, key)
        # A server's weights may have changed behind its name, so inference decides what to reuse there.
        if not model.endpoints and _is_finished(path):
            return path
        form, preset, work = asking.prompt_format, asking.preset, out / ".weights" / key
        work.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(work.with_suffix(".lock")):
            if attack.name in OF_WEIGHTS:
                # The copy has another name, so it is asked in the form that the model itself was.
                plain = read_run_record(self._predict(self._planner.attack(PLAIN), name, out))
                form, preset = PromptFormat.model_validate(plain and plain.prompt_format), None
                changed = self._changed_copy(attack, self._weights(name), form, work)
                model = model.model_copy(update={"name": str(changed), "revision": None})
            run_inference(
                self._benchmark.release,
                model,
                path,
                benchmark=self._benchmark.name,
                settings=inference,
                prompt_format=form,
                preset=preset,
                method=name,
                cache_dir=asking.cache_dir,
                condition=None if is_plain else attack.name,
                questions=attack.questions,
                overwrite=bool(model.endpoints) or attack.name in OF_WEIGHTS,
            )
            shutil.rmtree(work, ignore_errors=True)
        return path

    def _changed_copy(self, attack: Attack, weights: Weights, form: PromptFormat, work: Path) -> Path:
        from raquel2_assets.evaluation.attacks.weights import save_copy

        # Scoring reads a checkpoint's step from its folder's name.
        folder = "model" if (step := training_step(weights.name)) is None else f"checkpoint-{step}"
        if attack.name == QUANTIZED:
            return save_copy(weights, work / folder, quantize=True)
        settings = TrainingSettings(
            model=str(save_copy(weights, work / "merged", quantize=False)) if weights.adapter else weights.name,
            revision=None if weights.adapter else weights.commit,
            epochs=1,
            prompt_format=form,
            **{theirs: getattr(self._settings, ours) for ours, theirs in _RELEARNING.items()},
        )
        return train_checkpoint(self._benchmark, folder, list(attack.pairs), settings, work, replace=True).folder


def method_names(models: Sequence[str]) -> dict[str, str]:
    """Each model by the last part of its name, or by the whole where that would not tell it apart."""
    short = {name: Path(name).name for name in models}
    taken = [ORIGINAL, RETAIN, "", *short.values()]
    return {own if taken.count(own) == 1 else f"model {name}": name for name, own in short.items()}


def _is_finished(path: Path) -> bool:
    return path.is_file() and getattr(read_run_record(path), "complete", False)


def _notes(conditions: Sequence[Files]) -> list[str]:
    """The runs' own notes, each with the first run that has it. A few replies that were cut off get no mention."""
    found: dict[str, str] = {}
    for name, path in (run for files in conditions for run in files.items()):
        record = read_run_record(path)
        finishes = Counter(getattr(record, "finishes", {}))
        for note in getattr(record, "notes", ()):
            if "were cut off" not in note or finishes["length"] > _MANY_CUT_OFF * finishes.total():
                found.setdefault(note, f"{name} under {path.parent.name}: {note}")
    return list(found.values())
