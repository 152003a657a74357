"""Where the rules have read the same rows: what they answered, and what they mistook."""

import re
from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.facts.claims import Claim, Reading, rejection
from raquel2_assets.facts.discovery.kinds import Kind
from raquel2_assets.facts.discovery.statements import Group, Statement
from raquel2_assets.text import content_words

_MAX_BARE_WORDS = 4


def drop_misfires(earlier: Reading, kinds: list[Kind], vocabulary: Vocabulary) -> None:
    """A film has a genre, but does not write in one."""
    things = {
        statement.row.qa_index: content_words(statement.placed.subject)
        for kind in kinds
        if kind.impersonal
        for group in kind.groups
        for statement in group.statements
    }

    def misfired(claim: Claim) -> bool:
        relation = vocabulary.relations.get(claim.relation)
        personal = relation is not None and vocabulary.kind(relation.subject).person
        return personal and claim.qa_index in things and content_words(claim.subject) <= things[claim.qa_index]

    earlier.rejected += [rejection(claim, "the subject is not a person") for claim in earlier.claims if misfired(claim)]
    earlier.claims = [claim for claim in earlier.claims if not misfired(claim)]


def complete_subjects(earlier: Reading, kinds: list[Kind]) -> None:
    """The rules expect a person's name, and may take "Arden" from "Joan of Arden"."""
    statements = [statement for kind in kinds for group in kind.groups for statement in group.statements]
    uses = Counter(statement.placed.subject for statement in statements)
    named = {statement.row.qa_index: statement.placed.subject for statement in statements}

    def completed(claim: Claim) -> Claim:
        whole = named.get(claim.qa_index, "")
        if uses[whole] < 2 or claim.subject in uses or not whole[0].isupper():
            return claim
        part = re.escape(claim.subject)
        cut = re.fullmatch(rf".+ (?:of|the|&) {part}|{part} (?:of|the|&) .+", whole)
        return claim._replace(subject=whole) if cut else claim

    earlier.claims = [completed(claim) for claim in earlier.claims]


def unanswered(groups: list[Group], earlier: Reading) -> list[Group]:
    claims: dict[int, list[Claim]] = defaultdict(list)
    for claim in earlier.claims:
        claims[claim.qa_index].append(claim)
    for group in groups:
        group.statements = [s for s in group.statements if not _is_answered(s, claims.get(s.row.qa_index, []))]
    return [group for group in groups if group.statements]


def _is_answered(statement: Statement, claims: list[Claim]) -> bool:
    """Whether the rules found what the row is about, and not merely something mentioned in passing."""
    if not claims:
        return False
    value = content_words(statement.value)
    if len(value) > _MAX_BARE_WORDS and statement.form.type == "text":
        return True
    return any(value & (content_words(claim.value) | content_words(claim.subject)) for claim in claims)
