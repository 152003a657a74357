"""A fact while the passes work on it: its evidence, gathered from candidates, and its status."""

from collections import defaultdict
from dataclasses import dataclass, field

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.sentences import Span
from raquel2_assets.facts.candidates import Candidate, Row

_VALUES_SHOWN = 4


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

    def doubt(self, reason: str) -> None:
        self.status, self.status_reason = "doubtful", reason


def group_candidates(candidates: list[Candidate]) -> list[Fact]:
    """One fact for each (subject, relation, value), in that order. A doubted row counts only where no other does."""
    facts: dict[tuple[str, str, str], Fact] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.doubt is not None):
        key = (candidate.subject, candidate.relation, candidate.value)
        fact = facts.get(key) or facts.setdefault(key, Fact(*key))
        if candidate.doubt and not fact.evidence:
            fact.doubt(f"row {candidate.qa_index}: {candidate.doubt}")
        if candidate.vague:
            fact.vague_rows += (candidate.qa_index,)
        elif candidate.span and (fact.status == "doubtful" or not candidate.doubt):
            found = (candidate.span, candidate.method)
            fact.evidence[candidate.qa_index] = min(found, fact.evidence.get(candidate.qa_index, found))
    return [facts[key] for key in sorted(facts)]


def mark_conflicts(facts: list[Fact], vocabulary: Vocabulary) -> None:
    """Where the text gives a single-valued relation two values, nothing is asked on either."""
    by_pair: dict[tuple[str, str], list[Fact]] = defaultdict(list)
    # A value that its own row does not bear out contradicts nothing.
    for fact in (fact for fact in facts if not (fact.status_reason or "").startswith("row ")):
        by_pair[fact.subject, fact.relation].append(fact)
    for (subject, name), rivals in by_pair.items():
        relation = vocabulary.relations[name]
        if relation.values != "one" or len(rivals) == 1:
            continue
        stated = "; ".join(f"{fact.value} (row {min(fact.evidence)})" for fact in rivals[:_VALUES_SHOWN])
        # A date is no surer than its year.
        dates = by_pair.get((subject, relation.year_of or ""), [])
        for fact in (*rivals, *(date for date in dates if date.status != "conflict")):
            fact.status, fact.status_reason = "conflict", f"the rows disagree on {name}: {stated}"
