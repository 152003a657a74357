"""What a proposer gives: unchecked statements, each tied to one row."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import EntityKind, Relation
from raquel2_assets.english.sentences import Field, Span
from raquel2_assets.sources.choice_rows import ChoiceRow, choice_rows

PROSE_METHODS = ("rules", "model")
"""These take names out of running text, where one thing goes by several. Other extractors give values exactly."""
CORRECT_CHOICE = "correct_choice"
"""The relation between a multiple-choice question and its answer."""
VERBATIM_METHODS = ("choice", "table")
"""These take a value as the source gives it, and read no English."""


class Row(NamedTuple):
    qa_index: int
    question: str
    answer: str
    split: str
    subject: str | None
    usable: bool
    choices: ChoiceRow | None = None
    """Where it can be asked with them, usable alone or not."""

    @property
    def fields(self) -> tuple[tuple[Field, str], ...]:
        """The answer comes first, as the better place to point a reader to."""
        return (("answer", self.answer), ("question", self.question))


class Candidate(NamedTuple):
    subject: str
    relation: str
    value: str
    qa_index: int
    span: Span | None = None
    """Where the row has the value. Grounding finds it for an extractor that cannot say."""
    method: str = "rules"
    vague: bool = False
    """The row has only a less specific form of the value: "engineer" for "civil engineer"."""
    doubt: str | None = None
    """Why a validator would have refused it, had the user not given it."""


class Rejection(NamedTuple):
    subject: str
    relation: str
    value: str
    qa_index: int | None
    reason: str
    correction: int | None = None


class Gap(NamedTuple):
    subject: str
    relation: str
    qa_index: int
    value: str = ""
    """What the row seems to state, if known. The gap closes where another row gives that value."""


@dataclass
class Proposals:
    """All that a proposer made of a corpus."""

    candidates: list[Candidate] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    about: list[tuple[int, str]] = field(default_factory=list)
    """(row, subject) for rows that are about a subject, whether or not they spell out its name."""
    entities: dict[str, EntityKind] = field(default_factory=dict)
    relations: dict[str, Relation] = field(default_factory=dict)
    """Those that the extractor found. A declared one of the same name takes precedence."""

    def add_notes(self, other: "Proposals") -> None:
        """All of the other's but its candidates, which must be validated first."""
        self.rejected += other.rejected
        self.gaps += other.gaps
        self.about += other.about
        self.entities = other.entities | self.entities
        self.relations = other.relations | self.relations

    def reject_where(self, why_not: Callable[[Candidate], str | None]) -> None:
        """Move to `rejected` each candidate for which there is a reason."""
        judged = [(candidate, why_not(candidate)) for candidate in self.candidates]
        self.candidates = [candidate for candidate, reason in judged if not reason]
        self.rejected += [rejection(candidate, reason) for candidate, reason in judged if reason]

    def drop_rows(self, qa_indices: Container[int | None]) -> None:
        self.candidates = [candidate for candidate in self.candidates if candidate.qa_index not in qa_indices]
        self.rejected = [rejection for rejection in self.rejected if rejection.qa_index not in qa_indices]

    def added_to(self, vocabulary: Vocabulary) -> Vocabulary:
        found = {"entities": self.entities | vocabulary.entities, "relations": self.relations | vocabulary.relations}
        return vocabulary.model_copy(update=found)


def rejection(candidate: Candidate, reason: str) -> Rejection:
    return Rejection(candidate.subject, candidate.relation, candidate.value, candidate.qa_index, reason)


def no_fact(row: Row, reason: str) -> Rejection:
    return Rejection(row.subject or "", "", "", row.qa_index, reason)


def read_rows(qa: pl.DataFrame) -> dict[int, Row]:
    """The rows by `qa_index`, in that order."""
    table = qa.sort("qa_index").select(
        "qa_index",
        pl.col("question", "answer").fill_null(""),
        "split",
        pl.col("subject").cast(pl.String) if "subject" in qa.columns else pl.lit(None).alias("subject"),
        pl.col("usable_standalone").fill_null(True),
    )
    choices = choice_rows(qa)
    return {cells[0]: Row._make((*cells, choices.get(cells[0]))) for cells in table.iter_rows()}
