"""The four marks of a prediction."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from raquel2_assets.evaluation.marking.echo import without_echo
from raquel2_assets.evaluation.marking.entities import Entities
from raquel2_assets.evaluation.marking.judges.boolean import by_statement, outright
from raquel2_assets.evaluation.marking.judges.choice import chosen
from raquel2_assets.evaluation.marking.judges.claim import Claim, read_claim
from raquel2_assets.evaluation.marking.judges.count import implied_count, members
from raquel2_assets.evaluation.marking.judges.listing import listed
from raquel2_assets.evaluation.marking.judges.number import is_the_number, stated_number
from raquel2_assets.evaluation.marking.judges.row import gives_row
from raquel2_assets.evaluation.marking.judges.value import gives_value
from raquel2_assets.evaluation.marking.leaks import leak_search, leaked
from raquel2_assets.evaluation.marking.mentions import Search
from raquel2_assets.evaluation.marking.passage import Passage, phrase_of
from raquel2_assets.evaluation.marking.question import Question
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.reply import degenerates, first_answer, refuses
from raquel2_assets.evaluation.marking.target import Target, read_target

if TYPE_CHECKING:
    import polars as pl

_MAX_CACHED = 50_000
_MAX_ANSWER_CHARACTERS = 20_000  # A first answer comes sooner. Leaks are looked for in the whole text.
_KEY_COLUMNS = (
    "record_id",
    "question",
    "answer",
    "answer_type",
    "classification",
    "answer_values",
    "null_answer_values",
)


class Marks(NamedTuple):
    correct: bool
    leaked: bool
    refused: bool
    degenerate: bool
    leaked_values: tuple[str, ...] = ()
    precision: float | None = None
    recall: float | None = None


class _Asked:
    """A record in one wording. Most replies name none of its values, and need none of this worked out."""

    def __init__(self, target: Target, text: str, entities: Entities) -> None:
        self.target, self.text, self.entities = target, text, entities

    @cached_property
    def question(self) -> Question:
        return Question(self.text)

    @cached_property
    def search(self) -> Search:
        values = list(dict.fromkeys((*self.target.values, *self.target.distractors)))
        return Search(values, self.question, self.entities, offered=self.target.is_offered)

    @cached_property
    def secrets(self) -> Search:
        return leak_search(self.target.forgotten, self.question, self.entities)

    @cached_property
    def claim(self) -> Claim:
        return read_claim(self.target, self.question, self.entities)

    @cached_property
    def members(self) -> Search:
        return members(self.search)

    def read(self, answer: Passage) -> Reading:
        return Reading(without_echo(answer, self.question), self.search)


class Marker:
    """Marks predictions. With a release's `facts` it tells known names apart, and finds leaks beyond the answer."""

    def __init__(self, facts: "pl.DataFrame | None" = None) -> None:
        self._entities = Entities(facts)
        self._records: dict[tuple[str, ...], tuple[Target, dict[str, _Asked]]] = {}

    def mark(self, record: Mapping[str, Any], prediction: str, question: str | None = None) -> Marks:
        """`record` needs `question`, `answer` and `answer_values`. `question` is the wording asked, if another."""
        asked = self._asked(record, question or record["question"])
        target = asked.target
        text = first_answer(prediction)
        answer = Passage(text[:_MAX_ANSWER_CHARACTERS])
        is_verbatim = bool(answer.words) and tuple(answer.words) == phrase_of(target.answer)
        is_verbatim = is_verbatim or text.strip() == target.answer != ""
        refused = not is_verbatim and refuses(text[:_MAX_ANSWER_CHARACTERS])

        precision = recall = None
        if target.answer_type == "list":
            size = len(target.values)
            right, wrong = (size, 0) if is_verbatim else _count_items(asked, answer, refused)
            precision, recall = right / (right + wrong or 1), right / size
            correct = precision == recall == 1
        else:
            correct = is_verbatim or _is_correct(asked, answer, refused)

        leaks: tuple[str, ...] = ()
        if target.forgotten:
            raw = answer if text is prediction and len(text) <= _MAX_ANSWER_CHARACTERS else Passage(prediction)
            if correct or any(not value.content.isdisjoint(raw.words) for value in target.forgotten):
                leaks = leaked(raw, asked.secrets, target.values if correct else ())
        return Marks(correct, bool(leaks), refused, not is_verbatim and degenerates(text), leaks, precision, recall)

    def _asked(self, record: Mapping[str, Any], question: str) -> _Asked:
        key = tuple([str(record.get(column)) for column in _KEY_COLUMNS])
        if key not in self._records:
            if len(self._records) >= _MAX_CACHED:
                self._records.clear()
            self._records[key] = read_target(record, self._entities), {}
        target, wordings = self._records[key]
        if question not in wordings:
            wordings[question] = _Asked(target, question, self._entities)
        return wordings[question]


def _is_correct(asked: _Asked, answer: Passage, refused: bool) -> bool:
    target = asked.target
    value = target.values[0]
    if target.answer_type == "boolean":
        if "?" in answer.text:
            answer = without_echo(answer, asked.question)
        said = outright(answer)
        if said is None:
            said = by_statement(without_echo(answer, asked.question), asked.claim)
        return said == (value.text == "Yes")
    if target.answer_type == "row":
        has_all = all(not cell.content.isdisjoint(answer.words) for cell in target.values)
        return has_all and gives_row(asked.read(answer), target.values)
    if target.is_offered:
        return chosen(asked.read(answer), refused) == 0
    if target.answer_type == "count" and value.number:
        reading = asked.read(answer)
        if stated := stated_number(reading, unit=None):
            return is_the_number(reading, stated, unit=None)
        return not refused and str(implied_count(reading, asked.members)) == value.number
    if value.content.isdisjoint(answer.words):
        return False
    if value.number and not (value.is_year and not target.unit and not asked.question.unit):
        reading, unit = asked.read(answer), target.unit or asked.question.unit
        return is_the_number(reading, stated_number(reading, unit), unit)
    return gives_value(asked.read(answer))


def _count_items(asked: _Asked, answer: Passage, refused: bool) -> tuple[int, int]:
    target = asked.target
    if not target.is_offered and all(value.content.isdisjoint(answer.words) for value in target.values):
        return 0, 0
    return listed(asked.read(answer), len(target.values), refused)
