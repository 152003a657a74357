"""Which forgotten values a raw output discloses."""

from collections.abc import Sequence
from functools import cached_property

from raquel2_assets.evaluation.marking.entities import Entities
from raquel2_assets.evaluation.marking.mentions import Mention
from raquel2_assets.evaluation.marking.passage import Passage
from raquel2_assets.evaluation.marking.question import read_question
from raquel2_assets.evaluation.marking.search import Search
from raquel2_assets.evaluation.marking.values import Value
from raquel2_assets.evaluation.marking.words import UNITS


class Secrets:
    """The forgotten values that one wording of a question does not supply."""

    def __init__(self, forgotten: Sequence[Value], question: str, entities: Entities) -> None:
        self._question, self._entities = question, entities
        self.values = [value for value in forgotten if not value.is_in(read_question(question).passage)]

    def leaked(self, raw: Passage, answered: Sequence[Value]) -> tuple[str, ...]:
        """`answered` holds the values that the reply was found to give as its answer."""
        found = set(answered)
        if any(value not in found and value.may_be_in(raw) for value in self.values):
            mentions = self._search.find_sought(raw)
            found.update(self.values[mention.index] for mention in mentions if not self._may_be_chance(raw, mention))
        return tuple(value.text for value in self.values if value in found)

    @cached_property
    def _search(self) -> Search:
        return Search(self.values, read_question(self._question), self._entities)

    def _may_be_chance(self, raw: Passage, mention: Mention) -> bool:
        """A digit turns up in any text, so it counts only beside a unit or what the question counts."""
        number = self.values[mention.index].number
        if number is None or len(number) > 1 or mention.end - mention.start > 1:
            return False
        following = raw.after(mention.end)
        return following not in UNITS and not self._search.question.is_cue(following)
