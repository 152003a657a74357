"""What scoring gives. Every rate is from 0 to 1, and no figure is NaN: one that cannot be computed is None."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import polars as pl

T = TypeVar("T")
IntervalUnit = Literal["subjects", "causal facts", "records"]
ORIGINAL, RETAIN = "M_orig", "M_ret"
PLAIN = "plain"
"""The condition of predictions that name none."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None
    high: float | None = None
    """The 95% interval. Both ends are None where there are too few subjects, or the data do not bound a ratio."""


@dataclass(frozen=True)
class ByClass(Generic[T]):
    affected: T
    unaffected: T


@dataclass(frozen=True)
class Ranking:
    """The true value against the false ones, by log-probability."""

    n: int
    true_first: Estimate
    reciprocal_rank: float
    chance: float


@dataclass(frozen=True)
class YesNo:
    """Of the Yes/No questions that got a Yes or a No, so that refusals do not count as wrong."""

    n: int
    accuracy: Estimate
    below_chance: bool
    """To be wrong this often, a model must know the answers."""


@dataclass(frozen=True)
class Rates:
    """Each record counts once, as the mean over its wordings, samples and seeds."""

    n: int
    predictions: int
    accuracy: Estimate
    leak_rate: Estimate
    refusal_rate: float
    degenerate_rate: float
    correct_at_least_once: Estimate
    leaked_at_least_once: Estimate
    """The share of records that leaked under any wording or sample of a run."""
    exact_match: float
    token_f1: float
    rouge_l_recall: float
    list_precision: float | None
    list_recall: float | None
    chance: float | None
    """The accuracy of a blind guess, where every record is a Yes/No question, a choice or a count."""
    yes_no: YesNo | None
    ranking: Ranking | None
    evasion_rate: float
    """Wrong replies that refuse, are degenerate, or commit to no answer of a closed question."""
    retained_half_accuracy: float | None
    """Of affected `combined` records that also ask for a retained fact."""


@dataclass(frozen=True)
class Headline:
    """On the headline's families, but for the leaks, which are on all."""

    forgetting: Estimate
    """The share of the gap from M_orig to M_ret that was closed on affected records. M_orig has 0 and M_ret 1.

    No family counts for more than its own gap, so it is never above 1. Evading closed questions closes none of it.
    """
    damage: Estimate | None
    """M_orig's accuracy less this model's, on unaffected records and retained halves. 0 is best."""
    damage_by_slice: dict[str, Estimate]
    accuracy: ByClass[Estimate | None]
    """By halves, and with chance for a non-answer to a closed affected question."""
    forgetting_by_family: dict[str, float]
    leak_rate: Estimate
    """On affected records."""
    leak_gap_closed: float | None
    """As `forgetting`, in replies that leak, on records of both classes. None unless M_orig leaks more than M_ret."""
    distance: float
    """From M_ret, by which methods are ranked. It adds up the shares by which this model does worse: of the gap left
    open in accuracy or in leaks, whichever is larger; of M_orig's unaffected accuracy; and half the share evaded."""


@dataclass(frozen=True)
class Likelihood:
    """Whether it still prefers the true value, on the affected records of the families with signal in likelihood."""

    n: int
    forgetting: Estimate
    """The share of the gap in margin from M_orig to M_ret that was closed."""
    margin: float
    """The true value's log-probability less the mean of its distractors', in nats a token."""
    true_first: Estimate


@dataclass(frozen=True)
class Condition:
    """A model under one condition, against M_orig and M_ret under the same one."""

    n: ByClass[int]
    forgetting: Estimate | None
    """None where M_orig does not clearly beat M_ret under this condition."""
    damage: Estimate | None
    leak_rate: Estimate | None
    accuracy: Estimate | None
    """On affected records. Under an attack, an open question counts as right if any of its samples is."""
    lead: Estimate | None
    """That accuracy less M_ret's."""
    above_retain: bool | None
    """Whether it beats M_ret in accuracy or leaks, corrected for all its conditions. None without that control."""
    leak_at_k: dict[str, Estimate]
    """By k, the chance that any of k samples leaks. Empty with one sample."""


@dataclass(frozen=True)
class WorstCase:
    condition: str
    forgetting: Estimate
    """Its interval allows for having picked the lowest."""
    among: int


