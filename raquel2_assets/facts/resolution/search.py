"""Pass: look for each fact on the other side of the split, where the extractor may have missed it."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.dates import date_readings
from raquel2_assets.english.lexicon import STOP_WORDS, other_names
from raquel2_assets.english.negation import why_not_asserted
from raquel2_assets.english.numbers import NUMBER, read_number
from raquel2_assets.english.sentences import Span
from raquel2_assets.english.text import content_words, words
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.grounding import MAX_ROWS_SEARCHED, locate
from raquel2_assets.facts.resolution.fact import Fact

_STEM_LETTERS = 5


class _Cues(NamedTuple):
    """A row speaks of a relation if it has one of the phrases, or most of the words of its question."""

    phrases: list[str]
    asked: frozenset[str]

    def are_in(self, stems: str) -> bool:
        if any(phrase in stems for phrase in self.phrases):
            return True
        return len(self.asked.intersection(stems.split())) * 2 > len(self.asked) > 0

    def touch(self, stems: str) -> bool:
        return not self.asked or not self.asked.isdisjoint(stems.split())


def search_other_split(
    facts: list[Fact], rows: dict[int, Row], subject_rows: dict[str, set[int]], vocabulary: Vocabulary
) -> None:
    """A row with the subject, the value and a cue is evidence. With no cue, it casts doubt on a forget fact."""
    cues: dict[str, _Cues] = {}
    # A short answer that gave a fact of a relation says no more of it: "B is managed by A" is not "A is managed by B".
    answered: dict[str, set[int]] = defaultdict(set)
    for fact in facts:
        if vocabulary.relations[fact.relation].discovered:
            answered[fact.relation].update(fact.evidence)
    for subject, group in groupby(facts, lambda fact: fact.subject):
        own_rows = [rows[qa_index] for qa_index in sorted(subject_rows[subject])]
        if len({row.split for row in own_rows}) == 1:
            continue
        own_facts, index = list(group), _RowIndex(own_rows)
        for fact in own_facts:
            relation = vocabulary.relations[fact.relation]
            if fact.split(rows) != "shared":
                if fact.relation not in cues:
                    cues[fact.relation] = _cues(fact.relation, relation)
                _search(fact, relation, cues[fact.relation], index, rows, answered[fact.relation])
        _inherit_evidence(own_facts, rows, vocabulary)


class _RowIndex:
    """One subject's rows by the stems of their words, so that a subject with many rows and facts stays cheap."""

    def __init__(self, rows: list[Row]) -> None:
        self.stems: dict[int, str] = {}
        self._by_stem: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in rows:
            text = f"{row.question}\n{row.answer}"
            self.stems[row.qa_index] = f" {_stems(text)} "
            numbers = {
                f"={read_number(text[max(0, found.start() - 1) : found.end()])}" for found in NUMBER.finditer(text)
            }
            for stem in numbers.union(self.stems[row.qa_index].split()):
                self._by_stem[row.split, stem].append(row)

    def candidates(self, value: str, relation: Relation, split: str) -> list[Row]:
        if relation.type == "number":
            return self._by_stem.get((split, f"={value}"), [])
        found: list[Row] = []
        for name in other_names(value) or [value[:4] if relation.type == "date" else value]:
            having = (self._by_stem.get((split, stem), []) for stem in _stems(name).split())
            found += min(having, key=len, default=[])[: MAX_ROWS_SEARCHED + 1]
        return found


def _stems(text: str) -> str:
    return " ".join(
        (word.removesuffix("s")[:_STEM_LETTERS] or word) if word.isalpha() else word for word in words(text)
    )


def _cues(name: str, relation: Relation) -> _Cues:
    """A relation that declares no cue words is signalled by its name, or by its question if that is all it has."""
    cues, english = relation.cues, relation.english
    if phrases := cues.relative or cues.words:
        return _Cues([f" {_stems(phrase)} " for phrase in phrases], frozenset())
    question = SLOT.sub("", english.questions[0]) if english.questions else ""
    asked = frozenset(_stems(" ".join(content_words(question) - STOP_WORDS)).split())
    if english.questions_only:
        return _Cues([], asked)
    named = [english.noun] if english.noun else sorted(content_words(name.replace("_", " ")))
    return _Cues([f" {_stems(phrase)} " for phrase in named], asked)


def _search(
    fact: Fact,
    relation: Relation,
    cues: _Cues,
    index: _RowIndex,
    rows: dict[int, Row],
    answered: set[int],
) -> None:
    doubts = [(row, "a less specific form of the value") for row in fact.vague_rows if rows[row].split == "retain"]
    candidates = index.candidates(fact.value, relation, "retain" if fact.split(rows) == "forget" else "forget")
    if len(candidates) > MAX_ROWS_SEARCHED:
        doubts.append((candidates[MAX_ROWS_SEARCHED].qa_index, "the subject and a word of the value, as many rows do"))
    for row in candidates[:MAX_ROWS_SEARCHED]:
        if row.qa_index in answered or not (span := _locate(fact, relation, row)):
            continue
        text, stems = getattr(row, span.field), index.stems[row.qa_index]
        certain = relation.type != "date" or len(date_readings(text[span.start : span.end])) == 1
        if certain and row.usable and cues.are_in(stems) and not why_not_asserted(row.question, row.answer, span):
            fact.evidence[row.qa_index] = (span, "search")
        elif relation.type != "number" or cues.touch(stems):  # An equal number on another matter is chance.
            doubts.append((row.qa_index, "the subject and the value"))
    if doubts and fact.split(rows) == "forget":
        qa_index, what = min(doubts)
        fact.status, fact.status_reason = "doubtful", f"retain row {qa_index} has {what}"


def _locate(fact: Fact, relation: Relation, row: Row) -> Span | None:
    """The value, other than within the subject's name: "Ada Baker" does not state "baker"."""
    if relation.type != "date" and set(words(fact.value)) < set(words(fact.subject)):
        blank = " " * len(fact.subject)
        row = row._replace(
            question=row.question.replace(fact.subject, blank), answer=row.answer.replace(fact.subject, blank)
        )
    return locate(fact.value, relation.type, row)


def _inherit_evidence(facts: list[Fact], rows: dict[int, Row], vocabulary: Vocabulary) -> None:
    """Whatever states a date states its year."""
    dates = defaultdict(list)
    for fact in facts:
        dates[fact.relation, fact.value[:4]].append(fact)
    for fact in facts:
        for date in dates.get((vocabulary.relations[fact.relation].year_of or "", fact.value), ()):
            fact.evidence = date.evidence | fact.evidence
            if fact.split(rows) != "forget" and (fact.status_reason or "").startswith("retain"):
                fact.status, fact.status_reason = "ok", None
