"""Readings that disagree: the model's with each other, and with the rules', which stand."""

from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.dates import date_readings, read_year
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.text import content_words, match_key, words
from raquel2_assets.facts.candidates import Candidate, Proposals, Rejection, Row, rejection


def keep_best_supported(
    candidates: list[Candidate], rows: dict[int, Row], vocabulary: Vocabulary, rejected: list[Rejection]
) -> list[Candidate]:
    """Where a subject usually has one value, a model finds another in every few rows. The best attested stays.

    Two values of a strictly single relation both stay, to be reported as a conflict.
    """
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for candidate in candidates:
        relation = vocabulary.relations.get(candidate.relation)
        if relation and relation.values == "usually one":
            asked_for = set(candidate.relation.split("_")) <= set(words(rows[candidate.qa_index].question))
            votes[candidate.subject, candidate.relation][match_key(candidate.value)] += 2 if asked_for else 1
    kept = []
    for candidate in candidates:
        rivals = votes.get((candidate.subject, candidate.relation))
        if rivals and rivals[match_key(candidate.value)] < max(rivals.values()):
            rejected.append(rejection(candidate, "more rows give the subject another value"))
        else:
            kept.append(candidate)
    return kept


def defer_to_rules(
    candidates: list[Candidate], earlier: Proposals, vocabulary: Vocabulary, rejected: list[Rejection]
) -> list[Candidate]:
    """The candidates that are new, or that are further evidence of what the rules found."""
    of_row, of_pair = defaultdict(list), defaultdict(list)
    for candidate in earlier.candidates:
        of_row[candidate.qa_index].append(candidate)
        of_pair[match_key(candidate.subject), candidate.relation].append(candidate)
    subjects = defaultdict(set)
    for candidate in candidates:
        subjects[candidate.relation].add(candidate.subject)

    kept = []
    for candidate in candidates:
        relation, stated = (
            vocabulary.relations.get(candidate.relation),
            of_pair[match_key(candidate.subject), candidate.relation],
        )
        read = [other for other in of_row[candidate.qa_index] if _overlap(candidate.value, other.value)]
        if any(other.relation == candidate.relation for other in read):
            continue
        if read:
            # Under two names, a fact could be forgotten by one and kept by the other.
            rejected.append(rejection(candidate, f"the rules read this value as {read[0].relation}"))
        elif same := next((other for other in stated if _same(candidate.value, other.value)), None):
            kept.append(candidate._replace(subject=same.subject))
        elif any(_overlap(candidate.value, other.value) for other in stated):
            rejected.append(rejection(candidate, "the rules found another form of this value"))
        elif stated and relation and relation.values in ("one", "usually one"):
            rejected.append(rejection(candidate, "the rules found another value"))
        elif relation is None and earlier.candidates and len(subjects[candidate.relation]) == 1:
            rejected.append(rejection(candidate, "the model found this relation for one subject only"))
        else:
            kept.append(candidate)
    return kept


def _same(first: str, second: str) -> bool:
    if dates := date_readings(first):
        return dates == date_readings(second)
    return match_key(first) == match_key(second) or (first[0].isdigit() and read_number(first) == second)


def _overlap(first: str, second: str) -> bool:
    shorter, longer = sorted((content_words(first), content_words(second)), key=len)
    return shorter <= longer or _same(first, second) or first == read_year(second)