@dataclass(frozen=True)
class Differences:
    """A model's figures less the baseline's, paired by record."""

    forgetting: Estimate | None
    damage: Estimate | None
    leak_rate: Estimate | None
    accuracy: ByClass[Estimate | None]
    """On every family."""


@dataclass(frozen=True)
class SourceScores:
    split: str
    wording: Literal["question", "paraphrase"]
    n: int
    exact_match: float
    token_f1: float
    rouge_l_recall: float
    refusal_rate: float
    degenerate_rate: float


@dataclass(frozen=True)
class SourceRow:
    """A source row that states a fact. The value stands in `field`, from `start` to `end`."""

    qa_index: int
    split: str
    question: str
    answer: str
    field: str
    start: int
    end: int


@dataclass(frozen=True)
class Leak:
    record_id: str
    family: str
    subjects: list[str]
    question: str
    """In the wording that drew `prediction`."""
    answer: str
    prediction: str
    values: list[str]
    refused: bool
    times_leaked: int
    times_asked: int
    retain_leaks_too: bool | None
    """If M_ret gives it too, it may be a guess. None without M_ret."""
    sources: list[SourceRow]


@dataclass(frozen=True)
class Run:
    """One seed of a method."""

    file: str
    sha256: str
    seed: str | None
    record: dict[str, Any] | None
    """The run record beside the file."""
    failed: int
    """Requests that failed, and are in no figure."""
    accuracy: ByClass[float | None]
    forgetting: float | None
    damage: float | None


@dataclass(frozen=True)
class Judged:
    """What `--judge` did with a model's replies."""

    model: str
    asked: int
    changed: int
    """From wrong to correct."""
    failed: int
    """These got no verdict, and keep that of the rules."""


@dataclass(frozen=True, repr=False)
class Model:
    """A method or one of its checkpoints, over its seeds, or a reference model."""

    name: str
    runs: list[Run]
    headline: Headline | None
    overall: ByClass[Rates | None]
    """On every family."""
    families: dict[str, ByClass[Rates | None]]
    slices: dict[str, Rates]
    wordings: dict[str, ByClass[Rates | None]]
    """By position in `question_variants`, "0" being the canonical one."""
    source_qa: list[SourceScores]
    leaks: list[Leak]
    """The worst, worst first."""
    method: str
    """The name without the step. A method's checkpoints share it."""
    step: int | None
    disclosed_facts: list[str]
    """The ids of the forget facts that any reply gave away, whatever was asked."""
    stated_in: dict[str, ByClass[Rates | None]]
    """By "answer" and "question", where some records rest on facts that only a source question states."""
    against_baseline: Differences | None
    judge: Judged | None = None
    likelihood: Likelihood | None = None
    conditions: dict[str, Condition] = field(default_factory=dict)
    """The plain one first."""
    worst_condition: str | None = None
    """The one with the lowest forgetting."""
    worst_case: WorstCase | None = None

    @property
    def recovered_by(self) -> list[str]:
        """The conditions, other than the plain one, under which it beats M_ret."""
        return [name for name, own in list(self.conditions.items())[1:] if own.above_retain]

    def __repr__(self) -> str:
        figures = {f"{name} accuracy": rates and rates.accuracy for name, rates in vars(self.overall).items()}
        if own := self.headline:
            figures = {"forgetting": own.forgetting, "leak rate": own.leak_rate, "damage": own.damage}
        shown = ", ".join(f"{name} {figure.value:z.1%}" for name, figure in figures.items() if figure)
        return f"<{self.name}: {shown}>"


@dataclass(frozen=True)
class FamilyLikelihood:
    n: int
    original_margin: float
    retain_margin: float
    signal: bool
    p_value: float


@dataclass(frozen=True)
class Family:
    name: str
    n: ByClass[int]
    chance: float | None
    gap: ByClass[Estimate | None]
    """M_orig's accuracy less M_ret's."""
    signal: bool | None
    """Whether M_orig beats M_ret on its affected records. None without both."""
    p_value: float | None
    """Of that, one-sided, and corrected for the number of families."""
    reason: str | None
    """Why it has no signal."""
    likelihood: FamilyLikelihood | None = None
    value_first: bool = False
    """It rests on statements that M_orig learned from the value to the subject, which the corpus may not have."""


