"""Findings that only the rest of the corpus can decide."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Claim, Gap, Reading, Row, rejection
from raquel2_assets.facts.lexicon import word_set
from raquel2_assets.facts.rules.names import name_key

_Pair = tuple[str, str]
_STUDIED_WORK = re.compile(r"\b(?:of|on|to|in) (?:[A-Z][\w.-]* ){0,3}[A-Z][\w-]*['’]s ['\"“‘]?(.+?)['\"”’]?$")
_ROWS_SEARCHED = 50


def settle(
    found: dict[str, list[Claim]], cued_rows: Counter[_Pair], rows: dict[int, Row], vocabulary: Vocabulary
) -> Reading:
    """The reading that the findings of all rows, by their basis, come to."""
    reading = Reading()
    headed = {name for name, relation in vocabulary.relations.items() if relation.cues.heads}
    # What is taken for an award or a series there is no book there, whatever else stands around it.
    places = {
        _place(c) for basis in ("pattern", "answer", "bare", "unread") for c in found[basis] if c.relation in headed
    }
    stated = [c for c in (*found["pattern"], *found["answer"]) if c.relation in headed or _place(c) not in places]
    # Nor is it one elsewhere, unless a cue says so.
    relations: dict[_Pair, set[str]] = defaultdict(set)
    for claim in (
        *stated,
        *(c for basis in ("bare", "hedged", "unread") for c in found[basis] if c.relation in headed),
    ):
        relations[claim.subject, name_key(claim.value)].add(claim.relation)

    def is_free(claim: Claim) -> bool:
        own = relations.get((claim.subject, name_key(claim.value)), {claim.relation})
        return claim.relation in own and (claim.relation in headed or _place(claim) not in places)

    stated += filter(is_free, found["bare"])
    values = _values(stated)
    uncued = list(filter(is_free, found["uncued"]))
    further = {pair: keys - values.get(pair, set()) for pair, keys in _values(uncued).items()}
    for claim in uncued:
        pair = (claim.subject, claim.relation)
        # A title among many rows on books is a book; ten titles beside one memoir are something else.
        if name_key(claim.value) not in further[pair] or len(further[pair]) * 2 <= cued_rows[pair]:
            stated.append(claim)
        elif pair in values:
            found["unread"].append(claim)

    claims = _of_known_works([*stated, *_agreeing_hints(found["hint"], values)], rows, vocabulary)
    reading.claims = _without_works_of_others(claims, vocabulary)
    reading.gaps = [Gap(c.subject, c.relation, c.qa_index, c.value) for c in found["unread"]]
    reason = "the row supposes the value and does not state it"
    reading.rejected = [rejection(claim, reason) for claim in found["hedged"] if is_free(claim)]
    return reading


def _of_known_works(claims: list[Claim], rows: dict[int, Row], vocabulary: Vocabulary) -> list[Claim]:
    """Quotes alone do not make a book: a title must be one that a fact names, or that its row calls a book."""
    relations = vocabulary.relations
    linked = {
        relation.entity
        for relation in relations.values()
        if relation.entity and vocabulary.kind(relation.entity).titled
    }
    works = {
        (relations[c.relation].entity, name_key(c.value)) for c in claims if relations[c.relation].entity in linked
    }

    def is_known(claim: Claim) -> bool:
        kind, row = relations[claim.relation].subject, rows[claim.qa_index]
        if kind not in linked or (kind, name_key(claim.subject)) in works:
            return True
        return (vocabulary.kind(kind).noun or kind).lower() in f"{row.question} {row.answer}".lower()

    return list(filter(is_known, claims))


def _without_works_of_others(claims: list[Claim], vocabulary: Vocabulary) -> list[Claim]:
    """Whoever wrote "A Study of Ida Roake's Low Tide" did not write "Low Tide"."""
    studied = {
        (claim.subject, claim.relation, name_key(work[1]))
        for claim in claims
        if vocabulary.relations[claim.relation].type == "title" and (work := _STUDIED_WORK.search(claim.value))
    }
    return [c for c in claims if not studied or (c.subject, c.relation, name_key(c.value)) not in studied]


def _place(claim: Claim) -> object:
    return claim.qa_index, claim.span and claim.span[:2]


def _values(claims: list[Claim]) -> dict[_Pair, set[str]]:
    values: dict[_Pair, set[str]] = defaultdict(set)
    for claim in claims:
        values[claim.subject, claim.relation].add(name_key(claim.value))
    return dict(values)


def _agreeing_hints(hinted: list[Claim], values: dict[_Pair, set[str]]) -> Iterator[Claim]:
    """Hints add evidence to a stated value. Where none is stated, the value hinted at most often is taken."""
    votes: dict[_Pair, Counter[str]] = defaultdict(Counter)
    for claim in hinted:
        votes[claim.subject, claim.relation][name_key(claim.value)] += 1
    for pair, counts in votes.items():
        (first, most), *others = counts.most_common(2)
        if pair not in values and not (others and others[0][1] == most):
            values[pair] = {first}
    return (claim for claim in hinted if name_key(claim.value) in values.get((claim.subject, claim.relation), ()))


def lower_common_nouns(claims: list[Claim], relations: set[str], rows: dict[int, Row], topics: dict[int, str]) -> None:
    """ "Gardening" loses its capital where its subject's rows also write "gardening". A proper noun never does."""
    own_rows: dict[str, list[Row]] = defaultdict(list)
    for qa_index, subject in topics.items():
        own_rows[subject].append(rows[qa_index])
    lowered: dict[_Pair, str] = {}
    for at, claim in enumerate(claims):
        if claim.relation not in relations or claim.value.islower():
            continue
        if (pair := (claim.subject, claim.value)) not in lowered:
            words = claim.value.split()
            lower = " ".join(w if w.lower() in word_set("nationalities") or w.isupper() else w.lower() for w in words)
            seen = any(f" {lower}" in row.answer for row in own_rows[claim.subject][:_ROWS_SEARCHED])
            lowered[pair] = lower if seen else claim.value
        claims[at] = claim._replace(value=lowered[pair])
