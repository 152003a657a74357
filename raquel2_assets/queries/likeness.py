"""How alike two one-off questions are, and so whether the answer to one is a plausible wrong answer to the other."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.lexicon import STOP_WORDS, word_set
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.text import content_words, match_key, words
from raquel2_assets.queries.knowledge import Fact

_ASKS_FOR = re.compile(
    r"\b(?:how (?:many|much|long|old|far|often)|^when|^where"
    r"|(?:what|which) (?:(?:type|kind|sort|form) of |specific |particular )?"
    r"(?!(?:is|are|was|were|do|does|did|has|have|had|can|will|would|must|of|s|best|most)\b)\w+)\b"
)
_PLAUSIBLE_ON_ANY_TOPIC = ("year", "date", "number")
_SHORTEST_TOPIC_WORD = 5
# An answer is often "about" its figure.
_LEAST_RATIO = 1.3
_MOST_RATIO = 3
_MOST_YEARS_APART = 50


@dataclass(frozen=True)
class Likeness:
    kind: tuple[Hashable, ...]
    size: int
    asks_for: str
    """What its question names: "which city". Empty for "what is"."""
    topic: frozenset[str]
    amount: float
    year: float
    is_echo: bool
    """Its question has words of its value, and so gives it away beside any other."""

    @classmethod
    def of(cls, fact: Fact, relation: Relation) -> "Likeness":
        question = match_key(next(iter(relation.english.questions), "").replace("{subject}", fact.subject))
        asks_for = found[0].replace("which ", "what ") if (found := _ASKS_FOR.search(question)) else ""
        is_number = relation.type == "number"
        amount = fact.number if is_number else float((relation.type == "text" and read_number(fact.value)) or 0)
        size = len(str(int(fact.number))) if is_number else len(fact.value.split()).bit_length()
        topic = {word for word in words(f"{question} {fact.value}") if len(word) >= _SHORTEST_TOPIC_WORD}
        kind = (relation.type, relation.unit, relation.entity, any(map(str.isdigit, fact.value)) or bool(amount))
        year = {"year": fact.number, "date": fact.number // 10_000}.get(relation.type, 0)
        is_echo = relation.type == "text" and len(content_words(fact.value) & content_words(question) - STOP_WORDS) > 1
        return cls(kind, size, asks_for, frozenset(topic - word_set("not_subject_matter")), abs(amount), year, is_echo)

    def suits(self, other: "Likeness") -> bool:
        """A nearby figure is plausible, but a person or phrase from another topic can be rejected at sight."""
        smaller, larger = sorted((self.amount, other.amount))
        if not smaller * _LEAST_RATIO <= larger <= max(smaller, 1) * _MOST_RATIO or self.is_echo or other.is_echo:
            return False
        if abs(self.year - other.year) > _MOST_YEARS_APART:
            return False
        if self.kind[0] == "person":
            return bool(self.topic & other.topic)
        if self.kind[0] in _PLAUSIBLE_ON_ANY_TOPIC:
            return True
        return self.asks_for == other.asks_for and bool(self.asks_for or self.topic & other.topic)

    def distance(self, other: "Likeness") -> tuple[bool, int]:
        return self.asks_for != other.asks_for, -len(self.topic & other.topic)
