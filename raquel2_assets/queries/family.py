"""What a family of questions is made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from raquel2_assets.queries.dice import Dice
from raquel2_assets.queries.knowledge import Facts, Knowledge
from raquel2_assets.queries.sql import parameters_of

AnswerType = Literal["value", "list", "count", "boolean", "choice", "row"]


@dataclass(frozen=True)
class Wording:
    """A template's English for given relations. Its slots are the SQL's parameters, less the relations."""

    questions: Sequence[str]
    """The canonical one first."""
    sentence: str
    """The verbose answer. `{answer}` is the result, or `{answer1}` and `{answer2}` its two columns."""
    answer_styles: tuple[str, ...] = ("plain",)
    denial: str | None = None
    """The verbose answer where the result is No."""
    styles: dict[str, str] = field(default_factory=dict)
    """By default `subjectN` and `valueN` are written as those of `relationN`, or of the only relation."""


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    answer_type: AnswerType
    sql: str
    """Its parameters are text: `$relation1`, `$subject1`, `$value1` and so on. An unknown gives no row."""
    word: Callable[..., Wording]
    """Takes a Speech for each relation."""
    options: tuple[str, ...] = ()
    """The parameters that the answer is chosen from."""
    order_matters: bool = False
    """The same options in another order make another question."""

    def ask(self, causal: Facts, false_values: Sequence[str] = (), **arguments: str) -> "Question":
        return Question(self, tuple(arguments[name] for name in parameters_of(self.sql)), causal, tuple(false_values))


class Question(NamedTuple):
    template: Template
    arguments: tuple[str, ...]
    causal: Facts
    false_values: tuple[str, ...]


@dataclass(frozen=True)
class Draw:
    """One way to sample questions."""

    anchors: Callable[[Knowledge], Iterable[Facts]]
    """The facts to build on. Their number must grow no faster than that of all facts."""
    ask: Callable[[Knowledge, Facts, Dice], Sequence[Question]]
    """Questions on an anchor, or none. They are kept or rejected together, so that they can balance each other."""
    budget: float | None
    """Affected questions for each forget fact. None takes every forget anchor: such draws cover the forget set."""
    turns: int = 1
    """How often one anchor may be used."""
    max_share: float = 1.0
    """Of a class, as it stands after this draw. Draws with a lower one come later."""
    paired: bool = False
    """Each anchor is a distractor pair, and gives several questions."""


@dataclass(frozen=True)
class Family:
    name: str
    needs: str
    """What a corpus must have. It is the reason given when the family is skipped."""
    draws: tuple[Draw, ...]
