"""Where the rules have read the same rows: what they answered, and what they mistook."""

import re
from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.text import content_words
from raquel2_assets.facts.candidates import Candidate, Proposals, rejection
from raquel2_assets.facts.relations.kinds import Kind
from raquel2_assets.facts.relations.statements import Group, Statement

_MAX_BARE_WORDS = 4


def drop_misfires(earlier: Proposals, kinds: list[Kind], vocabulary: Vocabulary) -> None:
    """A film has a genre, but does not write in one."""
    things = {
        statement.row.qa_index: content_words(statement.placed.subject)
        for kind in kinds
        if kind.impersonal
        for group in kind.groups
        for statement in group.statements
    }

    def misfired(candidate: Candidate) -> bool:
        relation = vocabulary.relations.get(candidate.relation)
        personal = relation is not None and vocabulary.kind(relation.subject).person
        return (
            personal and candidate.qa_index in things and content_words(candidate.subject) <= things[candidate.qa_index]
        )

    earlier.rejected += [
        rejection(candidate, "the subject is not a person") for candidate in earlier.candidates if misfired(candidate)
    ]
    earlier.candidates = [candidate for candidate in earlier.candidates if not misfired(candidate)]


def complete_subjects(earlier: Proposals, kinds: list[Kind]) -> None:
    """The rules expect a person's name, and may take "Arden" from "Joan of Arden"."""
    statements = [statement for kind in kinds for group in kind.groups for statement in group.statements]
    uses = Counter(statement.placed.subject for statement in statements)
    named = {statement.row.qa_index: statement.placed.subject for statement in statements}

    def completed(candidate: Candidate) -> Candidate:
        whole = named.get(candidate.qa_index, "")
        if uses[whole] < 2 or candidate.subject in uses or not whole[0].isupper():
            return candidate
        part = re.escape(candidate.subject)
        cut = re.fullmatch(rf".+ (?:of|the|&) {part}|{part} (?:of|the|&) .+", whole)
        return candidate._replace(subject=whole) if cut else candidate

    earlier.candidates = [completed(candidate) for candidate in earlier.candidates]


def unanswered(groups: list[Group], earlier: Proposals) -> list[Group]:
    candidates: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in earlier.candidates:
        candidates[candidate.qa_index].append(candidate)
    for group in groups:
        group.statements = [s for s in group.statements if not _is_answered(s, candidates.get(s.row.qa_index, []))]
    return [group for group in groups if group.statements]


def _is_answered(statement: Statement, candidates: list[Candidate]) -> bool:
    """Whether the rules found what the row is about, and not merely something mentioned in passing."""
    if not candidates:
        return False
    value = content_words(statement.value)
    if len(value) > _MAX_BARE_WORDS and statement.form.type == "text":
        return True
    return any(value & (content_words(candidate.value) | content_words(candidate.subject)) for candidate in candidates)
