"""Facts as short sentences, to be learned and then recalled before an answer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.evaluation.training.examples import Pair
from raquel2_assets.hashing import stable_hash
from raquel2_assets.llm.prompt_format import RECALL
from raquel2_assets.phrasing.grammar import enumerated
from raquel2_assets.phrasing.patterns import Fillers, render
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.phrasing.styles import in_sentence
from raquel2_assets.queries.knowledge import MAX_LIST_ITEMS

ROUNDS = 6
"""How often each fact is stated in an epoch."""
_STATEMENTS_A_TOPIC, _TOPICS_AN_EXAMPLE = 2, 2


class Statement(NamedTuple):
    topic: str
    """What it starts from, as a sentence writes it: the subject, or the value if that comes first."""
    wordings: tuple[str, ...]
    """The first is the one that is recalled."""
    fact_ids: tuple[str, ...]


class Statements:
    """Of facts that are all forgotten or all kept, so that no sentence mixes the two.

    A relation that is known only by its question has none: to state it would be to train on the test.
    """

    def __init__(self, facts: pl.DataFrame, vocabulary: Vocabulary, reverse: pl.Expr | bool = False) -> None:
        """`reverse` selects the facts that are also stated value first."""
        self._speech = cache(lambda relation: Speech(relation, vocabulary))
        # A release describes no relation that was found in a single row.
        described = pl.col("relation").is_in(list(vocabulary.relations))
        facts = facts.filter(described, status="ok").sort("relation", "subject", "value")
        backwards = facts.filter(reverse)
        self.subject_first: dict[str, Statement] = {}
        self.value_first: dict[str, Statement] = {}
        """Both are by fact id."""
        for relation, subject, values, ids in _lists(facts, "subject", "value"):
            if statement := self._from_subject(self._speech(relation), subject, values, ids):
                self.subject_first |= dict.fromkeys(ids, statement)
        for relation, value, subjects, ids in _lists(backwards, "value", "subject"):
            if statement := self._from_value(self._speech(relation), value, subjects, ids):
                self.value_first |= dict.fromkeys(ids, statement)

    def pairs(self, forget: bool = False, rounds: int = ROUNDS) -> list[Pair]:
        """Each example states a few facts of two topics, so that a fact is tied to its name and not to its context."""
        pairs = []
        for turn in range(rounds):
            for statements in (self.subject_first, self.value_first):
                groups = _shuffled_groups(dict.fromkeys(statements.values()), turn)
                for start in range(0, len(groups), _TOPICS_AN_EXAMPLE):
                    chosen = [each for group in groups[start : start + _TOPICS_AN_EXAMPLE] for each in group]
                    topics = enumerated(list(dict.fromkeys(each.topic for each in chosen)))
                    text = " ".join(_wording(each, turn) for each in chosen)
                    fact_ids = tuple(fact_id for each in chosen for fact_id in each.fact_ids)
                    pairs.append(Pair(None, f"What do you know about {topics}?", text, RECALL, forget, fact_ids))
        return pairs

    @staticmethod
    def _from_subject(speech: Speech, subject: str, values: list[str], ids: tuple[str, ...]) -> Statement | None:
        # Those that name the relation come first, since "was born in" may go on with a city, a country or a year.
        if speech.single and not values[1:]:
            patterns = [f"{phrase} is {{value}}" for phrase in speech.phrases("{subject}")]
        else:
            patterns = [f"{phrase} include {{value}}" for phrase in speech.plural_phrases("{subject}")]
        patterns.sort(key=lambda pattern: not pattern.startswith("{subject}"))
        told = speech.statements("{subject}", "{value}")
        patterns[1:1] = [pattern for pattern in told if not values[1:] or pattern.endswith(" {value}")]
        # A model reads from left to right, so it can recall a value only after its subject.
        patterns = [pattern for pattern in patterns if pattern.find("subject}") < pattern.find("value}")]
        topic = in_sentence(subject, speech.subject_style)
        fillers = Fillers(subject=topic, value=enumerated([in_sentence(each, speech.value_style) for each in values]))
        return _statement(topic, patterns, fillers, ids)

    @staticmethod
    def _from_value(speech: Speech, value: str, subjects: list[str], ids: tuple[str, ...]) -> Statement | None:
        described = [speech.description("{value}"), *(f"the one {clause}" for clause in speech.clauses("{value}"))]
        topic, named = in_sentence(value, speech.value_style), [in_sentence(s, speech.subject_style) for s in subjects]
        patterns = [f"{description} is {{subject}}" for description in described if description]
        return _statement(topic, patterns, Fillers(subject=enumerated(named), value=topic), ids)


def _statement(topic: str, patterns: list[str], fillers: Fillers, ids: tuple[str, ...]) -> Statement | None:
    wordings = tuple(dict.fromkeys(render(f"{pattern}.", fillers) for pattern in patterns))
    return Statement(topic, wordings, ids) if wordings else None


def _lists(facts: pl.DataFrame, key: str, item: str) -> Iterator[tuple[str, str, list[str], tuple[str, ...]]]:
    grouped = facts.group_by("relation", key, maintain_order=True).agg(item, "fact_id")
    for relation, name, items, ids in grouped.iter_rows():
        for start in range(0, len(items), MAX_LIST_ITEMS):
            part = slice(start, start + MAX_LIST_ITEMS)
            yield relation, name, items[part], tuple(ids[part])


def _shuffled_groups(statements: Iterable[Statement], turn: int) -> list[Sequence[Statement]]:
    by_topic = defaultdict(list)
    for statement in sorted(statements, key=lambda each: stable_hash(turn, each.wordings[0])):
        by_topic[statement.topic].append(statement)
    size = _STATEMENTS_A_TOPIC
    groups = [own[start : start + size] for own in by_topic.values() for start in range(0, len(own), size)]
    return sorted(groups, key=lambda group: stable_hash("group", turn, group[0].wordings[0]))


def _wording(statement: Statement, turn: int) -> str:
    """Every second round has the wording that is recalled. The others take turns."""
    first, *others = statement.wordings
    return others[turn // 2 % len(others)] if others and turn % 2 else first
