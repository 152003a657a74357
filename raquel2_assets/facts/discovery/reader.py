"""The entry point: claims, relations and kinds of entity from the rows that the rules left."""

from collections import Counter

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, EntityKind, Relation
from raquel2_assets.facts.claims import Claim, Reading, Rejection, Row, Span
from raquel2_assets.facts.discovery.forms import list_items
from raquel2_assets.facts.discovery.grouping import group_statements
from raquel2_assets.facts.discovery.kinds import Kind, find_kinds
from raquel2_assets.facts.discovery.naming import name_kinds, name_relations
from raquel2_assets.facts.discovery.overlap import complete_subjects, drop_misfires, unanswered
from raquel2_assets.facts.discovery.relations import common_heads, relation_of, value_sort
from raquel2_assets.facts.discovery.spelling import respell
from raquel2_assets.facts.discovery.statements import PROSE_WORDS, Group, Statement, read_statements
from raquel2_assets.facts.discovery.typed_spans import Found

METHOD = "discovery"


def read_uncovered(rows: dict[int, Row], earlier: Reading, vocabulary: Vocabulary) -> Reading:
    """Every row helps to show the corpus's shapes, but only those that `earlier` did not answer give claims.

    Claims that take a thing for a person are removed from `earlier`.
    """
    rejected: list[Rejection] = []
    claimed = {claim.qa_index for claim in earlier.claims}
    # Prose that the rules have read would give nothing more, and is the slowest to read.
    unread = [row for row in rows.values() if row.qa_index not in claimed or row.answer.count(" ") < PROSE_WORDS]
    groups = group_statements(read_statements(unread, rejected), rejected)
    kinds = find_kinds(groups)
    drop_misfires(earlier, kinds, vocabulary)
    complete_subjects(earlier, kinds)
    name_kinds(kinds, earlier, vocabulary)
    groups = unanswered(groups, earlier)
    claimed = {claim.qa_index for claim in earlier.claims}
    reading = Reading(rejected=[rejection for rejection in rejected if rejection.qa_index not in claimed])

    kind_of = {id(group): kind for kind in kinds for group in kind.groups if kind.suits(group)}
    by_subject = {name.lower(): kind for kind in reversed(kinds) for pair in kind.spellings.items() for name in pair}
    heads = common_heads(groups)
    described = []
    for group in groups:
        kind, linked = kind_of.get(id(group)), _linked_kind(group, by_subject)
        entity = linked.name if linked else value_sort(group, heads)
        described.append((group, relation_of(group, kind, entity)))
        if entity and not linked and entity not in reading.entities:
            reading.entities[entity] = EntityKind(noun=entity.replace("_", " "), person=entity == "person")
        reading.entities |= {used.name: used.entity for used in (kind, linked) if used}

    for name, (group, relation) in zip(name_relations(described, vocabulary), described, strict=True):
        reading.relations.setdefault(name, relation)
        reading.claims += _claims(group, name, vocabulary.relations.get(name, relation), kind_of.get(id(group)))
    reading.claims = respell(reading.claims, reading.relations)
    return reading


def _linked_kind(group: Group, kind_of_subject: dict[str, Kind]) -> Kind | None:
    """The kind whose subjects a good share of the values are, so that a question can go on from them."""
    if group.form.type in ORDERED_TYPES:
        return None
    values = {s.row.answer[start:end].lower() for s in group.statements for start, end in s.items}
    kinds = [kind_of_subject[value] for value in sorted(values) if value in kind_of_subject]
    counts = Counter(kind.name for kind in kinds)
    best = max(kinds, key=lambda kind: counts[kind.name], default=None)
    return best if best and counts[best.name] * 3 >= len(values) else None


def _claims(group: Group, name: str, relation: Relation, kind: Kind | None) -> list[Claim]:
    claims = []
    for statement in group.statements:
        row, subject = statement.row, statement.placed.subject
        subject = kind.spellings[subject.lower()] if kind else subject
        for start, end in _values(statement, group, relation):
            claims.append(Claim(subject, name, row.answer[start:end], row.qa_index, Span("answer", start, end), METHOD))
    return claims


def _values(statement: Statement, group: Group, relation: Relation) -> list[Found]:
    """`relation` may be the user's edit: a number made text keeps its unit, and lists follow `values`."""
    if relation.type in ORDERED_TYPES or (group.listed and relation.values != "one"):
        return statement.items
    if relation.values not in ("many", "open"):
        return [statement.found]
    start = statement.found.start
    return [Found(start + low, start + high) for low, high in list_items(statement.value, statement.asked)]
