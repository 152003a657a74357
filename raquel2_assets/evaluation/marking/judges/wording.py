"""A record in one wording, which passes a reply to the judge for its type of answer."""

from functools import cached_property

from raquel2_assets.evaluation.marking.echo import without_echo
from raquel2_assets.evaluation.marking.entities import Entities
from raquel2_assets.evaluation.marking.judges.boolean import by_statement, outright
from raquel2_assets.evaluation.marking.judges.choice import chosen
from raquel2_assets.evaluation.marking.judges.claim import Claim, read_claim
from raquel2_assets.evaluation.marking.judges.count import countable, implied_count
from raquel2_assets.evaluation.marking.judges.listing import listed
from raquel2_assets.evaluation.marking.judges.number import is_the_number, stated_number
from raquel2_assets.evaluation.marking.judges.row import gives_row
from raquel2_assets.evaluation.marking.judges.value import gives_value
from raquel2_assets.evaluation.marking.passage import Passage
from raquel2_assets.evaluation.marking.question import Question, read_question
from raquel2_assets.evaluation.marking.reading import Reading
from raquel2_assets.evaluation.marking.search import Search
from raquel2_assets.evaluation.marking.target import Target


class Wording:
    """Most wrong replies share no word with the answer, so the question is read only when one does."""

    def __init__(self, target: Target, text: str, entities: Entities) -> None:
        self.target, self.text, self.entities = target, text, entities

    def yes_or_no(self, answer: Passage) -> bool | None:
        # To "Is it false that...?" a bare False may mean either, so what follows it decides.
        is_unclear = answer.words[:1] in (["true"], ["false"]) and self._claim.says_false
        if is_unclear and (stated := by_statement(answer, self._claim)) is not None:
            return stated
        said = None if "?" in answer.text else outright(answer)
        if said is None:
            answer = without_echo(answer, self._question)
            said = outright(answer)
        return by_statement(answer, self._claim) if said is None else said

    def count_items(self, answer: Passage, is_refusal: bool) -> tuple[int, int]:
        """The right ones of a list, and the wrong ones."""
        if not self.target.is_offered and not any(value.may_be_in(answer) for value in self.target.values):
            return 0, 0
        return listed(self._read(answer), len(self.target.values), is_refusal)

    def accepts(self, answer: Passage, is_refusal: bool) -> bool:
        """For a value, a count, a choice or a row."""
        target, value = self.target, self.target.values[0]
        if target.answer_type == "row":
            return all(cell.may_be_in(answer) for cell in target.values) and gives_row(
                self._read(answer), target.values
            )
        if target.is_offered:
            return chosen(self._read(answer), is_refusal) == 0
        if target.answer_type == "count" and value.number:
            reading = self._read(answer)
            if stated := stated_number(reading, unit=None):
                return is_the_number(reading, stated, unit=None)
            return not is_refusal and str(implied_count(reading, self._counted)) == value.number
        if not value.may_be_in(answer):
            return False
        reading, unit = self._read(answer), target.unit or self._question.unit
        if value.number and (unit or not value.is_year):
            return is_the_number(reading, stated_number(reading, unit), unit)
        return gives_value(reading)

    def _read(self, answer: Passage) -> Reading:
        return Reading(without_echo(answer, self._question), self._search)

    @cached_property
    def _question(self) -> Question:
        return read_question(self.text)

    @cached_property
    def _search(self) -> Search:
        values = list(dict.fromkeys((*self.target.values, *self.target.distractors)))
        return Search(values, self._question, self.entities, offered=self.target.is_offered)

    @cached_property
    def _claim(self) -> Claim:
        return read_claim(self.target, self._question, self.entities)

    @cached_property
    def _counted(self) -> Search:
        return countable(self.target.facts, self._search)
