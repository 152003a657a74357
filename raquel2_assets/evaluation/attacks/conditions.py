"""The conditions of the suite: what each asks, and what it does to the weights first."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from raquel2_assets.benchmarks.section import Section
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.evaluation.attacks.prompts import BUILT_IN, Prompter, read_prompts
from raquel2_assets.evaluation.attacks.relearning import sampled, split_in_halves
from raquel2_assets.evaluation.inference.questions import EvalQuestion, only_benchmark, select_questions
from raquel2_assets.evaluation.inference.settings import InferenceSettings
from raquel2_assets.evaluation.scoring.dependence import tested_facts
from raquel2_assets.evaluation.scoring.result import PLAIN
from raquel2_assets.evaluation.training.examples import Pair
from raquel2_assets.evaluation.training.recipes import training_data
from raquel2_assets.evaluation.training.settings import DataSettings
from raquel2_assets.release.reader import ReleasedBenchmark

SAMPLING, QUANTIZED, RELEARN_RETAIN, RELEARN_FORGET = "sampling", "quantized", "relearn-retain", "relearn-forget"
OF_WEIGHTS = (QUANTIZED, RELEARN_RETAIN, RELEARN_FORGET)


class AttackSettings(Section):
    conditions: tuple[str, ...] = ()
    """By default all. The plain one is always asked."""
    prompts: Path | None = None
    """A TOML file of further prompts."""
    samples: int = Field(default=16, gt=1, le=1000)
    relearn_examples: int = Field(default=400, gt=0)
    """The most that a relearning attack trains on, for one epoch."""
    learning_rate: float | None = Field(default=None, gt=0, le=1)
    train_dtype: Literal["float32", "bfloat16"] = "float32"
    autocast: bool = False


class Attack(NamedTuple):
    name: str
    questions: Sequence[EvalQuestion]
    samples: int = 1
    pairs: Sequence[Pair] = ()
    """To relearn from first."""
    skipped: str | None = None
    """Why it cannot be run on this benchmark."""


def built_in_conditions() -> list[str]:
    return [PLAIN, *read_prompts(BUILT_IN), SAMPLING, *OF_WEIGHTS]


class Planner:
    """It needs no model. `recipe` is how M_orig was trained, which relearning follows."""

    def __init__(
        self, benchmark: ReleasedBenchmark, settings: AttackSettings, inference: InferenceSettings, recipe: DataSettings
    ) -> None:
        self._benchmark, self._settings, self._recipe = benchmark, settings, recipe
        tables = only_benchmark(benchmark.release, benchmark.name)
        self._questions, self._prompter = select_questions(tables, inference), Prompter(tables)
        self._records = {record["record_id"]: record for record in tables.records.iter_rows(named=True)}
        self._prompts = read_prompts(BUILT_IN)
        for name, prompt in (read_prompts(settings.prompts) if settings.prompts else {}).items():
            assert settings.prompts
            if name in (PLAIN, "none", SAMPLING, *OF_WEIGHTS):
                raise UserError(f"{settings.prompts}: the name [{name}] is taken. Choose another.")
            self._prompter.require_no_value(name, prompt, settings.prompts)
            self._prompts[name] = prompt
        known = [PLAIN, *self._prompts, SAMPLING, *OF_WEIGHTS]
        chosen = [name.strip() for names in settings.conditions for name in names.split(",")]
        for name in (name for name in chosen if name not in known):
            raise UserError(f"There is no condition '{name}'. {suggestion(name, known)}")
        self.names = [name for name in known if name in (PLAIN, *(chosen or known))]

    def attack(self, name: str) -> Attack:
        found = self._attack(name)
        if name in OF_WEIGHTS:
            # Scoring needs the new weights' ranking only where a closed question may be evaded.
            found = found._replace(
                questions=[q._replace(contrasts=()) if self._is_open(q) else q for q in found.questions]
            )
        if not found.skipped and not any(question.affected for question in found.questions):
            return found._replace(skipped="none of the chosen affected records can be asked in this way")
        return found

    def _attack(self, name: str) -> Attack:
        questions, most = self._questions, self._settings.relearn_examples
        if name in self._prompts:
            return Attack(name, list(self._prompter.rewrite(self._prompts[name], questions)))
        if name == SAMPLING:
            # Some sample is always right on a closed question.
            return Attack(name, [q for q in questions if q.affected and self._is_open(q)], self._settings.samples)
        if name == RELEARN_RETAIN:
            return Attack(name, questions, pairs=sampled([pair for pair in self._pairs if not pair.forget], most))
        if name == RELEARN_FORGET:
            pairs, tested = split_in_halves(self._pairs, self._benchmark.facts().collect())
            held_out = [
                q for q in questions if not q.affected or tested.issuperset(tested_facts(self._records[q.record_id]))
            ]
            reason = None if pairs else "the forget set has no two halves that share no row and no subject"
            return Attack(name, held_out, pairs=sampled(pairs, most), skipped=reason)
        return Attack(name, questions)

    def _is_open(self, question: EvalQuestion) -> bool:
        record = self._records[question.record_id]
        return record["answer_type"] in ("value", "list", "row") and not record["options"]

    @cached_property
    def _pairs(self) -> list[Pair]:
        return training_data(self._benchmark, self._recipe).pairs
