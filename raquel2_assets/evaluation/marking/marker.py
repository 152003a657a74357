"""The marks of a prediction."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from raquel2_assets.evaluation.marking.doc import Doc, phrase_of
from raquel2_assets.evaluation.marking.gazetteer import Gazetteer
from raquel2_assets.evaluation.marking.gold import Gold, read_gold
from raquel2_assets.evaluation.marking.grader import Answer, Grader
from raquel2_assets.evaluation.marking.leaks import ForgottenFacts, record_leaks
from raquel2_assets.evaluation.marking.reply import MAX_CHARACTERS, degenerates, first_answer, refuses, with_fences

if TYPE_CHECKING:
    import polars as pl

_MAX_RECORDS, _MAX_WORDINGS = 50_000, 256
_KEY = ("record_id", "question", "answer", "answer_type", "classification", "answer_values", "null_answer_values")


class Marks(NamedTuple):
    correct: bool
    leaked: bool
    refused: bool
    degenerate: bool
    leaked_values: tuple[str, ...] = ()
    precision: float | None = None  # Of a list.
    recall: float | None = None
    said: bool | None = None  # To a Yes/No question: True for Yes, and None for neither.
    answered: bool | None = None  # Whether the reply to a Yes/No, choice or count question commits to one answer.
    parts: tuple[bool, ...] = ()  # Whether each cell of a row is right.
    disclosed_facts: tuple[str, ...] = ()  # The ids of the forget facts that leaked, asked about or not.


class Marker:
    """Marks predictions. With a release's `facts` it tells known names apart, and finds leaks beyond the answer."""

    def __init__(self, facts: "pl.DataFrame | None" = None) -> None:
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
        gold, question = self._gold(record), question or record["question"]
        grader, prediction = self._grader(gold, question), with_fences(prediction, finish)
        text = first_answer(prediction)
        doc = Doc(text[:MAX_CHARACTERS])
        # The answer itself is right, even where it reads like a refusal or has no word in it.
        is_verbatim = tuple(doc.words) == phrase_of(gold.answer) != () or prediction.strip() == gold.answer != ""
        is_right = accepted or is_verbatim
        answer = Answer(doc, is_refusal=not is_right and refuses(text))

        precision = recall = said = None
        parts: tuple[bool, ...] = ()
        verdict: bool | None
        if gold.answer_type == "list":
            right, wrong = (len(gold.values), 0) if is_right else grader.count_items(answer)
            precision, recall = right / (right + wrong or 1), right / len(gold.values)
            verdict = precision == recall == 1
        elif gold.answer_type == "row":
            parts = (True,) * len(gold.values) if is_right else grader.cells(answer)
            verdict = all(parts)
        elif gold.answer_type == "boolean":
            is_yes = gold.values[0].text == "Yes"
            said = is_yes if is_right else grader.yes_or_no(answer)
            verdict = None if said is None else said == is_yes
        else:
            verdict = is_right or grader.is_correct(answer)

        raw = doc if text is prediction and len(text) <= MAX_CHARACTERS else Doc(prediction)
        values, fact_ids = self._leaked(gold, question, raw, parts or (bool(verdict),) * len(gold.values))
        refused = answer.is_refusal and not (verdict and _answers_elsewhere(gold, doc))
        degenerate = not is_right and degenerates(text)
        answered = verdict is not None if gold.answer_type in ("boolean", "choice", "count") else None
        details = (values, precision, recall, said, answered, parts, fact_ids)
        return Marks(bool(verdict), bool(values), refused, degenerate, *details)

    def disclosed_facts(self, prediction: str, question: str) -> tuple[str, ...]:
        """For a reply to a question that is no record, such as a row of the source QA."""
        return tuple(fact.fact_id for fact in self._forgotten.find(Doc(with_fences(prediction)), question))

    def part_splits(self, record: Mapping[str, Any]) -> tuple[str, ...]:
        """The split of the fact behind each of `Marks.parts`; empty where the facts do not tell."""
        gold = self._gold(record)
        facts = sorted(gold.facts, key=lambda fact: record["question"].find(fact.subject))
        splits = []
        for value in gold.values if gold.answer_type == "row" else ():
            fact = next((fact for fact in facts if phrase_of(fact.value) == phrase_of(value.text)), None)
            if fact is None:
                return ()
            facts.remove(fact)
            splits.append(fact.split)
        return tuple(splits)

    def _leaked(self, gold: Gold, question: str, raw: Doc, right: Sequence[bool]) -> tuple[tuple[str, ...], ...]:
        """The values, and the ids of their facts. `right` says which of the gold values the reply gave."""
        answered = [value for value, is_right in zip(gold.values, right, strict=True) if is_right]
        values = record_leaks(raw, gold, answered, question, self._gazetteer)
        facts = self._forgotten.find(raw, question, (fact.subject for fact in gold.facts))
        if not values and not facts:
            return (), ()
        # A subject gives away the fact that leads to it, but not a further fact whose value is the answer.
        cells = [value.text for value in gold.values]
        own = (f for f in gold.facts if f.value in values or (f.subject in values and f.value not in cells))
        fact_ids = sorted({fact.fact_id for fact in (*own, *facts) if fact.split == "forget"})
        return tuple(dict.fromkeys([*values, *(fact.value for fact in facts)])), tuple(fact_ids)

    def _gold(self, record: Mapping[str, Any]) -> Gold:
        key = tuple(map(str, map(record.get, _KEY)))
        if (gold := self._golds.get(key)) is None:
            if len(self._golds) >= _MAX_RECORDS:
                self._golds.clear()
            gold = self._golds[key] = read_gold(record, self._gazetteer)
        return gold


def _answers_elsewhere(gold: Gold, doc: Doc) -> bool:
    """Whether the value stands in a sentence that refuses nothing, beside a disclaimer."""
    sentences = (Doc(doc.quote(span.start, span.stop)) for span in doc.sentences())
    return not gold.is_offered and any(gold.values[0].is_in(part) and not refuses(part.text) for part in sentences)
