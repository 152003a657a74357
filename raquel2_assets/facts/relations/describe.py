"""A group of statements as a relation, named so that a saved definition and a later build agree."""

import re
from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import English, escape
from raquel2_assets.benchmarks.relations import DEFAULT_KIND, ORDERED_TYPES, EntityKind, Relation
from raquel2_assets.english.lexicon import FUNCTION_WORDS, LISTS, PREPOSITIONS, listed
from raquel2_assets.english.morphology import can_be
from raquel2_assets.english.numbers import read_number
from raquel2_assets.english.text import words
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.candidates import Candidate
from raquel2_assets.facts.questions.shapes import from_pattern, to_pattern
from raquel2_assets.facts.questions.tidying import has_question_word
from raquel2_assets.facts.relations.phrasing import Value, attribute_noun, describe
from raquel2_assets.facts.relations.statements import Group
from raquel2_assets.facts.subjects.kinds import Kind
from raquel2_assets.facts.subjects.placement import RELATIONSHIP
from raquel2_assets.hashing import content_id

_MAX_QUESTIONS = 8
_SORT_OF_HEAD: dict[str, str] = {head: sort for sort, heads in LISTS["sorts"].items() for head in heads.split()}
_SLOTS = {"": "{value}", "the": "the {value}", "a": "{a value}"}
# Other rows of a question on two people may have their slot at the other one, so this relation lacks them.
_NAMES_ANOTHER = re.compile(r"(?<=. )[A-Z][a-z]+ [A-Z][a-z]")
_ARTICLE_BEFORE = re.compile(r"\b(the|an?) $", re.IGNORECASE)
_MAX_NAME_WORDS = 6


def relation_of(group: Group, kind: Kind | None, entity: str | None) -> Relation:
    shapes, repeated = _shapes(group, kind), len(group.subjects) > 1
    if repeated:
        english = describe(shapes, Value(group.form, _value_slot(group), group.listed), group.noun)
    else:
        english = English(questions_only=True, questions=tuple(map(to_pattern, shapes)))
    return Relation(
        subject=kind.name if kind else DEFAULT_KIND,
        type=group.form.type,
        entity=entity,
        values="many" if group.listed else "one",
        unit=group.form.unit,
        coincidental=not repeated
        or group.spare
        or group.twinned
        or _NAMES_ANOTHER.search(shapes[0]) is not None
        or shapes[0] == RELATIONSHIP
        or not shapes[0].endswith("?")
        or _equal_by_chance(group),
        discovered=True,
        english=english,
    )


def _equal_by_chance(group: Group) -> bool:
    """An atomic number picks out its element, but two equal prices link nothing."""
    return group.form.type == "number" and len({s.value for s in group.statements}) < len(group.subjects)


def value_sort(group: Group, common_heads: set[str]) -> str | None:
    """The kind of the values, as fine as leaves other values to draw false ones from."""
    first = group.statements[0]
    if group.form.type == "number" and len(group.subjects) == 1 and group.form.unit is None:
        return _size(read_number(first.row.answer[slice(*first.items[0])]) or "0")
    if group.form.type in ORDERED_TYPES:
        return None
    if group.form.sort not in ("name", "term", "quality", "place", "code"):
        return group.form.sort
    if first.asked.head in common_heads:
        return first.asked.head
    is_personage = first.asked.want == "person" and group.form.type == "name"
    return _SORT_OF_HEAD.get(first.asked.head, "personage" if is_personage else group.form.sort)


def _size(number: str) -> str:
    """No one takes 30,000 for an earthquake's magnitude."""
    if "." in number:
        return "fraction"
    return "small_number" if len(number) < 3 else "large_number" if len(number) < 7 else "huge_number"


def common_heads(groups: list[Group]) -> set[str]:
    counts = Counter(statement.asked.head for group in groups for statement in group.statements)
    vague = listed("light_nouns", "explanation_nouns")
    return {head for head, count in counts.items() if count >= 4 and head.isascii() and head.isalpha()} - vague


