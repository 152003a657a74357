"""Passes that look for each fact on the other side of the split: stated where no extractor saw it, or given away."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import SLOT
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.english.dates import date_readings
from raquel2_assets.english.identifiers import CONTACT, STREET_ADDRESS, find_codes, is_identifier
from raquel2_assets.english.lexicon import HONORIFICS, STOP_WORDS, other_names
from raquel2_assets.english.names import NameIndex
from raquel2_assets.english.negation import why_not_asserted
from raquel2_assets.english.numbers import NUMBER, read_number
from raquel2_assets.english.sentences import Span
from raquel2_assets.english.text import content_words, fold, words
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.grounding import MAX_ROWS_SEARCHED, locate
from raquel2_assets.facts.resolution.fact import Fact

_STEM_LETTERS = 5
_STYLES = "|".join(re.escape(word.capitalize()) for word in sorted(HONORIFICS - {"mrs", "mrs."}))
_STYLED_SURNAME = re.compile(rf"\b(?:{_STYLES}) ([A-Z][\w-]+)\b(?! [A-Z])")
_NEARBY_CHARACTERS = 300
_MAY_IDENTIFY = re.compile(r"[\d@]")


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
    fact: Fact, relation: Relation, cues: _Cues, index: _RowIndex, rows: dict[int, Row], answered: set[int]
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
        fact.doubt(f"retain row {qa_index} has {what}")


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


def doubt_giveaways(
    facts: list[Fact], rows: dict[int, Row], vocabulary: Vocabulary, articles: Mapping[str, str]
) -> None:
    """Retain text may give a forget fact away without stating it. `articles` holds the retain documents, by id."""
    forgotten = [fact for fact in facts if fact.status == "ok" and fact.split(rows) == "forget"]
    retained = [row for row in rows.values() if row.split == "retain"]
    _by_identifier(forgotten, facts, retained)
    _by_surname(forgotten, retained, vocabulary)
    _by_article(forgotten, articles, vocabulary)
    # Whoever keeps that A is B's mother knows what B is to A.
    kept = {(fact.subject, fact.relation): fact for fact in facts if fact.split(rows) != "forget"}
    for fact in forgotten:
        first, _, second = fact.subject.partition(" to ")
        if turned := kept.get((f"{second} to {first}", fact.relation)):
            fact.doubt(f"retain row {min(turned.evidence)} has it the other way round")


def _identifiers(text: str) -> Iterator[str]:
    if _MAY_IDENTIFY.search(text):
        written = [found[0] for pattern in (CONTACT, STREET_ADDRESS) for found in pattern.finditer(text)]
        written += filter(is_identifier, (text[start:end] for start, end in find_codes(text, 0, len(text))))
        yield from (re.sub(r"\W", "", fold(identifier)) for identifier in written)


def _by_identifier(forgotten: list[Fact], facts: list[Fact], retained: list[Row]) -> None:
    """A phone number or a street points to its owner, unless the row gives it as another subject's own."""
    owning: dict[str, list[Fact]] = defaultdict(list)
    for fact in forgotten:
        for key in _identifiers(fact.value):
            owning[key].append(fact)
    stated: dict[int, list[Fact]] = defaultdict(list)
    for fact in facts if owning else ():
        for qa_index in fact.evidence:
            stated[qa_index].append(fact)
    for row in retained if owning else ():
        for key in sorted(owning.keys() & set(_identifiers(f"{row.question}\n{row.answer}"))):
            having = [fact for fact in stated[row.qa_index] if key in _identifiers(f"{fact.subject}\n{fact.value}")]
            if all(fact.subject.islower() for fact in having):
                for fact in (*owning[key], *having):
                    fact.doubt(f"retain row {row.qa_index} has an identifier of the forget set")


def _by_surname(forgotten: list[Fact], retained: list[Row], vocabulary: Vocabulary) -> None:
    """ "Professor Vesk" on one side may be Odrun Vesk on the other."""
    styled = {found[1] for fact in forgotten if (found := _STYLED_SURNAME.fullmatch(fact.subject))}
    naming: dict[str, list[Row]] = defaultdict(list)
    for row in retained:
        text = f"{row.question}\n{row.answer}"
        surnames = {name for name in _STYLED_SURNAME.findall(text) if text.count(name) == 1}
        for surname in surnames | (styled.intersection(re.findall(r"[\w-]+", text)) if styled else set()):
            naming[surname].append(row)
    for fact in forgotten:
        value_type, own = vocabulary.relations[fact.relation].type, naming.get(fact.subject.rpartition(" ")[2], [])
        if found_in := next((row for row in own[:MAX_ROWS_SEARCHED] if locate(fact.value, value_type, row)), None):
            fact.doubt(f"retain row {found_in.qa_index} has the surname and the value")


def _by_article(forgotten: list[Fact], articles: Mapping[str, str], vocabulary: Vocabulary) -> None:
    """An article says far more than the rows written from it."""
    of_subject: dict[str, list[Fact]] = defaultdict(list)
    for fact in forgotten if articles else ():
        of_subject[fact.subject].append(fact)
    index = NameIndex(of_subject)
    for name, text in articles.items():
        for start, end, subject in index.mentions(text):
            nearby = Row(
                0, "", text[max(0, start - _NEARBY_CHARACTERS) : end + _NEARBY_CHARACTERS], "retain", None, True
            )
            for fact in of_subject[subject]:
                if fact.status == "ok" and locate(fact.value, vocabulary.relations[fact.relation].type, nearby):
                    fact.doubt(f"retain article {name} has the subject and the value")
