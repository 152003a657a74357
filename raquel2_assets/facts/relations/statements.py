"""Each row as a question's shape, a subject and a value."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from raquel2_assets.english.lexicon import AUXILIARIES
from raquel2_assets.english.text import match_key
from raquel2_assets.facts.candidates import Rejection, Row
from raquel2_assets.facts.questions.asked import Asked, read_asked
from raquel2_assets.facts.questions.forms import Form, read_form
from raquel2_assets.facts.questions.shapes import direct, without_kind
from raquel2_assets.facts.questions.tidying import NoFactError, has_question_word, tidy_question
from raquel2_assets.facts.relations.typed_spans import Found
from raquel2_assets.facts.relations.values import find_value, screen_answer
from raquel2_assets.facts.subjects.placement import place_all
from raquel2_assets.facts.subjects.slots import Placed
from raquel2_assets.progress import track

PROSE_WORDS = 24
_OPEN_ENDED = re.compile(r"Why |In what ways? |How (?:has|have|does|did|do)(?! I\b)")


@dataclass(slots=True)
class Statement:
    row: Row
    placed: Placed
    shape: str
    """As a direct question, without the noun in `kind`."""
    kind: str | None
    """What the question calls its subject: "film"."""
    asked: Asked
    found: Found
    form: Form = field(default=Form("text", "term"))
    items: list[Found] = field(default_factory=list)
    """The values to candidate; with `form`, settled once the row's relation is known."""

    @property
    def value(self) -> str:
        return self.row.answer[self.found.start : self.found.end]

    def settle(self, found: Found) -> None:
        self.found = found
        self.form = read_form(self.value, self.asked)[0]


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


def no_fact(row: Row, reason: str) -> Rejection:
    return Rejection(row.subject or "", "", "", row.qa_index, reason)


def read_statements(rows: list[Row], rejected: list[Rejection]) -> list[Statement]:
    asking: list[tuple[Row, str]] = []
    for row in rows:
        try:
            if not row.usable:
                raise NoFactError("the row cannot be used on its own")
            screen_answer(row.answer)
            if row.answer.count(" ") >= PROSE_WORDS and _OPEN_ENDED.match(row.question):
                raise NoFactError("the answer is a long explanation")
            asking.append((row, tidy_question(row.question)))
        except NoFactError as error:
            rejected.append(no_fact(row, str(error)))
    placements = place_all(asking)
    subjects: dict[str, set[str]] = defaultdict(set)
    for known in filter(None, placements):
        subjects[known.shape].add(known.subject)
    uses = Counter(subject for found in subjects.values() if len(found) > 1 for subject in found)

    statements = []
    for (row, _), placed in track(zip(asking, placements, strict=True), "Reading answers", len(asking)):
        try:
            if placed is None:
                raise NoFactError("the question names no subject")
            repeated = len(subjects[placed.shape]) > 1 or uses[placed.subject] > 1
            shape, kind = without_kind(placed.shape) if repeated else (placed.shape, None)
            shape = direct(shape, len(subjects[placed.shape]) > 1)
            if shape.endswith("?") and not has_question_word(shape) and AUXILIARIES.intersection(shape.split()):
                raise NoFactError("the question does not say what it asks for")
            asked = read_asked(shape)
            if row.answer.count(" ") >= PROSE_WORDS and asked.is_vague:
                raise NoFactError("the answer is a long explanation")
            found = find_value(row.answer, placed.subject, asked, asked.want)
            if _is_given_away(row.answer[slice(*found)], row.question):
                raise NoFactError("the question holds its own answer")
            statements.append(Statement(row, placed, shape, kind, asked, found))
        except NoFactError as error:
            rejected.append(no_fact(row, str(error)))
    return statements


def _is_given_away(value: str, question: str) -> bool:
    """As in "Which is longer, the Oum or the Sarn?". A figure may well be the same as one in the question."""
    return not value[0].isdigit() and f" {match_key(value)} " in f" {match_key(question)} " and " or " in question
