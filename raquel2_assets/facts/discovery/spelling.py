"""One spelling for a value that answers write with and without an article, a title or an opening capital."""

import re
from collections import Counter

from raquel2_assets.benchmarks.relations import ORDERED_TYPES, Relation
from raquel2_assets.facts.claims import Claim, Span
from raquel2_assets.facts.discovery.grammar import in_dictionary

_PREFIX = re.compile(r"(?:The|An?|(?:Dr|Prof|Mr|Mrs|Ms)\.?|Professor|Doctor) (?=\S)")


def respell(claims: list[Claim], relations: dict[str, Relation]) -> list[Claim]:
    written = {name for claim in claims for name in (claim.subject, claim.value)}
    subjects = {claim.subject for claim in claims}
    # Only a value in mid-sentence shows whether its relation's values are proper names.
    lower_case: Counter[str] = Counter()
    for claim in claims:
        if claim.span and claim.span.start:
            lower_case[claim.relation] += claim.value[0].islower() - claim.value[0].isupper()

    def respelled(claim: Claim) -> Claim:
        value, span = claim.value, claim.span
        if span is None or relations[claim.relation].type in ORDERED_TYPES:
            return claim
        if prefix := _PREFIX.match(value):
            rest = value[prefix.end() :]
            if rest in written or (rest.islower() and relations[claim.relation].values == "many"):
                return claim._replace(value=rest, span=Span(span.field, span.start + prefix.end(), span.end))
        lowered = value[0].lower() + value[1:]
        if span.start == 0 and lowered in subjects and lowered.islower() and relations[claim.relation].type == "text":
            return claim._replace(value=lowered)
        if span.start == 0 and lowered.islower() and lower_case[claim.relation] > 0 and "'s" not in value:
            return claim._replace(value=lowered) if lowered in written or in_dictionary(lowered.split()[0]) else claim
        return claim

    return [respelled(claim) for claim in claims]
