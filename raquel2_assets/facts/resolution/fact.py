"""A fact while the passes work on it, and the grouping of candidates into facts."""

from dataclasses import dataclass, field

from raquel2_assets.english.sentences import Span
from raquel2_assets.facts.candidates import Candidate, Row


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


def group_candidates(candidates: list[Candidate]) -> list[Fact]:
    """One fact for each (subject, relation, value), in that order. A doubted row counts only where no other does."""
    facts: dict[tuple[str, str, str], Fact] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.doubt is not None):
        key = (candidate.subject, candidate.relation, candidate.value)
        fact = facts.get(key) or facts.setdefault(key, Fact(*key))
        if candidate.doubt and not fact.evidence:
            fact.status, fact.status_reason = "doubtful", f"row {candidate.qa_index}: {candidate.doubt}"
        if candidate.vague:
            fact.vague_rows += (candidate.qa_index,)
        elif candidate.span and (fact.status == "doubtful" or not candidate.doubt):
            found = (candidate.span, candidate.method)
            fact.evidence[candidate.qa_index] = min(found, fact.evidence.get(candidate.qa_index, found))
    return [facts[key] for key in sorted(facts)]