def _shapes(group: Group, kind: Kind | None) -> list[str]:
    """The group's questions, best first. A subject of no kind has no article of its own, so these keep it."""
    counts: Counter[str] = Counter()
    with_article = kind is not None and (kind.entity.definite or any(s.placed.article for s in group.statements))
    for statement in group.statements:
        shape, placed = statement.shape, statement.placed
        if kind and not kind.fits(statement):
            continue
        if kind is None:
            slot = f'"{SLOT}"' if placed.quoted else SLOT
            slot = f"{placed.article} {slot}".strip()
            shape = slot[0].upper() + slot[1:] + shape[1:] if shape[0] == SLOT else shape.replace(SLOT, slot)
        elif with_article:
            shape = re.sub(rf"\b[Tt]he {SLOT}", SLOT, shape)
        counts[shape] += 1
    # "What family does X belong?" is a slip beside "... belong to?".
    for shape in [shape for shape in counts if shape.endswith(tuple(f" {word}?" for word in PREPOSITIONS))]:
        slip = shape.rpartition(" ")[0].partition(" ")[2] + "?"
        for other in [other for other in counts if other.partition(" ")[2] == slip and other.startswith("Wh")]:
            counts[shape] += counts.pop(other)
    ranked = sorted(
        counts, key=lambda shape: (not shape.endswith("?"), shape[0] == SLOT, -counts[shape], len(shape), shape)
    )
    whole = [shape for shape in ranked if not _is_fragment(shape)] or [f"What is the answer to “{ranked[0][:-1]}”?"]
    return [shape for shape in whole if shape.endswith("?") == whole[0].endswith("?")][:_MAX_QUESTIONS]


def _is_fragment(shape: str) -> bool:
    return shape.endswith("?") and "____" not in shape and not has_question_word(shape)


def _value_slot(group: Group) -> str:
    """Whether the values take an article, as the answers that are sentences show."""
    articles: Counter[str] = Counter()
    for statement in group.statements:
        start = statement.found.start
        article = _ARTICLE_BEFORE.search(statement.row.answer[max(start - 5, 0) : start])
        following = statement.row.answer[statement.found.end :]
        if (start or article) and not re.match(r" [a-z]", following):
            articles[article[1].lower().replace("an", "a") if article else ""] += 1
    head = group.statements[0].asked.head
    # "X likes sandy soil", not "X likes sandy".
    before_head = sum(s.row.answer.startswith(f" {head}", s.found.end) for s in group.statements) if head else 0
    in_sentences = sum(statement.found.start > 0 for statement in group.statements)
    if group.form.type == "text" and before_head * 2 > in_sentences > 0:
        before = (_ARTICLE_BEFORE.search(s.row.answer[: s.found.start]) for s in group.statements)
        written = {found[1].lower() for found in before if found}
        return f"{_SLOTS['the' if 'the' in written else 'a' if written else '']} {escape(head)}"
    usual = next((article for article, count in articles.items() if count == articles.total()), "")
    # A wine may be "a red", but its colour is "red".
    adjectives = sum(can_be(statement.value.rpartition(" ")[2], "ADJ") for statement in group.statements)
    if any(statement.value.isupper() for statement in group.statements) or adjectives * 2 >= len(group.statements):
        usual = ""
    return _SLOTS["" if group.form.type in (*ORDERED_TYPES, "person") else usual]


