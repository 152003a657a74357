"""Readings that disagree: the model's with each other, and with the rules', which stand."""

from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Claim, Reading, Rejection, Row, rejection
from raquel2_assets.facts.literals import date_readings, read_number, read_year
from raquel2_assets.text import content_words, match_key, words


def keep_best_supported(
    claims: list[Claim], rows: dict[int, Row], vocabulary: Vocabulary, rejected: list[Rejection]
) -> list[Claim]:
    """Where a subject usually has one value, a model finds another in every few rows. The best attested stays.

    Two values of a strictly single relation both stay, to be reported as a conflict.
    """
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for claim in claims:
        relation = vocabulary.relations.get(claim.relation)
        if relation and relation.values == "usually one":
            asked_for = set(claim.relation.split("_")) <= set(words(rows[claim.qa_index].question))
            votes[claim.subject, claim.relation][match_key(claim.value)] += 2 if asked_for else 1
    kept = []
    for claim in claims:
        rivals = votes.get((claim.subject, claim.relation))
        if rivals and rivals[match_key(claim.value)] < max(rivals.values()):
            rejected.append(rejection(claim, "more rows give the subject another value"))
        else:
            kept.append(claim)
    return kept


def defer_to_rules(
    claims: list[Claim], earlier: Reading, vocabulary: Vocabulary, rejected: list[Rejection]
) -> list[Claim]:
    """The claims that are new, or that are further evidence of what the rules found."""
    of_row, of_pair = defaultdict(list), defaultdict(list)
    for claim in earlier.claims:
        of_row[claim.qa_index].append(claim)
        of_pair[match_key(claim.subject), claim.relation].append(claim)
    subjects = defaultdict(set)
    for claim in claims:
        subjects[claim.relation].add(claim.subject)

    kept = []
    for claim in claims:
        relation, stated = vocabulary.relations.get(claim.relation), of_pair[match_key(claim.subject), claim.relation]
        read = [other for other in of_row[claim.qa_index] if _overlap(claim.value, other.value)]
        if any(other.relation == claim.relation for other in read):
            continue
        if read:
            # Under two names, a fact could be forgotten by one and kept by the other.
            rejected.append(rejection(claim, f"the rules read this value as {read[0].relation}"))
        elif same := next((other for other in stated if _same(claim.value, other.value)), None):
            kept.append(claim._replace(subject=same.subject))
        elif any(_overlap(claim.value, other.value) for other in stated):
            rejected.append(rejection(claim, "the rules found another form of this value"))
        elif stated and relation and relation.values in ("one", "usually one"):
            rejected.append(rejection(claim, "the rules found another value"))
        elif relation is None and earlier.claims and len(subjects[claim.relation]) == 1:
            rejected.append(rejection(claim, "the model found this relation for one subject only"))
        else:
            kept.append(claim)
    return kept


def _same(first: str, second: str) -> bool:
    if dates := date_readings(first):
        return dates == date_readings(second)
    return match_key(first) == match_key(second) or (first[0].isdigit() and read_number(first) == second)


def _overlap(first: str, second: str) -> bool:
    shorter, longer = sorted((content_words(first), content_words(second)), key=len)
    return shorter <= longer or _same(first, second) or first == read_year(second)
