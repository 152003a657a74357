"""One spelling for a value that answers write with and without an article, a title or an opening capital."""

import re
from collections import Counter

from raquel2_assets.benchmarks.relations import ORDERED_TYPES, Relation
from raquel2_assets.english.morphology import in_dictionary
from raquel2_assets.english.sentences import Span
from raquel2_assets.facts.candidates import Candidate

_PREFIX = re.compile(r"(?:The|An?|(?:Dr|Prof|Mr|Mrs|Ms)\.?|Professor|Doctor) (?=\S)")


def respell(candidates: list[Candidate], relations: dict[str, Relation]) -> list[Candidate]:
    written = {name for candidate in candidates for name in (candidate.subject, candidate.value)}
    subjects = {candidate.subject for candidate in candidates}
    # Only a value in mid-sentence shows whether its relation's values are proper names.
    lower_case: Counter[str] = Counter()
    for candidate in candidates:
        if candidate.span and candidate.span.start:
            lower_case[candidate.relation] += candidate.value[0].islower() - candidate.value[0].isupper()

    def respelled(candidate: Candidate) -> Candidate:
        value, span = candidate.value, candidate.span
        if span is None or relations[candidate.relation].type in ORDERED_TYPES:
            return candidate
        if prefix := _PREFIX.match(value):
            rest = value[prefix.end() :]
            if rest in written or (rest.islower() and relations[candidate.relation].values == "many"):
                return candidate._replace(value=rest, span=Span(span.field, span.start + prefix.end(), span.end))
        lowered = value[0].lower() + value[1:]
        if (
            span.start == 0
            and lowered in subjects
            and lowered.islower()
            and relations[candidate.relation].type == "text"
        ):
            return candidate._replace(value=lowered)
        if span.start == 0 and lowered.islower() and lower_case[candidate.relation] > 0 and "'s" not in value:
            return (
                candidate._replace(value=lowered)
                if lowered in written or in_dictionary(lowered.split()[0])
                else candidate
            )
        return candidate

    return [respelled(candidate) for candidate in candidates]
