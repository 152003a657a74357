"""The entry point: candidates, relations and kinds of entity from the rows that the rules left."""

from collections import Counter

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, EntityKind, Relation
from raquel2_assets.english.sentences import Span
from raquel2_assets.facts.candidates import Candidate, Proposals, Rejection, Row
from raquel2_assets.facts.questions.forms import list_items
from raquel2_assets.facts.relations.describe import common_heads, relation_of, value_sort
from raquel2_assets.facts.relations.grouping import group_statements
from raquel2_assets.facts.relations.kinds import Kind, find_kinds
from raquel2_assets.facts.relations.naming import name_kinds, name_relations
from raquel2_assets.facts.relations.overlap import complete_subjects, drop_misfires, unanswered
from raquel2_assets.facts.relations.spelling import respell
from raquel2_assets.facts.relations.statements import PROSE_WORDS, Group, Statement, read_statements
from raquel2_assets.facts.relations.typed_spans import Found

METHOD = "discovery"


def read_uncovered(rows: dict[int, Row], earlier: Proposals, vocabulary: Vocabulary) -> Proposals:
    """Every row helps to show the corpus's shapes, but only those that `earlier` did not answer give candidates.

    Claims that take a thing for a person are removed from `earlier`.
    """
    rejected: list[Rejection] = []
    claimed = {candidate.qa_index for candidate in earlier.candidates}
    # Prose that the rules have read would give nothing more, and is the slowest to read.
    unread = [row for row in rows.values() if row.qa_index not in claimed or row.answer.count(" ") < PROSE_WORDS]
    groups = group_statements(read_statements(unread, rejected), rejected)
    kinds = find_kinds(groups)
    drop_misfires(earlier, kinds, vocabulary)
    complete_subjects(earlier, kinds)
    name_kinds(kinds, earlier, vocabulary)
    groups = unanswered(groups, earlier)
    claimed = {candidate.qa_index for candidate in earlier.candidates}
    proposals = Proposals(rejected=[rejection for rejection in rejected if rejection.qa_index not in claimed])

    kind_of = {id(group): kind for kind in kinds for group in kind.groups if kind.suits(group)}
    by_subject = {name.lower(): kind for kind in reversed(kinds) for pair in kind.spellings.items() for name in pair}
    heads = common_heads(groups)
    described = []
    for group in groups:
        kind, linked = kind_of.get(id(group)), _linked_kind(group, by_subject)
        entity = linked.name if linked else value_sort(group, heads)
        described.append((group, relation_of(group, kind, entity)))
        if entity and not linked and entity not in proposals.entities:
            proposals.entities[entity] = EntityKind(noun=entity.replace("_", " "), person=entity == "person")
        proposals.entities |= {used.name: used.entity for used in (kind, linked) if used}

    for name, (group, relation) in zip(name_relations(described, vocabulary), described, strict=True):
        proposals.relations.setdefault(name, relation)
        proposals.candidates += _claims(group, name, vocabulary.relations.get(name, relation), kind_of.get(id(group)))
    proposals.candidates = respell(proposals.candidates, proposals.relations)
    return proposals


def _linked_kind(group: Group, kind_of_subject: dict[str, Kind]) -> Kind | None:
    """The kind whose subjects a good share of the values are, so that a question can go on from them."""
    if group.form.type in ORDERED_TYPES:
        return None
    values = {s.row.answer[start:end].lower() for s in group.statements for start, end in s.items}
    kinds = [kind_of_subject[value] for value in sorted(values) if value in kind_of_subject]
    counts = Counter(kind.name for kind in kinds)
    best = max(kinds, key=lambda kind: counts[kind.name], default=None)
    return best if best and counts[best.name] * 3 >= len(values) else None


def _claims(group: Group, name: str, relation: Relation, kind: Kind | None) -> list[Candidate]:
    candidates = []
    for statement in group.statements:
        row, subject = statement.row, statement.placed.subject
        subject = kind.spellings[subject.lower()] if kind else subject
        for start, end in _values(statement, group, relation):
            candidates.append(
                Candidate(subject, name, row.answer[start:end], row.qa_index, Span("answer", start, end), METHOD)
            )
    return candidates


def _values(statement: Statement, group: Group, relation: Relation) -> list[Found]:
    """`relation` may be the user's edit: a number made text keeps its unit, and lists follow `values`."""
    if relation.type in ORDERED_TYPES or (group.listed and relation.values != "one"):
        return statement.items
    if relation.values not in ("many", "open"):
        return [statement.found]
    start = statement.found.start
    return [Found(start + low, start + high) for low, high in list_items(statement.value, statement.asked)]
