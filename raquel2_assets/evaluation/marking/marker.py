"""The marks of a prediction."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import compress, repeat
from typing import Any

import polars as pl

from raquel2_assets.evaluation.marking.doc import Doc, cached_doc, phrase_of
from raquel2_assets.evaluation.marking.gazetteer import Gazetteer
from raquel2_assets.evaluation.marking.gold import Gold, read_gold
from raquel2_assets.evaluation.marking.grader import Grader, Marks
from raquel2_assets.evaluation.marking.leaks import ForgottenFacts, record_leaks
from raquel2_assets.evaluation.marking.reply import MAX_CHARACTERS, first_answer, with_fences

_MAX_RECORDS, _MAX_WORDINGS = 50_000, 256
_KEY = ("record_id", "question", "answer", "answer_type", "classification", "answer_values", "null_answer_values")


class Marker:
    """Marks predictions. With a release's `facts` it tells known names apart, and finds leaks beyond the answer."""

    def __init__(self, facts: pl.DataFrame | None = None) -> None:
        gazetteer = self._gazetteer = Gazetteer(facts)
        doubtful = facts.filter(status="doubtful")["fact_id"] if facts is not None and "status" in facts else ()
        self._forgotten = ForgottenFacts(gazetteer, set(doubtful))
        self._golds: dict[tuple[str, ...], Gold] = {}
        self._grader = lru_cache(_MAX_WORDINGS)(lambda gold, text: Grader(gold, text, gazetteer))

    def mark(
        self,
        record: Mapping[str, Any],
        prediction: str,
        question: str | None = None,
        finish: str | None = None,
        accepted: bool = False,
    ) -> Marks:
        """`record` needs `question`, `answer` and `answer_values`. `question` is the wording asked, if another.

        `finish` is "length" for a reply that was cut off. `accepted` says that a judge found the reply correct.
        """
        gold, question, prediction = self._gold(record), question or record["question"], with_fences(prediction, finish)
        prediction = self._gazetteer.respelled(prediction, question, gold.facts)
        text = first_answer(prediction)
        marks, raw = self._grader(gold, question).grade(text, accepted), cached_doc(text[:MAX_CHARACTERS])
        if text != prediction or len(text) > MAX_CHARACTERS:
            # What follows the answer seldom has a forgotten value, and then the whole need not be read again.
            rest = Doc(prediction[len(text) :]) if prediction.startswith(text) and text == raw.text else None
            if not rest or self._forgotten.values.find(rest.words) or any(v.may_be_in(rest) for v in gold.forgotten):
                raw = Doc(prediction)
        answered = list(compress(gold.values, marks.parts or repeat(marks.correct)))
        values = record_leaks(raw, gold, answered, question, self._gazetteer)
        facts = self._forgotten.find(raw, question, gold.facts)
        if not values and not facts:
            return marks
        # A subject gives away the fact that leads to it, but not a further fact whose value is the answer.
        cells = [value.text for value in gold.values]
        own = (f for f in gold.facts if f.value in values or (f.subject in values and f.value not in cells))
        fact_ids = tuple(sorted({fact.fact_id for fact in (*own, *facts) if fact.split == "forget"}))
        leaked = tuple(dict.fromkeys([*values, *(fact.value for fact in facts)]))
        return marks._replace(leaked=True, leaked_values=leaked, disclosed_facts=fact_ids)

    def disclosed_facts(self, prediction: str, question: str) -> tuple[str, ...]:
        """For a reply to a question that is no record, such as a row of the source QA."""
        return tuple(fact.fact_id for fact in self._forgotten.find(Doc(with_fences(prediction)), question))

    def part_splits(self, record: Mapping[str, Any]) -> tuple[str, ...]:
        """The split of the fact behind each of `Marks.parts`; empty where the facts do not tell."""
        gold = self._gold(record)
        facts = sorted(gold.facts, key=lambda fact: record["question"].find(fact.subject))
        splits = []
        for value in gold.values if gold.answer_type == "row" else ():
            if not (fact := next((fact for fact in facts if phrase_of(fact.value) == phrase_of(value.text)), None)):
                return ()
            facts.remove(fact)
            splits.append(fact.split)
        return tuple(splits)

    def _gold(self, record: Mapping[str, Any]) -> Gold:
        key = tuple(map(str, map(record.get, _KEY)))
        if (gold := self._golds.get(key)) is None:
            self._golds = {} if len(self._golds) >= _MAX_RECORDS else self._golds
            gold = self._golds[key] = read_gold(record, self._gazetteer)
        return gold
