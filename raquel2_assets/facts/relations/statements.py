"""A source question with the value that answers it, and groups of those that ask the same thing."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from raquel2_assets.facts.questions.forms import Form, read_form
from raquel2_assets.facts.subjects.placement import SourceQuestion


class Found(NamedTuple):
    """Characters of an answer."""

    start: int
    end: int


class Answer(NamedTuple):
    found: Found
    method: str
    items: tuple[Found, ...] = ()
    """Where the value is known to be a list."""
    partial: bool = False
    """The row shows that the subject has further values."""


@dataclass(slots=True)
class Statement(SourceQuestion):
    answer: Answer
    form: Form
    items: list[Found] = field(default_factory=list)
    """The values to propose, settled once the row's relation is known."""

    @classmethod
    def of(cls, question: SourceQuestion, answer: Answer) -> Self:
        first = question.row.answer[slice(*(answer.items or [answer.found])[0])]
        fields = (getattr(question, name) for name in SourceQuestion.__slots__)
        return cls(*fields, answer=answer, form=read_form(first, question.asked)[0])  # type: ignore[misc]

    @property
    def found(self) -> Found:
        return self.answer.found

    @property
    def value(self) -> str:
        return self.row.answer[self.found.start : self.found.end]


@dataclass
class Group:
    statements: list[Statement]
    noun: str | None = None
    """The usual name of a common thing to ask."""
    form: Form = field(default=Form("text", "term"))
    twinned: bool = False
    """Another wording may ask the same of other subjects, so these are perhaps not all that have a value."""
    listed: bool = False
    """Some answer gave several values."""
    spare: bool = False
    """These values did not have the form of the others, and cannot be compared with them."""

    @property
    def subjects(self) -> set[str]:
        return {statement.placed.subject.lower() for statement in self.statements}
