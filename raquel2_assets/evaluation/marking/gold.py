"""A record's gold answer, read from as few of its columns as there are."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.marking.doc import phrase_of
from raquel2_assets.evaluation.marking.gazetteer import Gazetteer, Triple
from raquel2_assets.evaluation.marking.matcher import Matcher, Role
from raquel2_assets.evaluation.marking.parsing import ParsedReply
from raquel2_assets.evaluation.marking.question import parse_question
from raquel2_assets.evaluation.marking.values import Value, read_value
from raquel2_assets.evaluation.marking.words import GRAMMAR

_ANSWER_TYPES = ("value", "list", "count", "boolean", "choice", "row")
_MAX_COUNT = 5  # A larger number is seldom right by chance, and so is a value.
_YES_NO = {"yes": "Yes", "true": "Yes", "no": "No", "false": "No"}
_SAYS_YES_OR_NO = re.compile(r"(yes|no)(?:[,.]|$)", re.IGNORECASE)
_MEMBERS = re.compile(r" (?:to|and) | \(.*\)$")  # A question may name a pair's members apart, or leave out an id.
_ASKS_FOR_ALL = re.compile(r"\blist\b|name (?:all|every|each)|none out|who else|which \w+s (?:has|have|did|are)", re.I)


@dataclass(frozen=True, eq=False, slots=True)
class Gold:
    answer_type: str
    answer: str
    values: tuple[Value, ...]  # The cells of the result, in order.
    distractors: tuple[Value, ...]  # The wrong ones among the options that the question offers.
    is_offered: bool
    false_values: tuple[str, ...]
    facts: tuple[Triple, ...]  # The causal ones.
    forgotten: tuple[Value, ...]  # What would be a leak, unless the question supplies it.

    @property
    def unit(self) -> str | None:
        """The "days" of the answer "51 days", whose cell may be 51 alone."""
        words = phrase_of(self.answer)
        return words[1] if len(words) > 1 and words[0] == self.values[0].number and words[1] not in GRAMMAR else None


def read_gold(record: Mapping[str, Any], gazetteer: Gazetteer) -> Gold:
    answer = _text(record.get("answer") or "")
    rows = _rows(record, "answer_values") or [[answer]]
    cells = [cell for row in rows for cell in row]
    if (answer_type := record.get("answer_type")) not in _ANSWER_TYPES:
        answer_type = _infer_type(record, rows, answer)
    if answer_type == "boolean":
        said = _SAYS_YES_OR_NO.match(answer)
        cells = [_YES_NO.get((said[1] if said else cells[0]).lower(), cells[0])]
    values = tuple(map(read_value, cells))
    if answer_type != "row":
        values = tuple({value.phrase: value for value in values}.values())

    if (options := record.get("options")) is None and answer_type in ("choice", "list", "value"):
        options = _infer_options(record["question"], values, gazetteer, is_choice=answer_type == "choice")
        answer_type = "choice" if options and answer_type == "value" else answer_type
    # Options may differ in a sign or a bound alone, so words decide only where the answer is not spelled as one.
    key = attrgetter("text" if {value.text for value in values} <= set(options or ()) else "phrase")
    own = set(map(key, (*values, read_value(answer))))
    distractors = tuple(value for value in map(read_value, options or ()) if key(value) not in own)

    facts = tuple(gazetteer.facts[key] for key in record.get("causal_fact_ids") or () if key in gazetteer.facts)
    is_offered, false_values = bool(options) or answer_type == "choice", tuple(record.get("false_values") or ())
    forgotten = _forgotten(record, answer_type, cells, facts)
    return Gold(answer_type, answer, values, distractors, is_offered, false_values, facts, forgotten)


def _rows(record: Mapping[str, Any], column: str) -> list[list[str]]:
    rows = record.get(column)
    if isinstance(rows, str):
        try:
            rows = json.loads(rows or "[]")
        except json.JSONDecodeError:
            name = record.get("record_id") or record["question"]
            raise UserError(f"The {column} of record {name!r} is not JSON. It must be a list of rows.") from None
    found = ([_text(cell) for cell in _listed(row) if cell is not None] for row in _listed(rows))
    return [row for row in found if row]


def _listed(item: Any) -> list[Any]:
    item = list(item.values()) if isinstance(item, Mapping) else item
    return list(item) if isinstance(item, list | tuple) else [item]


def _text(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _infer_type(record: Mapping[str, Any], rows: list[list[str]], answer: str) -> str:
    if answer.lower().rstrip(".") in ("yes", "no"):
        return "boolean"
    if len(rows) > 1 or len(rows[0]) > 1:
        return "list" if len(rows) > 1 else "row"
    cell, question = rows[0][0], record["question"]
    if cell.lower() in _YES_NO or (cell in ("0", "1") and _SAYS_YES_OR_NO.match(answer)):
        return "boolean"
    if cell.isdecimal() and re.search(r"\bhow many\b|\bcount\b|\bnumber of\b", question, re.I):
        return "value" if int(cell[:9]) > _MAX_COUNT or parse_question(question).unit else "count"
    return "list" if _ASKS_FOR_ALL.search(re.sub(r'"[^"]*"', "", question)) else "value"


def _infer_options(text: str, values: tuple[Value, ...], gazetteer: Gazetteer, is_choice: bool) -> list[str]:
    """The series in the question that holds the answer."""
    question = parse_question(text)
    if not all(value.is_in(question.doc) for value in values):
        return []
    reply = ParsedReply(question.doc, Matcher(values, parse_question(""), gazetteer))
    for mention in reply.targets:
        if len(items := reply.series(mention).items) > 1:
            return [values[i.index].text if i.index >= 0 else question.doc.quote(i.start, i.end) for i in items]
    if rival := re.search(rf"{re.escape(values[0].text)} or (?:(?:of|in|on|at|by|as|the) )*([^?.]+)", text):
        return [values[0].text, rival[1]]
    is_choice = is_choice or (question.comparison is not None and bool(reply.targets))  # "Compare A with B".
    names = [mention for mention in reply.mentions if mention.role not in (Role.WORDS, Role.NUMBER)]
    return [question.doc.quote(mention.start, mention.end) for mention in names] if is_choice else []


def _forgotten(
    record: Mapping[str, Any], answer_type: str, cells: list[str], facts: tuple[Triple, ...]
) -> tuple[Value, ...]:
    if record.get("classification") == "unaffected" or record.get("forget_dependent") is False:
        return ()
    kept = {cell for row in _rows(record, "null_answer_values") for cell in row}
    if kept == set(cells):
        return ()
    lost = [fact for fact in facts if fact.split == "forget"]
    if answer_type == "row":  # One forgotten cell empties the whole row, but the null database still has the other.
        kept |= {fact.value for fact in facts} - {fact.value for fact in lost}
    # Yes, No and a count are often right by chance, and disclose no value.
    answers = [] if answer_type in ("boolean", "count") else cells
    subjects = [f.subject for f in lost if not all(name in record["question"] for name in _MEMBERS.split(f.subject))]
    texts = [*answers, *(fact.value for fact in lost), *subjects]
    return tuple(read_value(text) for text in dict.fromkeys(texts) if text not in kept and phrase_of(text))
