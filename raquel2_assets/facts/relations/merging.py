"""Whether two wordings ask the same thing, by the evidence of their answers."""

import re
from collections import Counter, defaultdict
from itertools import combinations

from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.english.lexicon import FUNCTION_WORDS, listed
from raquel2_assets.english.text import match_key
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.questions.forms import list_items, read_form
from raquel2_assets.facts.questions.meaning import concept, meaning
from raquel2_assets.facts.relations.statements import Group, Statement

_MIN_AGREEMENTS = 3
_MIN_APART = 6
_MAX_WORDINGS_COMPARED = 12
_MAX_ANSWERS_READ = 40
_ANOTHER = re.compile(rf"(?:{SLOT}['’]s \w+|\w (?:of|to) {SLOT}) \w")
_CLAUSE_BREAK = re.compile(r"[,;.!] | (?:and|but|after|before|while|which|who) ")


def _stated(statement: Statement) -> str:
    return match_key(read_form(statement.value, statement.asked)[1])


def _is_ordered(statements: list[Statement]) -> bool:
    return any(statement.form.family in ("number", "time") for statement in statements)


def merge_unless_at_odds(wordings: list[list[Statement]]) -> list[list[Statement]]:
    """Two wordings that mostly give one subject different values do not mean the same after all."""
    merged: list[tuple[list[Statement], dict[str, str]]] = []
    for alike in wordings:
        values = {statement.placed.subject.lower(): _stated(statement) for statement in alike} if wordings[1:] else {}
        for statements, known in merged[:_MAX_WORDINGS_COMPARED]:
            agree = [known[subject] == value for subject, value in values.items() if subject in known]
            if _is_ordered(alike) != _is_ordered(statements[:1]) and min(len(alike), len(statements)) < _MIN_AGREEMENTS:
                continue
            if agree.count(False) <= max(agree.count(True), min(len(values), len(known)) > 2):
                statements += alike
                known |= values
                break
        else:
            merged.append((list(alike), values))
    return [statements for statements, _ in merged]


def merge_agreeing(groups: list[Group]) -> list[Group]:
    """Wordings that always give the same subjects the same, varied values are one relation, whatever their words."""
    values = [
        {s.placed.subject.lower(): _stated(s) for s in group.statements} if group.statements[1:] else {}
        for group in groups
    ]
    stating: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, own in enumerate(values):
        for pair in own.items():
            stating[pair].append(number)
    agreed: dict[tuple[int, int], set[str]] = defaultdict(set)
    for (_, value), numbers in stating.items():
        for both in combinations(numbers[:_MAX_WORDINGS_COMPARED], 2):
            agreed[both].add(value)
    home = list(range(len(groups)))
    for (one, other), same in sorted(agreed.items(), key=lambda item: item[0]):
        one = home[one]
        if len(same) < _MIN_AGREEMENTS or home[other] != other or home[one] != one or one == other:
            continue
        if all(values[one].get(subject, value) == value for subject, value in values[other].items()):
            home[other] = one
            values[one] |= values[other]
            groups[one].statements += groups[other].statements
            groups[one].noun = groups[one].noun or groups[other].noun
    return [group for number, group in enumerate(groups) if home[number] == number]


def merge_restated(groups: list[Group]) -> list[Group]:
    """Join wordings that no subject gets both of, where the answers to one put the value in the other's words.

    "Which studio was behind X?" is answered "X was produced by ...", so it asks "Which studio produced X?".
    """
    subjects = [group.subjects for group in groups]
    asked_of: dict[str, set[int]] = defaultdict(set)
    by_concept: dict[str, list[int]] = defaultdict(list)
    for number, group in enumerate(groups):
        if len(subjects[number]) == 1:
            continue
        for subject in subjects[number]:
            asked_of[subject] |= {number} if len(asked_of[subject]) < _MAX_ANSWERS_READ else set()
        for word in _concepts(group.statements[0]):
            by_concept[word].append(number)
    related = [set[int]().union(*(asked_of[s] for s in own)) if len(own) > 1 else set() for own in subjects]
    home = list(range(len(groups)))
    for number, group in enumerate(groups):
        votes: Counter[int] = Counter()
        for statement in group.statements[:_MAX_ANSWERS_READ] if len(subjects[number]) > 1 else ():
            own, said = _concepts(statement), _said_around_value(statement)
            if not own <= said:
                others = {n for word in said - own for n in by_concept[word][:_MAX_WORDINGS_COMPARED]}
                votes.update(n for n in others if _concepts(groups[n].statements[0]) <= said | own)
        for other in sorted(votes, key=lambda other: (-votes[other], other)):
            target = home[other]
            apart = target != number and home[target] == target and subjects[target].isdisjoint(subjects[number])
            alike = group.statements[0].form.family == groups[target].statements[0].form.family
            often = votes[other] * 4 >= min(len(group.statements), _MAX_ANSWERS_READ)
            if apart and alike and often and related[number] & related[target] and _same_head(group, groups[target]):
                home[number] = target
                groups[target].statements += group.statements
                subjects[target] |= subjects[number]
                break
    return [group for number, group in enumerate(groups) if home[number] == number]


