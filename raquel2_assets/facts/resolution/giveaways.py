"""Retain text that gives a forget fact away, though no retain row states it of the same subject."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.identifiers import CONTACT, STREET_ADDRESS, find_codes, is_identifier
from raquel2_assets.english.lexicon import HONORIFICS
from raquel2_assets.english.name_index import NameIndex
from raquel2_assets.english.text import fold
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.grounding import MAX_ROWS_SEARCHED, locate
from raquel2_assets.facts.resolution.fact import Fact

_STYLES = "|".join(re.escape(word.capitalize()) for word in sorted(HONORIFICS - {"mrs", "mrs."}))
_STYLED_SURNAME = re.compile(rf"\b(?:{_STYLES}) ([A-Z][\w-]+)\b(?! [A-Z])")
_NEARBY_CHARACTERS = 300
_MAY_IDENTIFY = re.compile(r"[\d@]")


def doubt_giveaways(
    facts: list[Fact], rows: dict[int, Row], vocabulary: Vocabulary, articles: Mapping[str, str]
) -> None:
    """`articles` holds the retain documents by id, where the rows were written from documents."""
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
            fact.status, fact.status_reason = (
                "doubtful",
                f"retain row {min(turned.evidence)} has it the other way round",
            )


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
            if not any(not fact.subject.islower() for fact in having):
                for fact in (*owning[key], *having):
                    fact.status, fact.status_reason = (
                        "doubtful",
                        f"retain row {row.qa_index} has an identifier of the forget set",
                    )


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
            fact.status, fact.status_reason = (
                "doubtful",
                f"retain row {found_in.qa_index} has the surname and the value",
            )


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
                    fact.status, fact.status_reason = "doubtful", f"retain article {name} has the subject and the value"
