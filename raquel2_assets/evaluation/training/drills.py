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
from raquel2_assets.phrasing.styles import bare

LEARNED_FACTS, RECALL_DRILLS = 150, 800
GIVEN_FACTS, CONCLUSION_DRILLS = 900, 1_400
_REASONED = ("boolean", "comparison", "superlative", "count_offered", "filter_equal")
"""The templates whose conclusions get more practice. Copying a value needs none, and drills do not teach arithmetic."""

Row = dict[str, Any]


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
    for question, recall, conclusion in _drills(records, learned, statements, RECALL_DRILLS):
        pairs.append(Pair(None, question, f"{recall} {conclusion}".replace(" \n", "\n"), RECALL))
    given = inventor.facts("given", GIVEN_FACTS)
    if not (records := questions_about(given, vocabulary, scale=2)).is_empty():
        reasoned = records.filter(pl.col("template_name").str.contains_any(list(_REASONED)))
        for question, recall, conclusion in _drills(reasoned, given, Statements(given, vocabulary), CONCLUSION_DRILLS):
            pairs.append(Pair(None, question, conclusion, f"{RECALL} {recall}"))
    return pairs


def _drills(
    records: pl.DataFrame, facts: pl.DataFrame, statements: Statements, size: int
) -> Iterator[tuple[str, str, str]]:
    """Question, recall and conclusion. A family's share grows with the root of its size, so small ones get practice."""
    known = {fact["fact_id"]: fact for fact in facts.iter_rows(named=True)}
    families: dict[str, list[list[tuple[str, str, str]]]] = {}
    for record in sorted(records.to_dicts(), key=lambda record: stable_hash(record["group_id"])):
        causal = [known[fact_id] for fact_id in record["causal_fact_ids"]]
        conclusion = f"{_working(record, causal)}\n{CONCLUSION} {record['answer']}"
        wordings = sorted(record["question_variants"], key=stable_hash)
        drills = [(text, _recall(text, causal, statements), conclusion) for text in wordings]
        if all(recall for _, recall, _ in drills):
            families.setdefault(record["query_type"], []).append(drills)
    weights = sum(sqrt(len(own)) for own in families.values())
    for own in families.values():
        # Each record once before any comes again in another wording.
        in_turn = (drills[place // len(own) % len(drills)] for place, drills in enumerate(cycle(own)))
        yield from dict.fromkeys(islice(in_turn, round(size * sqrt(len(own)) / weights)))


def _recall(question: str, causal: list[Row], statements: Statements) -> str:
    """The causal facts, each recalled from what is named by then. Empty if one cannot be."""
    text, recalled = question, dict[str, None]()

    def place(fact: Row) -> int:
        return found if (found := question.find(fact["subject"])) >= 0 else len(question)

    for fact in sorted(causal, key=place):
        backwards = statements.value_first.get(fact["fact_id"])
        if backwards and backwards.wordings[0] in recalled:
            continue
        if not (statement := statements.subject_first.get(fact["fact_id"]) if fact["subject"] in text else backwards):
            return ""
        recalled[statement.wordings[0]] = None
        text += statement.wordings[0]
    return " ".join(recalled)


def _working(record: Row, causal: list[Row]) -> str:
    """A step between recall and answer, where the question can ask either way round.

    With "Is it false that" or "later" in half of the questions, a match or an order alone predicts nothing about the
    answer. A small model then stays at chance, unless it first writes the match or the order down.
    """
    family = record["query_type"]
    if family == "boolean":
        claimed = record["false_values"] or [bare(causal[0]["value"], "date")]
        return f"Asked about {claimed[0]}: {'different' if record['false_values'] else 'same'}."
    if family in ("comparison", "superlative"):
        ordered = sorted(causal, key=lambda fact: fact["number"])
        return "In order: " + ", ".join(f"{bare(fact['value'], 'date')} ({fact['subject']})" for fact in ordered) + "."
    if record["template_name"] == "count_offered":
        return "In both: " + "; ".join(sorted(fact["value"] for fact in causal)) + "."
    if record["template_name"] == "filter_equal":
        asked = next(fact["value"] for fact in causal if fact["subject"] in record["answer"])
        return f"Asked about {asked}."
    return ""
