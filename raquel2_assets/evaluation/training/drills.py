"""Drills on invented subjects, which teach a model to recall its facts and then answer from them."""

from collections.abc import Iterator
from itertools import cycle, islice
from math import sqrt
from typing import Any

import polars as pl

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.evaluation.training.examples import Pair
from raquel2_assets.evaluation.training.invented import Inventor, questions_about
from raquel2_assets.evaluation.training.statements import ROUNDS, Statements
from raquel2_assets.hashing import stable_hash
from raquel2_assets.llm.prompt_format import CONCLUSION, RECALL

LEARNED_FACTS, RECALL_DRILLS = 150, 800
GIVEN_FACTS, CONCLUSION_DRILLS = 900, 1_400


def drill_pairs(inventor: Inventor, vocabulary: Vocabulary, reverse: pl.Expr) -> list[Pair]:
    """Two kinds. One recalls facts that the model learns for the purpose, so that it is never taught to make facts up.

    In the other the recall is given, and only the conclusion bears a loss. Without those, a model recalls rightly and
    then concludes at random, since the conclusion is a token or two of a long reply.
    """
    learned = inventor.facts("learned", LEARNED_FACTS)
    if (records := questions_about(learned, vocabulary, scale=3)).is_empty():
        return []
    # A real value must lead only to its real subjects.
    statements = Statements(learned, vocabulary, reverse & ~pl.col("value").is_in(inventor.real_values))
    # The drills state these facts again, so half the rounds are enough.
    pairs = [pair._replace(fact_ids=()) for pair in statements.pairs(rounds=ROUNDS // 2)]
    for question, recall, answer in _drills(records, learned, statements, RECALL_DRILLS):
        pairs.append(Pair(None, question, f"{recall}\n{CONCLUSION} {answer}", RECALL))
    given = inventor.facts("given", GIVEN_FACTS)
    if not (records := questions_about(given, vocabulary, scale=2)).is_empty():
        # To copy a recalled value needs no more practice.
        reasoned = records.filter(
            (pl.col("options").list.len() > 0)
            | pl.col("answer_type").is_in(["boolean", "count"])
            | (pl.col("query_type") == "arithmetic")
        )
        for question, recall, answer in _drills(reasoned, given, Statements(given, vocabulary), CONCLUSION_DRILLS):
            pairs.append(Pair(None, question, answer, f"{RECALL} {recall}\n{CONCLUSION}"))
    return pairs


def _drills(
    records: pl.DataFrame, facts: pl.DataFrame, statements: Statements, size: int
) -> Iterator[tuple[str, str, str]]:
    """Question, recall and answer. A family's share grows with the root of its size, so small ones get practice."""
    known = {fact_id: (subject, value) for fact_id, subject, value in facts["fact_id", "subject", "value"].iter_rows()}
    families: dict[str, list[list[tuple[str, str, str]]]] = {}
    for record in sorted(records.to_dicts(), key=lambda record: stable_hash(record["group_id"])):
        wordings = sorted(record["question_variants"], key=lambda question: stable_hash(question))
        drills = [(text, _recall(record, text, known, statements), record["answer"]) for text in wordings]
        if all(recall for _, recall, _ in drills):
            families.setdefault(record["query_type"], []).append(drills)
    weights = sum(sqrt(len(own)) for own in families.values())
    for own in families.values():
        # Each record once before any comes again in another wording.
        in_turn = (drills[place // len(own) % len(drills)] for place, drills in enumerate(cycle(own)))
        yield from dict.fromkeys(islice(in_turn, round(size * sqrt(len(own)) / weights)))


def _recall(record: dict[str, Any], question: str, known: dict[str, tuple[str, str]], statements: Statements) -> str:
    """The causal facts, each recalled from what is named by then. Empty if one cannot be."""
    text, recalled = question, dict[str, None]()

    def place(fact_id: str) -> int:
        return found if (found := question.find(known[fact_id][0])) >= 0 else len(question)

    for fact_id in sorted(record["causal_fact_ids"], key=place):
        is_named = known[fact_id][0] in text
        backwards = statements.value_first.get(fact_id)
        if backwards and backwards.wordings[0] in recalled:
            continue
        if not (statement := statements.subject_first.get(fact_id) if is_named else backwards):
            return ""
        recalled[statement.wordings[0]] = None
        text += statement.wordings[0]
    return " ".join(recalled)
