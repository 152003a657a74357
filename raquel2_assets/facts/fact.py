"""A fact while the passes work on it, and the grouping of claims into facts."""

from dataclasses import dataclass, field

from raquel2_assets.facts.claims import Claim, Row, Span


@dataclass(slots=True)
class Fact:
    subject: str
    relation: str
    value: str
    evidence: dict[int, tuple[Span, str]] = field(default_factory=dict)
    """By row: where it has the value, and the method that found it."""
    vague_rows: tuple[int, ...] = ()
    """Rows that have only a less specific form of the value."""
    status: str = "ok"
    status_reason: str | None = None

    def split(self, rows: dict[int, Row]) -> str:
        splits = {rows[qa_index].split for qa_index in self.evidence}
        return splits.pop() if len(splits) == 1 else "shared"


def group_claims(claims: list[Claim]) -> list[Fact]:
    """One fact for each (subject, relation, value), in that order."""
    facts: dict[tuple[str, str, str], Fact] = {}
    for claim in claims:
        key = (claim.subject, claim.relation, claim.value)
        fact = facts.get(key) or facts.setdefault(key, Fact(*key))
        if claim.vague:
            fact.vague_rows += (claim.qa_index,)
        elif claim.span:
            found = (claim.span, claim.method)
            fact.evidence[claim.qa_index] = min(found, fact.evidence.get(claim.qa_index, found))
    return [facts[key] for key in sorted(facts)]
