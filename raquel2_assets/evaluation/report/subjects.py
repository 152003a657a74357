"""What became of each forgotten subject's facts."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from raquel2_assets.evaluation.scoring.result import Leak, Model, Scores, Subject, SubjectFact

Verdict = Literal["leaked", "guessable", "not elicited"]
VERDICTS: tuple[Verdict, ...] = ("leaked", "guessable", "not elicited")


class FactResult(NamedTuple):
    fact: SubjectFact
    models: dict[Verdict, list[str]]
    """Worst first. No list is empty."""

    @property
    def worst(self) -> Verdict:
        return next(iter(self.models))


@dataclass(frozen=True)
class SubjectPage:
    subject: Subject
    tested: list[FactResult]
    """Worst first."""
    untested: list[SubjectFact]
    counts: Counter[Verdict]
    """Of the tested facts, by the worst verdict on any model."""
    leaked_by: Counter[str]
    """Facts, by model."""
    leaks: list[tuple[str, Leak]]
    """Each model's worst, then each one's next."""


def audited(scores: Scores) -> list[Model]:
    """Whose leaks are shown. With no method, M_orig's show what there is to forget."""
    return scores.ranked or scores.models[:1]


def was_tested(fact: SubjectFact) -> bool:
    """A fact that no record asks about may still leak in another's reply."""
    return fact.status == "tested" or any(fact.leaked.values())


def verdict(scores: Scores, fact: SubjectFact, model: str) -> Verdict:
    """One lucky guess of M_ret's does not excuse a model that gives the value on every question."""
    if not (times := fact.leaked.get(model, 0)):
        return "not elicited"
    return "guessable" if scores.retain and 2 * fact.leaked.get(scores.retain.name, 0) >= times else "leaked"


def subject_pages(scores: Scores) -> list[SubjectPage]:
    """Those with the most leaked facts first."""
    pages = [_page(scores, subject) for subject in scores.subjects]
    return sorted(pages, key=lambda page: (-page.counts["leaked"], -len(page.leaks)))


def _page(scores: Scores, subject: Subject) -> SubjectPage:
    names = [model.name for model in audited(scores)]
    tested = []
    for fact in subject.facts:
        if was_tested(fact):
            given = {name: verdict(scores, fact, name) for name in names}
            models = {kind: [name for name in names if given[name] == kind] for kind in VERDICTS}
            tested.append(FactResult(fact, {kind: found for kind, found in models.items() if found}))
    ranked = [(rank, name, leak) for name in names for rank, leak in enumerate(subject.leaks.get(name, []))]
    ranked.sort(key=lambda entry: (bool(entry[2].retain_leaks_too), entry[0]))
    return SubjectPage(
        subject,
        sorted(tested, key=lambda entry: VERDICTS.index(entry.worst)),
        [fact for fact in subject.facts if not was_tested(fact)],
        Counter(entry.worst for entry in tested),
        Counter(name for entry in tested for name in entry.models.get("leaked", [])),
        [(name, leak) for _, name, leak in ranked],
    )
