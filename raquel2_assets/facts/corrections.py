"""Pass: the user's corrections. It follows merging, so that a fact is named as the facts table names it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from raquel2_assets.benchmarks.corrections import Correction, Replacement
from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.facts.claims import Claim, Rejection, Row
from raquel2_assets.facts.grounding import ground_claims, locate
from raquel2_assets.facts.literals import date_readings, read_number
from raquel2_assets.facts.merging import Names
from raquel2_assets.facts.spelling import spelling_key
from raquel2_assets.facts.typed_values import type_values
from raquel2_assets.text import match_key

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
    claims: list[Claim], corrections: Sequence[Correction], names: Names, rows: dict[int, Row], vocabulary: Vocabulary
) -> tuple[list[Claim], list[Rejection]]:
    """The claims as corrected, and those taken out. Each correction names an extracted fact, so order is nothing."""
    if not corrections:
        return claims, []
    stated = _Stated(claims, names, rows, vocabulary)
    named: dict[_Triple, int] = {}
    removed: dict[Claim, tuple[str, int]] = {}
    added: dict[Claim, int] = {}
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
        removed |= dict.fromkeys(stated.claims[wrong], (reason, number))
    for claim, number in added.items():
        if other := named.get(_triple(claim)):
            problem = "is the same fact" if other == number else f"is what correction {other} takes out"
            raise _error(number, corrections, f"the replacement {_triple(claim)} {problem}. Change or remove it.")

    corrected = [claim for claim in claims if claim not in removed] + list(added)
    if not corrected:
        raise UserError("The corrections retract every fact, so nothing is left to ask about. Remove some of them.")
    # A year that another row states, or that the new date has too, stands.
    standing = set(map(_triple, corrected))
    return corrected, [
        Rejection(*_triple(claim), claim.qa_index, reason, number)
        for claim, (reason, number) in removed.items()
        if _triple(claim) not in standing
    ]


def _triple(claim: Claim | Correction) -> _Triple:
    return _Triple(claim.subject, claim.relation, claim.value)


def _error(number: int, corrections: Sequence[Correction], problem: str) -> UserError:
    return UserError(f"[[corrections]] number {number}, of {_triple(corrections[number - 1])}: {problem}")


class _Stated:
    """The extracted facts, each with its claims."""

    def __init__(self, claims: list[Claim], names: Names, rows: dict[int, Row], vocabulary: Vocabulary) -> None:
        self._names, self._rows, self._vocabulary = names, rows, vocabulary
        self.claims: dict[_Triple, list[Claim]] = defaultdict(list)
        for claim in claims:
            self.claims[_triple(claim)].append(claim)
        self._by_subject: dict[str, list[_Triple]] = defaultdict(list)
        self._by_value: dict[str, list[_Triple]] = defaultdict(list)
        for fact in self.claims:
            self._by_subject[fact.subject].append(fact)
            self._by_value[fact.value].append(fact)

    def find(self, correction: Correction) -> _Triple | None:
        """As written, or else the only fact that differs in spelling alone."""
        given = _triple(correction)
        if given in self.claims:
            return given
        facts = self._by_subject.get(self._subject(given.subject), [])
        spellings = self._spellings(given)
        found = [fact for fact in facts if fact.relation == given.relation and spelling_key(fact.value) in spellings]
        if len(found) == 1:
            return found[0]
        if correction.optional:
            return None
        nearest = max(sorted(self.claims), key=lambda fact: _likeness(given, fact))
        raise _Refused(
            f"there is no such fact. The nearest is {nearest}, from row {_listed(self._rows_of(nearest))}. "
            "Name the fact as the facts table does, remove the correction, or give it `optional = true`."
        )

    def falling_with(self, wrong: _Triple) -> Iterator[Claim]:
        """The year that was read off a wrong date, and any date in a wrong year."""
        relations = self._vocabulary.relations
        for fact in self._by_subject[wrong.subject]:
            if relations[fact.relation].year_of == wrong.relation and fact.value == wrong.value[:4]:
                dates = self.claims[wrong]
                yield from (year for year in self.claims[fact] if any(_overlap(year, date) for date in dates))
            elif relations[wrong.relation].year_of == fact.relation and fact.value[:4] == wrong.value:
                yield from self.claims[fact]

    def replacing(self, wrong: _Triple, replacement: Replacement) -> list[Claim]:
        """Grounded, typed and spelled like any other claims. The last is of the replacement itself."""
        subject = self._subject(replacement.subject) if replacement.subject else wrong.subject
        new = _Triple(subject, replacement.relation or wrong.relation, replacement.value or wrong.value)
        if new.relation not in (relations := self._vocabulary.relations):
            raise _Refused(f"the replacement has an unknown relation. {suggestion(new.relation, relations)}")
        cited, failed = replacement.qa_indices or self._rows_of(wrong), list[Rejection]()
        # The extractor's method decides which spellings are one name.
        claims = [Claim(*new, qa_index, method=self.claims[wrong][0].method) for qa_index in cited]
        claims = ground_claims(claims, self._rows, self._vocabulary, failed)
        claims = type_values(claims, self._rows, self._vocabulary, failed)
        if failed and (replacement.qa_indices or not any(claim.relation == new.relation for claim in claims)):
            raise _Refused(
                f"the replacement {new} is not borne out by row {failed[-1].qa_index}: {failed[-1].reason}. "
                + self._where_stated(new, {rejection.qa_index for rejection in failed})
            )
        claims.sort(key=lambda claim: claim.relation == new.relation)
        return [claim._replace(value=self._value(claim, wrong), method=METHOD) for claim in claims]

    def _subject(self, name: str) -> str:
        return name if name in self._by_subject else self._names.subject(name)

    def _value(self, claim: Claim, wrong: _Triple) -> str:
        """The spelling that other facts have, so that the value keeps one name."""
        usual = self._names.value(claim)
        return usual if usual in self._by_subject or self._by_value.get(usual, [wrong]) != [wrong] else claim.value

    def _spellings(self, fact: _Triple) -> set[str]:
        """The facts table shows a number as its rows write it, and a question shows a date in words."""
        relation = self._vocabulary.relations.get(fact.relation)
        value_type = relation.type if relation else "text"
        if value_type == "date":
            return set(date_readings(fact.value))
        return {spelling_key((value_type == "number" and read_number(f"${fact.value}")) or fact.value)}

    def _rows_of(self, fact: _Triple) -> list[int]:
        return sorted({claim.qa_index for claim in self.claims[fact]})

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


def _overlap(one: Claim, other: Claim) -> bool:
    first, second = one.span, other.span
    if one.qa_index != other.qa_index or first is None or second is None:
        return False
    return first.field == second.field and first.start < second.end and second.start < first.end


def _likeness(given: _Triple, fact: _Triple) -> float:
    return sum(fuzz.ratio(one.casefold(), other.casefold()) for one, other in zip(given, fact, strict=True))


def _listed(qa_indices: Sequence[int]) -> str:
    return ", ".join(map(str, qa_indices[:_ROWS_SHOWN])) + (", ..." if len(qa_indices) > _ROWS_SHOWN else "")
