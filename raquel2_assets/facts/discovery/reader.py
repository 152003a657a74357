"""The entry point: claims, relations and kinds of entity from the rows that the rules left."""

from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import DEFAULT_KIND, ORDERED_TYPES, EntityKind, Relation
from raquel2_assets.facts.claims import Claim, Reading, Rejection, Row, Span
from raquel2_assets.facts.discovery.grouping import group_statements
from raquel2_assets.facts.discovery.kinds import Kind, find_kinds
from raquel2_assets.facts.discovery.naming import name_relations
from raquel2_assets.facts.discovery.relations import common_heads, relation_of, value_sort
from raquel2_assets.facts.discovery.statements import Group, Statement, read_statements
from raquel2_assets.text import content_words

METHOD = "discovery"


def read_uncovered(rows: dict[int, Row], earlier: Reading, vocabulary: Vocabulary) -> Reading:
    """Every row helps to show the corpus's shapes, but only those that `earlier` did not answer give claims."""
    claimed: dict[int, list[Claim]] = defaultdict(list)
    for claim in earlier.claims:
        claimed[claim.qa_index].append(claim)
    rejected: list[Rejection] = []
    statements = read_statements(list(rows.values()), rejected)
    groups = group_statements([s for s in statements if not _is_answered(s, claimed.get(s.row.qa_index, []))])
    reading = Reading(rejected=[rejection for rejection in rejected if rejection.qa_index not in claimed])

    kinds = find_kinds(groups)
    _name_kinds(kinds, vocabulary)
    kind_of = {id(group): kind for kind in kinds for group in kind.groups}
    kind_of_subject = {
        name.lower(): kind for kind in reversed(kinds) for item in kind.spellings.items() for name in item
    }
    heads = common_heads(groups)
    described = []
    for group in groups:
        linked = _linked_kind(group, kind_of_subject)
        entity = linked.name if linked else value_sort(group, heads)
        described.append((group, relation_of(group, kind_of.get(id(group)), entity)))
        if entity:
            reading.entities[entity] = EntityKind(noun=entity.replace("_", " "), person=entity == "person")
    reading.entities |= {kind.name: kind.entity for kind in kinds if kind.name != DEFAULT_KIND}

    for name, (group, relation) in zip(name_relations(described, vocabulary), described, strict=True):
        reading.relations.setdefault(name, relation)
        reading.claims += _claims(group, name, vocabulary.relations.get(name, relation), kind_of.get(id(group)))
    return reading


def _is_answered(statement: Statement, claims: list[Claim]) -> bool:
    """Whether the rules found what the row is about, and not merely something mentioned in passing."""
    if not claims:
        return False
    value = content_words(statement.value)
    return len(value) > 4 or any(content_words(claim.value) & value for claim in claims)


def _name_kinds(kinds: list[Kind], vocabulary: Vocabulary) -> None:
    """Kinds with one noun share a name if they are written alike. Those that a definition declares keep theirs."""
    named: dict[str, EntityKind] = {}
    counts: Counter[str] = Counter()
    for kind in kinds:
        base = name = kind.entity.noun or "entity"
        while name in named and (named[name] != kind.entity or not kind.entity.noun):
            counts[base] += 1
            name = f"{base}_{counts[base] + 1}"
        kind.name, named[name] = name, kind.entity
        if kind.entity.noun is None and name != base:
            kind.entity = kind.entity.model_copy(update={"noun": base})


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
    """`relation` may be the user's edit of the one found: a number made text keeps its unit, and a list may be one."""
    claims = []
    for statement in group.statements:
        row, subject = statement.row, statement.placed.subject
        subject = kind.spellings[subject.lower()] if kind else subject
        whole = relation.values == "one" if group.listed else relation.type not in ORDERED_TYPES
        for start, end in [statement.found] if whole else statement.items:
            claims.append(Claim(subject, name, row.answer[start:end], row.qa_index, Span("answer", start, end), METHOD))
    return claims