def merge_complementary(groups: list[Group]) -> list[Group]:
    """Join wordings that no subject gets both of, where one only adds words to the other and their values are alike.

    "Who operates X?" and "Which agency operates X?" are one. "Which team does X coach?" and "... play for?" also
    share values and no subject, so such a pair is only marked.
    """
    subjects = [group.subjects for group in groups]
    repeated = [number for number, own in enumerate(subjects) if len(own) > 1]
    sharing: dict[str, list[int]] = defaultdict(list)
    for number in repeated:
        for mark in sorted({mark for statement in groups[number].statements for mark in _value_marks(statement)}):
            sharing[mark].append(number)
    pairs = {pair for numbers in sharing.values() for pair in combinations(numbers[:_MAX_WORDINGS_COMPARED], 2)}
    gone = set()
    for one, other in sorted(pairs):
        first, second = groups[one], groups[other]
        if one in gone or other in gone or not subjects[one].isdisjoint(subjects[other]):
            continue
        # Dates and counts have no values in common to go by, so more subjects must have got just one of the two.
        unitless = first.statements[0].form.type in ORDERED_TYPES and not first.statements[0].form.unit
        alike = _only_adds_words(first.statements[0], second.statements[0]) and _same_head(first, second)
        if alike and unitless:
            # "X's father" and "the sequel to X" are not X.
            another = any(_ANOTHER.search(group.statements[0].shape) for group in (first, second))
            many = len(subjects[one] | subjects[other]) >= _MIN_APART
            alike = many and not another and _of_one_kind(first, second, groups)
        if alike:
            first.statements += second.statements
            first.twinned |= second.twinned
            subjects[one] |= subjects[other]
            gone.add(other)
        elif first.statements[0].form.type not in ORDERED_TYPES:
            first.twinned = second.twinned = True
    return [group for number, group in enumerate(groups) if number not in gone]


def _of_one_kind(one: Group, other: Group, groups: list[Group]) -> bool:
    """Whether some third question is put to subjects of both."""
    own, others = one.subjects, other.subjects
    thirds = (group.subjects for group in groups if group.statements[1:] and group is not one and group is not other)
    return any(subjects & own and subjects & others for subjects in thirds)


def _value_marks(statement: Statement) -> list[str]:
    if statement.form.type in ORDERED_TYPES:
        alike = [f"<{statement.form.type} {word}>" for word in statement.asked.concepts]
        return [f"<{statement.form.unit}>"] if statement.form.unit else alike
    return [match_key(statement.value[start:end]) for start, end in list_items(statement.value, statement.asked)]


def _only_adds_words(one: Statement, other: Statement) -> bool:
    (fewer, _), (more, longer) = sorted(
        ((meaning(s.shape) - listed("emphasis"), s.shape) for s in (one, other)), key=lambda pair: len(pair[0])
    )
    added = more - fewer - {"<to>", "<with>"}
    named = re.search(r"(?<=.)[A-Z\d]", longer)
    families = {one.form.family, other.form.family}
    narrowing = any(word.startswith("<") for word in added) or not listed("narrowing").isdisjoint(added)
    return (
        fewer <= more
        and (fewer < more or meaning(one.shape) != meaning(other.shape))
        and len(added) <= 1
        and not named
        and not narrowing
        and (len(families) == 1 or "anything" in families or families == {"person", "name"})
    )


def _same_head(one: Group, other: Group) -> bool:
    """A city is no answer to "Which country ...?", though both are where one was born."""
    heads = {group.statements[0].asked.head for group in (one, other)}
    return len(heads) == 1 or heads.isdisjoint(listed("place_nouns"))


def _concepts(statement: Statement) -> frozenset[str]:
    return statement.asked.concepts - listed("padding", "light_nouns") - {"year", "date", "many", "much"}


def _said_around_value(statement: Statement) -> set[str]:
    answer, (start, end) = statement.row.answer, statement.found
    clause = f"{_CLAUSE_BREAK.split(answer[:start])[-1]} {_CLAUSE_BREAK.split(answer[end:])[0]}"
    said = re.findall(r"[a-z-]+", clause.lower().replace(statement.placed.subject.lower(), " "))
    return {concept(word) for word in said if word not in FUNCTION_WORDS}