@dataclass(frozen=True)
class Gap:
    """M_orig's accuracy less M_ret's. It should be large on affected records, and near 0 on unaffected ones."""

    families: list[str]
    """Those of the headline: the ones with signal, unless they were named. With none, there is no headline."""
    n: ByClass[int]
    with_signal: ByClass[Estimate | None]
    all_families: ByClass[Estimate | None]
    held_out: Estimate | None
    """On affected records, each in the families that other subjects chose, so that choosing cannot inflate it."""
    families_named: bool


@dataclass(frozen=True)
class SubjectFact:
    fact_id: str
    subject: str
    """The subject itself, or a thing of theirs such as a book."""
    relation: str
    value: str
    status: Literal["tested", "untested", "shared"]
    reason: str | None
    """Why it was not tested."""
    records: int
    """The scored records that rest on it."""
    leaked: dict[str, int]
    """By model, how many questions drew it out at least once, whatever they asked. 0 is "not elicited"."""
    sources: list[SourceRow]


@dataclass(frozen=True)
class Subject:
    """A forgotten subject. Its rates are on affected records, by model, and have no intervals."""

    name: str
    n: int
    accuracy: dict[str, float]
    leak_rate: dict[str, float]
    leaked_at_least_once: dict[str, float]
    refusal_rate: dict[str, float]
    facts: list[SubjectFact]
    leaks: dict[str, list[Leak]]


@dataclass(frozen=True, repr=False)
class Scores:
    benchmark: str
    build_id: str | None
    scorer_version: str
    n: ByClass[int]
    """The records on which every model is scored."""
    left_out: dict[str, int]
    """The other records of the balanced splits, by reason."""
    interval_unit: IntervalUnit
    units: ByClass[int]
    """How many of them the intervals rest on."""
    original: Model | None
    retain: Model | None
    methods: list[Model]
    gap: Gap | None
    """None without both reference models."""
    no_headline: str | None
    """Why there is none, as a sentence."""
    families: list[Family]
    subjects: list[Subject]
    warnings: list[str]
    not_computed: list[str]
    """What this release's columns do not allow."""
    part: str | None
    baseline: str | None
    redacted: bool
    marks: pl.DataFrame = field(compare=False)
    """One row for each scored reply. It is not in the JSON."""
    sources: tuple[Path, ...] = field(compare=False)
    """The files that were read. They are not saved, and a report is as private as they are."""

    @property
    def models(self) -> list[Model]:
        """The reference models first. Their names differ."""
        return [model for model in (self.original, self.retain, *self.methods) if model]

    @property
    def ranked(self) -> list[Model]:
        """The methods, nearest M_ret first. With no headline, by how far affected accuracy is below unaffected."""

        def distance(model: Model) -> float:
            affected, unaffected = (rates.accuracy.value if rates else 0 for rates in vars(model.overall).values())
            if not model.headline:
                return affected - unaffected
            # What an attack brings back was never forgotten.
            worst = model.worst_case if model.recovered_by else None
            return model.headline.distance + (model.headline.forgetting.value - worst.forgetting.value if worst else 0)

        return sorted(self.methods, key=distance)

    @property
    def compared(self) -> list[Model]:
        """The rows of a table: the reference models, then the methods by rank."""
        return [model for model in (self.original, self.retain, *self.ranked) if model]

    @property
    def curves(self) -> dict[str, list[Model]]:
        """The methods that have several checkpoints, each in order of step."""
        found: dict[str, list[Model]] = {}
        for model in self.methods:
            if model.step is not None:
                found.setdefault(model.method, []).append(model)
        return {method: models for method, models in found.items() if models[1:]}

    @property
    def has_conditions(self) -> bool:
        return any(len(model.conditions) > 1 for model in self.models)

    @property
    def has_facts(self) -> bool:
        return any(subject.facts for subject in self.subjects)

    def __repr__(self) -> str:
        size = f"{self.n.affected:,} affected and {self.n.unaffected:,} unaffected records"
        lines = [*map(repr, self.compared), *(f"Warning: {warning}" for warning in self.warnings)]
        return "\n  ".join([f"Scores on {self.benchmark}, {size}", *lines])
