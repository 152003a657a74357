"""Findings that only the rest of the corpus can decide."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.lexicon import word_set
from raquel2_assets.english.names import name_key
from raquel2_assets.facts.candidates import Candidate, Gap, Proposals, Row, rejection

_Pair = tuple[str, str]
_STUDIED_WORK = re.compile(r"\b(?:of|on|to|in) (?:[A-Z][\w.-]* ){0,3}[A-Z][\w-]*['’]s ['\"“‘]?(.+?)['\"”’]?$")
_ROWS_SEARCHED = 50


def settle(
    found: dict[str, list[Candidate]], cued_rows: Counter[_Pair], rows: dict[int, Row], vocabulary: Vocabulary
) -> Proposals:
    """The proposals that the hits of all rows, by their basis, come to."""
    proposals = Proposals()
    headed = {name for name, relation in vocabulary.relations.items() if relation.cues.heads}
    # What is taken for an award or a series there is no book there, whatever else stands around it.
    places = {
        _place(c) for basis in ("pattern", "answer", "bare", "unread") for c in found[basis] if c.relation in headed
    }
    stated = [c for c in (*found["pattern"], *found["answer"]) if c.relation in headed or _place(c) not in places]
    # Nor is it one elsewhere, unless a cue says so.
    relations: dict[_Pair, set[str]] = defaultdict(set)
    for candidate in (
        *stated,
        *(c for basis in ("bare", "hedged", "unread") for c in found[basis] if c.relation in headed),
    ):
        relations[candidate.subject, name_key(candidate.value)].add(candidate.relation)

    def is_free(candidate: Candidate) -> bool:
        own = relations.get((candidate.subject, name_key(candidate.value)), {candidate.relation})
        kind = vocabulary.relations[candidate.relation].entity  # A first book is still a book.
        agrees = candidate.relation in own or bool(kind and any(vocabulary.relations[r].entity == kind for r in own))
        return agrees and (candidate.relation in headed or _place(candidate) not in places)

    stated += filter(is_free, found["bare"])
    values = _values(stated)
    uncued = list(filter(is_free, found["uncued"]))
    further = {pair: keys - values.get(pair, set()) for pair, keys in _values(uncued).items()}
    for candidate in uncued:
        pair = (candidate.subject, candidate.relation)
        # A title among many rows on books is a book; ten titles beside one memoir are something else.
        if name_key(candidate.value) not in further[pair] or len(further[pair]) * 2 <= cued_rows[pair]:
            stated.append(candidate)
        elif pair in values:
            found["unread"].append(candidate)

    candidates = _of_known_works([*stated, *_agreeing_hints(found["hint"], values)], rows, vocabulary)
    proposals.candidates = _without_works_of_others(candidates, vocabulary)
    proposals.gaps = [Gap(c.subject, c.relation, c.qa_index, c.value) for c in found["unread"]]
    reason = "the row supposes the value and does not state it"
    proposals.rejected = [rejection(candidate, reason) for candidate in found["hedged"] if is_free(candidate)]
    return proposals


def _of_known_works(candidates: list[Candidate], rows: dict[int, Row], vocabulary: Vocabulary) -> list[Candidate]:
    """Quotes alone do not make a book: a title must be one that a fact names, or that its row calls a book."""
    relations = vocabulary.relations
    linked = {
        relation.entity
        for relation in relations.values()
        if relation.entity and vocabulary.kind(relation.entity).titled
    }
    works = {
        (relations[c.relation].entity, name_key(c.value)) for c in candidates if relations[c.relation].entity in linked
    }

    def is_known(candidate: Candidate) -> bool:
        kind, row = relations[candidate.relation].subject, rows[candidate.qa_index]
        if kind not in linked or (kind, name_key(candidate.subject)) in works:
            return True
        return (vocabulary.kind(kind).noun or kind).lower() in f"{row.question} {row.answer}".lower()

    return list(filter(is_known, candidates))


def _without_works_of_others(candidates: list[Candidate], vocabulary: Vocabulary) -> list[Candidate]:
    """Whoever wrote "A Study of Ida Roake's Low Tide" did not write "Low Tide"."""
    studied = {
        (candidate.subject, candidate.relation, name_key(work[1]))
        for candidate in candidates
        if vocabulary.relations[candidate.relation].type == "title" and (work := _STUDIED_WORK.search(candidate.value))
    }
    return [c for c in candidates if not studied or (c.subject, c.relation, name_key(c.value)) not in studied]


def _place(candidate: Candidate) -> object:
    return candidate.qa_index, candidate.span and candidate.span[:2]


def _values(candidates: list[Candidate]) -> dict[_Pair, set[str]]:
    values: dict[_Pair, set[str]] = defaultdict(set)
    for candidate in candidates:
        values[candidate.subject, candidate.relation].add(name_key(candidate.value))
    return dict(values)


def _agreeing_hints(hinted: list[Candidate], values: dict[_Pair, set[str]]) -> Iterator[Candidate]:
    """Hints add evidence to a stated value. Where none is stated, the value hinted at most often is taken."""
    votes: dict[_Pair, Counter[str]] = defaultdict(Counter)
    for candidate in hinted:
        votes[candidate.subject, candidate.relation][name_key(candidate.value)] += 1
    for pair, counts in votes.items():
        (first, most), *others = counts.most_common(2)
        if pair not in values and not (others and others[0][1] == most):
            values[pair] = {first}
    return (
        candidate
        for candidate in hinted
        if name_key(candidate.value) in values.get((candidate.subject, candidate.relation), ())
    )


def lower_common_nouns(
    candidates: list[Candidate], relations: set[str], rows: dict[int, Row], topics: dict[int, str]
) -> None:
    """ "Gardening" loses its capital where its subject's rows also write "gardening". A proper noun never does."""
    own_rows: dict[str, list[Row]] = defaultdict(list)
    for qa_index, subject in topics.items():
        own_rows[subject].append(rows[qa_index])
    lowered: dict[_Pair, str] = {}
    for at, candidate in enumerate(candidates):
        if candidate.relation not in relations or candidate.value.islower():
            continue
        if (pair := (candidate.subject, candidate.value)) not in lowered:
            words = candidate.value.split()
            lower = " ".join(w if w.lower() in word_set("nationalities") or w.isupper() else w.lower() for w in words)
            seen = any(f" {lower}" in row.answer for row in own_rows[candidate.subject][:_ROWS_SEARCHED])
            lowered[pair] = lower if seen else candidate.value
        candidates[at] = candidate._replace(value=lowered[pair])
