"""Names for the relations found, such that a saved definition and a later build agree."""

from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import DEFAULT_KIND, ORDERED_TYPES, EntityKind, Relation
from raquel2_assets.english.lexicon import FUNCTION_WORDS, LISTS, listed
from raquel2_assets.english.text import words
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.candidates import Candidate
from raquel2_assets.facts.questions.shapes import from_pattern
from raquel2_assets.facts.relations.phrasing import attribute_noun
from raquel2_assets.facts.relations.statements import Group
from raquel2_assets.facts.subjects.kinds import Kind
from raquel2_assets.hashing import content_id

_MAX_NAME_WORDS = 6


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
