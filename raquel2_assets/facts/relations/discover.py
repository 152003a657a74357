"""Relations from the shapes of the questions that were answered, and each answer as a candidate of one."""

import re
from collections import Counter

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, EntityKind, Relation
from raquel2_assets.english.lexicon import ASSOCIATES
from raquel2_assets.english.morphology import in_dictionary
from raquel2_assets.english.sentences import Span
from raquel2_assets.english.text import words
from raquel2_assets.facts.candidates import Candidate, Gap, Proposals
from raquel2_assets.facts.questions.forms import list_items
from raquel2_assets.facts.relations.describe import common_heads, name_kinds, name_relations, relation_of, value_sort
from raquel2_assets.facts.relations.grouping import group_statements
from raquel2_assets.facts.relations.statements import Found, Group, Statement
from raquel2_assets.facts.subjects.kinds import Kind

_SHARED_SURNAME = re.compile(r"([A-Z][\w-]+) (?:and|&) ([A-Z][\w-]+( [A-Z][\w-]+))")
_PREFIX = re.compile(r"(?:The|An?|(?:Dr|Prof|Mr|Mrs|Ms)\.?|Professor|Doctor) (?=\S)")


def discover_relations(
    statements: list[Statement],
    kinds: list[Kind],
    cued_shapes: dict[str, set[str]],
    cued: list[Candidate],
    vocabulary: Vocabulary,
) -> Proposals:
    """`cued_shapes` has the declared relations that answered each shape of question in other rows."""
    proposals, left = Proposals(), []
    taken = {
        (candidate.qa_index, candidate.span.start)
        for candidate in cued
        if candidate.span and candidate.span.field == "answer"
    }
    for statement in statements:
        if (statement.row.qa_index, statement.found.start) in taken:
            continue
        if name := _declared_relation(statement, cued_shapes.get(statement.shape, set()), vocabulary):
            proposals.candidates.append(_candidate(statement, statement.placed.subject, name, statement.found))
        else:
            left.append(statement)
    groups = group_statements(left, proposals.rejected)
    name_kinds(kinds, cued, vocabulary)
    kind_of = _kinds_of(groups, kinds)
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
        kind = kind_of.get(id(group))
        for statement in group.statements:
            subject = statement.placed.subject
            subject = kind.spellings.get(subject.lower(), subject) if kind else subject
            proposals.candidates += _candidates(
                statement, subject, name, _values(statement, group, vocabulary.relations.get(name, relation))
            )
            proposals.gaps += [Gap(subject, name, statement.row.qa_index)] if statement.answer.partial else []
    proposals.candidates = _respell(proposals.candidates, vocabulary.relations | proposals.relations)
    return proposals


def _declared_relation(statement: Statement, names: set[str], vocabulary: Vocabulary) -> str | None:
    """A bare name that a cue did not know ("MIT") belongs with the other answers to its question."""
    is_bare_name = statement.answer.method == "answer" and statement.value[0].isupper()
    if len(names) != 1 or not is_bare_name or len(list_items(statement.value, statement.asked)) > 1:
        return None
    relation = vocabulary.relations[min(names)]
    return min(names) if relation.type == "name" and relation.cues.heads else None


def _kinds_of(groups: list[Group], kinds: list[Kind]) -> dict[int, Kind]:
    """By each group's `id`: the kind of most of its questions, where it suits them."""
    number_of = {
        (question.row.qa_index, question.shape): at for at, kind in enumerate(kinds) for question in kind.questions
    }
    found = {}
    for group in groups:
        numbers = Counter(number_of.get((s.row.qa_index, s.shape), -1) for s in group.statements)
        if (number := numbers.most_common(1)[0][0]) >= 0 and kinds[number].suits(group.statements):
            found[id(group)] = kinds[number]
    return found


def _candidate(statement: Statement, subject: str, name: str, found: Found) -> Candidate:
    row = statement.row
    return Candidate(
        subject, name, row.answer[slice(*found)], row.qa_index, Span("answer", *found), statement.answer.method
    )


def _candidates(statement: Statement, subject: str, name: str, values: list[Found]) -> list[Candidate]:
    found = [_candidate(statement, subject, name, value) for value in values]
    pair = _SHARED_SURNAME.fullmatch(statement.row.answer, *statement.found)
    if pair and len(found) == 2 and (pair[3] in subject or not ASSOCIATES.isdisjoint(words(statement.shape))):
        found[0] = found[0]._replace(value=pair[1] + pair[3])  # "Edric and Maud Quorne"
    return found


def _linked_kind(group: Group, kind_of_subject: dict[str, Kind]) -> Kind | None:
    """The kind whose subjects a good share of the values are, so that a question can go on from them."""
    if group.form.type in ORDERED_TYPES:
        return None
    values = {s.row.answer[start:end].lower() for s in group.statements for start, end in s.items}
    kinds = [kind_of_subject[value] for value in sorted(values) if value in kind_of_subject]
    counts = Counter(kind.name for kind in kinds)
    best = max(kinds, key=lambda kind: counts[kind.name], default=None)
    return best if best and counts[best.name] * 3 >= len(values) else None


def _values(statement: Statement, group: Group, relation: Relation) -> list[Found]:
    """`relation` may be the user's edit: a number made text keeps its unit, and lists follow `values`."""
    if relation.type in ORDERED_TYPES or ((group.listed or statement.answer.items) and relation.values != "one"):
        return statement.items
    if relation.values not in ("many", "open"):
        return [statement.found]
    start = statement.found.start
    return [Found(start + low, start + high) for low, high in list_items(statement.value, statement.asked)]


def _respell(candidates: list[Candidate], relations: dict[str, Relation]) -> list[Candidate]:
    """One spelling for a value that answers write with and without an article, a title or an opening capital."""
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
        if span.start > 0 or not lowered.islower():
            return candidate
        is_subject = lowered in subjects and relations[candidate.relation].type == "text"
        is_word = lowered in written or in_dictionary(lowered.split()[0])
        if is_subject or (is_word and lower_case[candidate.relation] > 0 and "'s" not in value):
            return candidate._replace(value=lowered)
        return candidate

    return [respelled(candidate) for candidate in candidates]
