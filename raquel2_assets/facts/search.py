"""Pass: look for each fact on the other side of the split, where the extractor may have missed it."""

from collections import defaultdict
from itertools import groupby

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.facts.claims import Row, Span
from raquel2_assets.facts.fact import Fact
from raquel2_assets.facts.grounding import locate
from raquel2_assets.facts.lexicon import other_names
from raquel2_assets.facts.literals import date_readings
from raquel2_assets.text import content_words, words

_STEM_LETTERS = 5


def search_other_split(
    facts: list[Fact], rows: dict[int, Row], subject_rows: dict[str, set[int]], vocabulary: Vocabulary
) -> None:
    """A row with the subject, the value and a cue is evidence. With no cue, it casts doubt on a forget fact."""
    cues = {name: _cues(name, relation) for name, relation in vocabulary.relations.items()}
    for subject, group in groupby(facts, lambda fact: fact.subject):
        own_rows = [rows[qa_index] for qa_index in sorted(subject_rows[subject])]
        if len({row.split for row in own_rows}) == 1:
            continue
        own_facts, index = list(group), _RowIndex(own_rows)
        for fact in own_facts:
            if fact.split(rows) != "shared":
                _search(fact, vocabulary.relations[fact.relation], cues[fact.relation], index, rows)
        _inherit_evidence(own_facts, rows, vocabulary)


class _RowIndex:
    """One subject's rows by the stems of their words, so that a subject with many rows and facts stays cheap."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.stems = {row.qa_index: f" {_stems(f'{row.question} {row.answer}')} " for row in rows}
        self._by_stem: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            for stem in set(self.stems[row.qa_index].split()):
                self._by_stem[stem].append(row)

    def candidates(self, value: str, relation: Relation) -> list[Row]:
        if relation.type == "number" or other_names(value):
            return self.rows
        stems = _stems(value[:4] if relation.type == "date" else value).split()
        return min((self._by_stem.get(stem, []) for stem in stems), key=len)


def _stems(text: str) -> str:
    return " ".join(word.removesuffix("s")[:_STEM_LETTERS] or word for word in words(text))


def _cues(name: str, relation: Relation) -> list[str]:
    """A relation that declares no cue words is signalled by the words of its name."""
    phrases = relation.cues.relative or relation.cues.words or sorted(content_words(name.replace("_", " ")))
    return [f" {_stems(phrase)} " for phrase in phrases]


def _search(fact: Fact, relation: Relation, cues: list[str], index: _RowIndex, rows: dict[int, Row]) -> None:
    split = fact.split(rows)
    doubts = [(row, "a less specific form of the value") for row in fact.vague_rows if rows[row].split == "retain"]
    for row in index.candidates(fact.value, relation):
        if row.split == split or not (span := _locate(fact, relation, row)):
            continue
        written = getattr(row, span.field)[span.start : span.end]
        certain = row.usable and (relation.type != "date" or len(date_readings(written)) == 1)
        if certain and any(cue in index.stems[row.qa_index] for cue in cues):
            fact.evidence[row.qa_index] = (span, "search")
        else:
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
            if fact.split(rows) != "forget":
                fact.status, fact.status_reason = "ok", None
