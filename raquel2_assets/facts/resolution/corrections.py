"""Pass: the user's corrections. It follows merging, so that a fact is named as the facts table names it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from raquel2_assets.benchmarks.corrections import Correction, Replacement
from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.dates import date_readings
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.text import match_key, spelling_key
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.facts.candidates import Candidate, Rejection, Row, rejection
from raquel2_assets.facts.grounding import locate, with_span
from raquel2_assets.facts.resolution.merging import Names
from raquel2_assets.facts.resolution.typed_values import type_values
from raquel2_assets.facts.subjects.topics import Topics
from raquel2_assets.facts.validators import Corpus, fits_its_type, in_the_row

METHOD = "correction"
_ROWS_SHOWN = 5


class _Triple(NamedTuple):
    subject: str
    relation: str
    value: str

    def __str__(self) -> str:
        return f"({self.subject}, {self.relation}, {self.value})"


class _Refused(Exception):
    """Why a correction cannot be applied, and what to do."""


def apply_corrections(
    candidates: list[Candidate],
    corrections: Sequence[Correction],
    names: Names,
    rows: dict[int, Row],
    vocabulary: Vocabulary,
) -> tuple[list[Candidate], list[Rejection]]:
    """The corrected candidates, and those taken out. Each correction names an extracted fact, so order is free."""
    if not corrections:
        return candidates, []
    stated = _Stated(candidates, names, rows, vocabulary)
    named: dict[_Triple, int] = {}
    removed: dict[Candidate, tuple[str, int]] = {}
    added: dict[Candidate, int] = {}
    for number, correction in enumerate(corrections, 1):
        try:
            if (wrong := stated.find(correction)) is None:
                continue
            if wrong in named:
                raise _Refused(f"correction {named[wrong]} names the same fact. Keep one of the two.")
            named[wrong], reason = number, f"retracted: {correction.reason}"
            if correction.replacement:
                new = stated.replacing(wrong, correction.replacement)
                added |= dict.fromkeys(new, number)
                reason = f"replaced by {_triple(new[-1])}: {correction.reason}"
        except _Refused as refused:
            raise _error(number, corrections, str(refused)) from None
        removed = dict.fromkeys(stated.falling_with(wrong), (f"{reason} (follows from {wrong})", number)) | removed
        removed |= dict.fromkeys(stated.candidates[wrong], (reason, number))
    for candidate, number in added.items():
        if other := named.get(_triple(candidate)):
            problem = "is the same fact" if other == number else f"is what correction {other} takes out"
            raise _error(number, corrections, f"the replacement {_triple(candidate)} {problem}. Change or remove it.")

    corrected = [candidate for candidate in candidates if candidate not in removed] + list(added)
    if not corrected:
        raise UserError("The corrections retract every fact, so nothing is left to ask about. Remove some of them.")
    # A year that another row states, or that the new date has too, stands.
    standing = set(map(_triple, corrected))
    return corrected, [
        Rejection(*_triple(candidate), candidate.qa_index, reason, number)
        for candidate, (reason, number) in removed.items()
        if _triple(candidate) not in standing
    ]


def _triple(candidate: Candidate | Correction) -> _Triple:
    return _Triple(candidate.subject, candidate.relation, candidate.value)


def _error(number: int, corrections: Sequence[Correction], problem: str) -> UserError:
    return UserError(f"[[corrections]] number {number}, of {_triple(corrections[number - 1])}: {problem}")


class _Stated:
    """The extracted facts, each with its candidates."""

    def __init__(self, candidates: list[Candidate], names: Names, rows: dict[int, Row], vocabulary: Vocabulary) -> None:
        self._names, self._rows, self._vocabulary = names, rows, vocabulary
        self.candidates: dict[_Triple, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            self.candidates[_triple(candidate)].append(candidate)
        self._by_subject: dict[str, list[_Triple]] = defaultdict(list)
        self._by_value: dict[str, list[_Triple]] = defaultdict(list)
        for fact in self.candidates:
            self._by_subject[fact.subject].append(fact)
            self._by_value[fact.value].append(fact)

    def find(self, correction: Correction) -> _Triple | None:
        """As written, or else the only fact that differs in spelling alone."""
        given = _triple(correction)
        if given in self.candidates:
            return given
        facts = self._by_subject.get(self._subject(given.subject), [])
        spellings = self._spellings(given)
        found = [fact for fact in facts if fact.relation == given.relation and spelling_key(fact.value) in spellings]
        if len(found) == 1:
            return found[0]
        if correction.optional:
            return None
        nearest = max(sorted(self.candidates), key=lambda fact: _likeness(given, fact))
        raise _Refused(
            f"there is no such fact. The nearest is {nearest}, from row {_listed(self._rows_of(nearest))}. "
            "Name the fact as the facts table does, remove the correction, or give it `optional = true`."
        )

    def falling_with(self, wrong: _Triple) -> Iterator[Candidate]:
        """The year that was read off a wrong date, and any date in a wrong year."""
        relations = self._vocabulary.relations
        for fact in self._by_subject[wrong.subject]:
            if relations[fact.relation].year_of == wrong.relation and fact.value == wrong.value[:4]:
                dates = self.candidates[wrong]
                yield from (year for year in self.candidates[fact] if any(_overlap(year, date) for date in dates))
            elif relations[wrong.relation].year_of == fact.relation and fact.value[:4] == wrong.value:
                yield from self.candidates[fact]

    def replacing(self, wrong: _Triple, replacement: Replacement) -> list[Candidate]:
        """Grounded, typed and spelled like any other candidates. The last is of the replacement itself."""
        subject = self._subject(replacement.subject) if replacement.subject else wrong.subject
        new = _Triple(subject, replacement.relation or wrong.relation, replacement.value or wrong.value)
        if new.relation not in (relations := self._vocabulary.relations):
            raise _Refused(f"the replacement has an unknown relation. {suggestion(new.relation, relations)}")
        cited, failed = replacement.qa_indices or self._rows_of(wrong), list[Rejection]()
        # The extractor's method decides which spellings are one name.
        candidates = [Candidate(*new, qa_index, method=self.candidates[wrong][0].method) for qa_index in cited]
        candidates = [found for candidate in candidates if (found := self._grounded(candidate, failed))]
        candidates = type_values(candidates, self._rows, self._vocabulary, failed)
        if failed and (
            replacement.qa_indices or not any(candidate.relation == new.relation for candidate in candidates)
        ):
            raise _Refused(
                f"the replacement {new} is not borne out by row {failed[-1].qa_index}: {failed[-1].reason}. "
                + self._where_stated(new, {rejection.qa_index for rejection in failed})
            )
        candidates.sort(key=lambda candidate: candidate.relation == new.relation)
        return [candidate._replace(value=self._value(candidate, wrong), method=METHOD) for candidate in candidates]

    def _grounded(self, candidate: Candidate, failed: list[Rejection]) -> Candidate | None:
        """A user who corrects a fact has read its row, so the other validators do not overrule them."""
        row, corpus = self._rows.get(candidate.qa_index), Corpus(self._rows, self._vocabulary, Topics({}, {}, {}))
        found = with_span(candidate, corpus.relation(candidate).type, row) if row else candidate
        reason = (
            in_the_row(found, row, corpus) or fits_its_type(found, row, corpus) if row else "the corpus has no such row"
        )
        failed += [rejection(candidate, reason)] if reason else []
        return None if reason else found

    def _subject(self, name: str) -> str:
        return name if name in self._by_subject else self._names.subject(name)

    def _value(self, candidate: Candidate, wrong: _Triple) -> str:
        """The spelling that other facts have, so that the value keeps one name."""
        usual = self._names.value(candidate)
        return usual if usual in self._by_subject or self._by_value.get(usual, [wrong]) != [wrong] else candidate.value

    def _spellings(self, fact: _Triple) -> set[str]:
        """The facts table shows a number as its rows write it, and a question shows a date in words."""
        relation = self._vocabulary.relations.get(fact.relation)
        value_type = relation.type if relation else "text"
        if value_type == "date":
            return set(date_readings(fact.value))
        return {spelling_key((value_type == "number" and read_number(f"${fact.value}")) or fact.value)}

    def _rows_of(self, fact: _Triple) -> list[int]:
        return sorted({candidate.qa_index for candidate in self.candidates[fact]})

    def _where_stated(self, fact: _Triple, failed: set[int | None]) -> str:
        value_type, subject = self._vocabulary.relations[fact.relation].type, match_key(fact.subject)
        found = [
            row.qa_index
            for row in self._rows.values()
            if row.usable and row.qa_index not in failed
            if subject in match_key(f"{row.subject or ''} {row.question} {row.answer}")
            and locate(fact.value, value_type, row)
        ]
        if found:
            return f"The subject and the value are in row {_listed(found)}; cite those that state it in `qa_indices`."
        return "Write the value as a row does, and cite that row in `qa_indices`; or only retract the fact."


def _overlap(one: Candidate, other: Candidate) -> bool:
    first, second = one.span, other.span
    if one.qa_index != other.qa_index or first is None or second is None:
        return False
    return first.field == second.field and first.start < second.end and second.start < first.end


def _likeness(given: _Triple, fact: _Triple) -> float:
    return sum(fuzz.ratio(one.casefold(), other.casefold()) for one, other in zip(given, fact, strict=True))


def _listed(qa_indices: Sequence[int]) -> str:
    return ", ".join(map(str, qa_indices[:_ROWS_SHOWN])) + (", ..." if len(qa_indices) > _ROWS_SHOWN else "")
