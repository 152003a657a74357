"""Going from a value to its subjects, which is safe only if the corpus gives it to no one else."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.english.lexicon import other_names
from raquel2_assets.english.names import initials
from raquel2_assets.english.text import content_words
from raquel2_assets.queries.distractors import confusable_groups, echoes, is_broad, may_coincide
from raquel2_assets.queries.knowledge import MAX_LIST_ITEMS, Fact, Facts, Knowledge, askable, memoized

# A relation stated for only a few subjects cannot tell which subjects have a value.
_FEWEST_SUBJECTS_IF_DISCOVERED = 4
_LONGEST_PHRASE = 5
_LARGEST_BLOCK = 50


def reversible_relations(knowledge: Knowledge) -> Iterator[str]:
    for name, relation in knowledge.relations.items():
        fewest = _FEWEST_SUBJECTS_IF_DISCOVERED if relation.discovered else 2
        if relation.discovered and relation.type == "text":
            # The others may have it under another wording, and in other words: "O+" and "O positive".
            fewest = max(fewest, len(_subjects_of_kind(knowledge, relation.subject)) * 4 // 5)
        if relation.hinted_by_name:
            # A reader sees every author's gender, though the text states only a few.
            fewest = max(fewest, len(_subjects_of_kind(knowledge, relation.subject)) // 2)
        unfit = relation.coincidental or relation.values == "open" or len(knowledge.pairs(name)) < fewest
        if not unfit and knowledge.speech(name).clauses("{value}"):
            yield name


@memoized
def holders(knowledge: Knowledge, relation: str) -> dict[str, Facts]:
    """The relation's facts, by value."""
    found: dict[str, list[Fact]] = defaultdict(list)
    for pair in knowledge.pairs(relation).values():
        for fact in pair:
            found[fact.value].append(fact)
    return {value: tuple(facts) for value, facts in found.items()}


def are_all_holders(knowledge: Knowledge, facts: Facts) -> bool:
    """These facts of one value make a short, complete list, which the value itself does not hint at."""
    is_prose = knowledge.relations[facts[0].relation].type == "text" and len(facts[0].value.split()) > _LONGEST_PHRASE
    return (
        len(facts) <= MAX_LIST_ITEMS
        and not is_prose
        and askable(facts)
        and not any(echoes(fact.subject, fact.value) for fact in facts)
        and len(possible_holders(knowledge, facts[0].relation, facts[0].value)) == len(facts)
    )


@memoized
def possible_holders(knowledge: Knowledge, relation: str, value: str) -> frozenset[str]:
    """The holders, and every subject that a reader might add: its rows have the value, or it has one much like it."""
    pairs, peers = knowledge.pairs(relation), _subjects_of_kind(knowledge, knowledge.relations[relation].subject)
    if knowledge.relations[relation].discovered:
        # Discovery may have split one kind of subject into two.
        peers = _subjects_of_type(knowledge, relation)
    if is_broad(knowledge, relation, value):
        return frozenset(peers)
    found = {fact.subject for fact in holders(knowledge, relation)[value]}
    found.update(fact.subject for fact in _facts_like(knowledge, relation, value))
    for subject in chain.from_iterable(knowledge.mentioning(value, relation)):
        if subject in peers and subject not in found:
            pair = pairs.get(subject)
            has_another = pair and knowledge.relations[relation].values == "one" and askable(pair)
            if not (pair and has_another) or may_coincide(knowledge, relation, pair[0].value, value):
                found.add(subject)
    for group in confusable_groups(knowledge, relation, value):
        found |= _subjects_by_group(knowledge, relation)[group]
    return frozenset(found)


def _facts_like(knowledge: Knowledge, relation: str, value: str) -> Iterator[Fact]:
    """Those with another spelling of it. Only values that share an uncommon start of a word are compared."""
    own = knowledge.relations[relation]
    if own.type in ORDERED_TYPES:
        return
    # One relation may have been discovered as two, one from each wording of its question.
    blocks = _values_by_start(knowledge, None if own.discovered else relation)
    alike = {found for start in _word_starts(value) if len(blocks[start]) <= _LARGEST_BLOCK for found in blocks[start]}
    for name, other in alike - {(relation, value)}:
        if may_coincide(knowledge, relation, value, other):
            facts = holders(knowledge, name)[other]
            yield from (fact for fact in facts if name == relation or fact.subject not in knowledge.pairs(relation))


def _word_starts(value: str) -> set[str]:
    return {word[:4] for name in (value, initials(value), *other_names(value)) for word in content_words(name)}


@memoized
def _values_by_start(knowledge: Knowledge, relation: str | None) -> dict[str, list[tuple[str, str]]]:
    """(relation, value), of one relation or of all."""
    found = defaultdict(list)
    for name in [relation] if relation else knowledge.relations:
        for value in holders(knowledge, name):
            for start in _word_starts(value):
                found[start].append((name, value))
    return found


@memoized
def _subjects_of_kind(knowledge: Knowledge, kind: str) -> set[str]:
    names = (name for name, relation in knowledge.relations.items() if relation.subject == kind)
    return {subject for name in names for subject in knowledge.pairs(name)}


@memoized
def _subjects_of_type(knowledge: Knowledge, relation: str) -> set[str]:
    """Those of the relation's kind, and any other that has a value of its type."""
    own = knowledge.relations[relation]
    return _subjects_of_kind(knowledge, own.subject) | _subjects_with(knowledge, own.type)


@memoized
def _subjects_with(knowledge: Knowledge, value_type: str) -> set[str]:
    return {fact.subject for fact in knowledge.facts if knowledge.relations[fact.relation].type == value_type}


@memoized
def _subjects_by_group(knowledge: Knowledge, relation: str) -> dict[int, set[str]]:
    found: dict[int, set[str]] = defaultdict(set)
    for value, facts in holders(knowledge, relation).items():
        for group in confusable_groups(knowledge, relation, value):
            found[group].update(fact.subject for fact in facts)
    return found