def name_kinds(kinds: list[Kind], cued: list[Candidate], vocabulary: Vocabulary) -> None:
    """A kind whose subjects the rules know takes their kind's name. Others share one only if written alike."""
    known: dict[str, str] = {}
    for candidate in cued:
        if relation := vocabulary.relations.get(candidate.relation):
            known |= {candidate.value.lower(): relation.entity or "", candidate.subject.lower(): relation.subject}
    named: dict[str, EntityKind] = {}
    counts: Counter[str] = Counter()
    for kind in kinds:
        declared = Counter(known[key] for key in kind.spellings if known.get(key) in vocabulary.entities)
        for name, count in declared.most_common(1):
            if count * 3 >= len(kind.spellings):
                kind.name, kind.entity = name, vocabulary.entities[name]
        if kind.name != DEFAULT_KIND:
            continue
        base = name = kind.entity.noun or "entity"
        while name in named and (named[name] != kind.entity or not kind.entity.noun):
            counts[base] += 1
            name = f"{base}_{counts[base] + 1}"
        kind.name, named[name] = name, kind.entity
        kind.entity = kind.entity.model_copy(update={"noun": base})


def name_relations(described: list[tuple[Group, Relation]], vocabulary: Vocabulary) -> list[str]:
    """A saved relation takes the group that has its questions or, failing that, its name: either may be edited."""
    declared = vocabulary.relations
    asking: dict[str, list[str]] = defaultdict(list)
    for name, relation in declared.items():
        for pattern in relation.english.questions:
            asking[pattern].append(name)
    proposed = _distinct_names(described, {name for name, relation in declared.items() if not relation.discovered})
    names: list[str | None] = []
    for (group, relation), own in zip(described, proposed, strict=True):
        matches = [name for pattern in relation.english.questions for name in asking.get(pattern, ())]
        # Relations may have a question in common and differ in unit, or in the kind of subject.
        alike = [name for name in matches if _signature(declared[name]) == _signature(relation)]
        edited = [name for name in matches if declared[name].discovered and own not in declared and not group.spare]
        names.append(own if own in matches else next(iter(alike or edited), None))
    claimed = set(names)
    return [
        name or (own if own not in claimed else _marked(own, relation))
        for name, own, (_, relation) in zip(names, proposed, described, strict=True)
    ]


def _signature(relation: Relation) -> tuple[str, str, str | None]:
    return relation.subject, relation.type, relation.unit


def _distinct_names(described: list[tuple[Group, Relation]], reserved: set[str]) -> list[str]:
    names = [_name(group, relation) for group, relation in described]
    for at, (_, relation) in enumerate(described):
        if names[at] in reserved:
            names[at] = f"{relation.subject}_{names[at]}"
    counts = Counter(names)
    largest = {
        name: at for at, name in sorted(enumerate(names), key=lambda item: len(described[item[0]][0].statements))
    }
    return [
        name if name not in reserved and (counts[name] == 1 or largest[name] == at) else _marked(name, described[at][1])
        for at, name in enumerate(names)
    ]


def _marked(name: str, relation: Relation) -> str:
    return f"{name}_{content_id(*relation.english.questions, relation.type, relation.unit or '')[:6]}"


def _name(group: Group, relation: Relation) -> str:
    shape = from_pattern(relation.english.questions[0])
    noun = relation.english.noun or group.noun or attribute_noun(shape)
    if noun:
        parts = words(noun)
    else:
        sentence = words(shape.replace(SLOT, " ").replace("'s", " ").replace("_", " "))
        parts = [word for word in sentence if word not in FUNCTION_WORDS and word not in listed("padding")]
        parts = [word for word in parts if word not in ("many", "much")][:_MAX_NAME_WORDS]
        if sentence[:1] == ["how"] and len(parts) == 1 and parts[0] in LISTS["scales"]:
            parts = LISTS["scales"][parts[0]][:1]
        parts = parts or ["description"]
        if shape.startswith("Who ") and shape.endswith(f"ed {SLOT}?"):
            parts.append("by")
        elif shape.startswith(("Where ", "Why ")):
            parts.insert(0, sentence[0])
    if relation.type in ("year", "date") and relation.type not in "".join(parts):
        parts = [*(part for part in parts if part not in ("year", "date")), relation.type]
    elif group.spare:
        parts += words(relation.unit or relation.type) if relation.type in ORDERED_TYPES else ["as", "written"]
    name = "_".join(part for part in parts if part.isascii()) or "relation"
    return name if name[0].isalpha() else f"about_{name}"
