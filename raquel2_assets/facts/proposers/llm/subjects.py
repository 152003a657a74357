"""Whom a model's candidate is about. A subject must be named by its row, or be the one that the row goes on about."""

from collections import defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english import lexicon
from raquel2_assets.english.names import may_name_person
from raquel2_assets.english.text import match_key, words
from raquel2_assets.facts.candidates import Candidate, Proposals, Rejection, Row, rejection
from raquel2_assets.facts.grounding import locate
from raquel2_assets.facts.proposers.llm.values import is_quoted, unquoted

_MOST_SUBJECT_WORDS = 12


def settle_subjects(
    candidates: list[Candidate],
    rows: dict[int, Row],
    of_row: dict[int, str],
    earlier: Proposals,
    vocabulary: Vocabulary,
    rejected: list[Rejection],
) -> list[Candidate]:
    topics = {row.qa_index: row.subject for row in rows.values() if row.subject} | of_row
    candidates = [candidate._replace(subject=_bare(candidate.subject)) for candidate in candidates]
    implied = (
        _authorship(candidate, rows[candidate.qa_index], topics.get(candidate.qa_index), vocabulary)
        for candidate in candidates
    )
    candidates = list(dict.fromkeys([*candidates, *filter(None, implied)]))
    by_row = defaultdict(list)
    for candidate in candidates:
        by_row[candidate.qa_index].append(candidate)

    settled = []
    for candidate in candidates:
        subject = _subject(
            candidate, by_row[candidate.qa_index], rows[candidate.qa_index], topics.get(candidate.qa_index), vocabulary
        )
        if subject is None:
            rejected.append(rejection(candidate, "the row does not name the subject"))
        else:
            settled.append(candidate._replace(subject=subject))

    kinds = _kinds([*earlier.candidates, *settled], set(topics.values()), vocabulary)
    kept = []
    for candidate in settled:
        relation = vocabulary.relations.get(candidate.relation)
        if relation and not _is_of_kind(candidate.subject, relation.subject, kinds, vocabulary):
            rejected.append(rejection(candidate, f"the subject is no {relation.subject}"))
        else:
            kept.append(candidate)
    return kept


def _bare(subject: str) -> str:
    return unquoted(subject).removeprefix("the ")


def _authorship(candidate: Candidate, row: Row, topic: str | None, vocabulary: Vocabulary) -> Candidate | None:
    """A model that is shown a list of works often describes each one, and leaves out whose they are."""
    relations = vocabulary.relations
    owning = [
        name for name, relation in relations.items() if relation.entity and vocabulary.kind(relation.entity).titled
    ]
    if len(owning) != 1 or not topic or candidate.relation not in relations or _stands_for(candidate.subject, topic):
        return None
    span = locate(candidate.subject, "title", row)
    if not span or not is_quoted(row, span):
        return None
    return candidate._replace(subject=topic, relation=owning[0], value=candidate.subject)


def _subject(
    candidate: Candidate, others: list[Candidate], row: Row, topic: str | None, vocabulary: Vocabulary
) -> str | None:
    relation, subject = vocabulary.relations.get(candidate.relation), candidate.subject
    if relation:
        # A model chains what it should list: (Ana, city, Lima), (Lima, country, Peru).
        subject = next(
            (c.subject for c in others if c.relation in relation.follows_from and c.value == subject), subject
        )
    # "Ana's father" has the relation father_occupation through Ana.
    owner, _, relative = subject.replace("’", "'").rpartition("'s ")
    if relation and owner and relative in relation.cues.relative:
        subject = owner
    said, titled = set(words(subject)), relation is not None and vocabulary.kind(relation.subject).titled
    if topic and not titled and _stands_for(subject, topic):
        return topic
    span = locate(subject, "name", row) if said and len(said) <= _MOST_SUBJECT_WORDS else None
    written = str(getattr(row, span.field)[span.start : span.end]) if span else ""
    # One word that only opens a sentence is no name.
    named = any(c.isupper() or c.isdigit() for c in written[1:]) or (span and span.start and written[0].isupper())
    if not span or not named or (not titled and said & lexicon.ASSOCIATES):
        return None
    if relation and vocabulary.kind(relation.subject).person and is_quoted(row, span):
        return None
    return written if titled or not written.startswith("The ") else written[4:]


def _stands_for(subject: str, topic: str) -> bool:
    """A part of the name, a pronoun, the "?" of a row that names no one, or two letters transposed."""
    said = set(words(subject)) - lexicon.HONORIFICS - lexicon.PRONOUNS
    lettered = not any(character.isdigit() for character in subject)
    return said <= set(words(topic)) or (lettered and sorted(match_key(subject)) == sorted(match_key(topic)))


def _kinds(candidates: list[Candidate], topics: set[str], vocabulary: Vocabulary) -> dict[str, set[str | None]]:
    """The kinds of entity that each name is known as, through being a value. None is a value of no kind."""
    kinds: dict[str, set[str | None]] = defaultdict(set)
    for candidate in candidates:
        relation = vocabulary.relations.get(candidate.relation)
        if relation and candidate.value != candidate.subject and (relation.entity or candidate.value not in topics):
            kinds[match_key(candidate.value)].add(relation.entity)
    for topic in topics:
        kinds[match_key(topic)].discard(None)
    return kinds


def _is_of_kind(subject: str, kind: str, kinds: dict[str, set[str | None]], vocabulary: Vocabulary) -> bool:
    known = kinds.get(match_key(subject), set())
    if vocabulary.kind(kind).titled or known:
        return kind in known
    return not vocabulary.kind(kind).person or may_name_person(subject)
