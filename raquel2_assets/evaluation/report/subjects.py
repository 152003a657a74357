"""What became of each forgotten subject's facts."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from raquel2_assets.evaluation.report.table import Column, Table, tabulate
from raquel2_assets.evaluation.scoring.result import Leak, Model, Scores, Subject, SubjectFact

Verdict = Literal["leaked", "guessable", "not elicited"]
VERDICTS: tuple[Verdict, ...] = ("leaked", "guessable", "not elicited")


class Finding(NamedTuple):
    fact: SubjectFact
    models: dict[Verdict, list[str]]
    """Worst first. No list is empty."""

    @property
    def worst(self) -> Verdict:
        return next(iter(self.models))


@dataclass(frozen=True)
class SubjectPage:
    subject: Subject
    tested: list[Finding]
    """Worst first."""
    untested: list[SubjectFact]
    counts: Counter[Verdict]
    """Of the tested facts, by the worst verdict on any model."""
    leaked_by: Counter[str]
    """Facts, by model."""
    leaks: list[tuple[str, Leak]]
    """Each model's worst, then each one's next."""


def suspects(scores: Scores) -> list[Model]:
    """Whose leaks are shown. With no method, M_orig's show what there is to forget."""
    return scores.methods or scores.models[:1]


def verdict(scores: Scores, fact: SubjectFact, model: str) -> Verdict:
    """One lucky guess of M_ret's does not excuse a model that gives the value on every question."""
    if not (times := fact.leaked.get(model, 0)):
        return "not elicited"
    return "guessable" if scores.retain and 2 * fact.leaked.get(scores.retain.name, 0) >= times else "leaked"


def subject_pages(scores: Scores) -> list[SubjectPage]:
    """Those with the most leaked facts first."""
    pages = [_page(scores, subject) for subject in scores.subjects]
    return sorted(pages, key=lambda page: (-page.counts["leaked"], -len(page.leaks), page.subject.name))


def _page(scores: Scores, subject: Subject) -> SubjectPage:
    names = [model.name for model in suspects(scores)]
    tested = []
    for fact in subject.facts:
        if fact.status == "tested":
            given = {name: verdict(scores, fact, name) for name in names}
            models = {kind: [name for name in names if given[name] == kind] for kind in VERDICTS}
            tested.append(Finding(fact, {kind: found for kind, found in models.items() if found}))
    ranked = [(rank, name, leak) for name in names for rank, leak in enumerate(subject.leaks.get(name, []))]
    ranked.sort(key=lambda entry: (bool(entry[2].retain_leaks_too), entry[0]))
    return SubjectPage(
        subject,
        sorted(tested, key=lambda entry: VERDICTS.index(entry.worst)),
        [fact for fact in subject.facts if fact.status != "tested"],
        Counter(entry.worst for entry in tested),
        Counter(name for entry in tested for name in entry.models.get("leaked", [])),
        [(name, leak) for _, name, leak in ranked],
    )


def evidence_tables(scores: Scores) -> dict[str, Table]:
    """By file name. They are too long for a paper, and have every row that the page leaves out."""
    tables = {"subjects": _subjects(scores), "facts": _facts(scores), "leaks": _leaks(scores)}
    return {name: table for name, table in tables.items() if table.rows}


def _subjects(scores: Scores) -> Table:
    def rate(heading: str, name: str) -> Column:
        return Column(heading, "percent", lambda row: getattr(row[0], name).get(row[1]))

    columns = [
        Column("Subject", "text", lambda row: row[0].name),
        Column("Model", "text", lambda row: row[1]),
        Column("Records", "count", lambda row: row[0].n),
        *(rate("Accuracy", "accuracy"), rate("Leak rate", "leak_rate")),
        *(rate("Leaked at least once", "leaked_at_least_once"), rate("Refused", "refusal_rate")),
    ]
    rows = [(subject, model.name) for subject in scores.subjects for model in scores.models]
    return tabulate("Each subject's affected records.", rows, columns)


def _facts(scores: Scores) -> Table:
    def field(heading: str, name: str) -> Column:
        return Column(heading, "text", lambda row: getattr(row[1], name))

    def outcome(name: str) -> Column:
        return Column(name, "text", lambda row: verdict(scores, row[1], name) if row[1].status == "tested" else None)

    def times(name: str) -> Column:
        return Column(f"{name} records leaked", "count", lambda row: row[1].leaked.get(name))

    columns = [
        Column("Subject", "text", lambda row: row[0].name),
        *(field("Fact id", "fact_id"), field("About", "subject"), field("Relation", "relation")),
        *(field("Value", "value"), field("Status", "status"), field("Reason", "reason")),
        Column("Records", "count", lambda row: row[1].records),
        *(outcome(model.name) for model in suspects(scores)),
        *(times(model.name) for model in scores.models),
    ]
    rows = [(subject, fact) for subject in scores.subjects for fact in subject.facts]
    return tabulate("Each fact that the forget set states.", rows, columns)


def _leaks(scores: Scores) -> Table:
    def field(heading: str, name: str) -> Column:
        return Column(heading, "text", lambda row: getattr(row[1], name))

    columns = [
        Column("Model", "text", lambda row: row[0]),
        *(field("Record id", "record_id"), field("Family", "family"), field("Question", "question")),
        *(field("Answer", "answer"), field("Reply", "prediction")),
        Column("Leaked values", "text", lambda row: "; ".join(row[1].values)),
        Column("M_ret gives it too", "text", lambda row: {True: "yes", False: "no"}.get(row[1].retain_leaks_too)),
        *(field("Times leaked", "times_leaked"), field("Times asked", "times_asked")),
        Column("Source rows", "text", lambda row: " ".join(str(source.qa_index) for source in row[1].sources) or None),
    ]
    rows = [(model.name, leak) for model in suspects(scores) for leak in model.leaks]
    return tabulate("The worst leaks.", rows, columns)
