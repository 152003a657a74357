"""Whether two wordings ask the same thing, by the evidence of their answers."""

import re
from collections import defaultdict
from itertools import combinations

from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.text import match_key
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.questions.forms import list_items, read_form
from raquel2_assets.facts.questions.meaning import meaning
from raquel2_assets.facts.relations.statements import Group, Statement

_MIN_AGREEMENTS = 3
_MIN_APART = 6
_MAX_WORDINGS_COMPARED = 12
_NAMED = re.compile(r"(?<=. )[A-Z\d]\w*|^[A-Z]\w*(?= [A-Z])")
_ANOTHER = re.compile(rf"(?:{SLOT}['’]s \w+|\w (?:of|to) {SLOT}) \w")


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
        # Questions on two sisters have the same answers, and are not the same question.
        if len({tuple(_NAMED.findall(groups[number].statements[0].shape)) for number in (one, other)}) > 1:
            continue
        if all(values[one].get(subject, value) == value for subject, value in values[other].items()):
            home[other] = one
            values[one] |= values[other]
            groups[one].statements += groups[other].statements
            groups[one].noun = groups[one].noun or groups[other].noun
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
    families = {one.form.family, other.form.family}
    narrowing = any(word.startswith("<") for word in added) or not listed("narrowing").isdisjoint(added)
    return (
        fewer <= more
        and (fewer < more or meaning(one.shape) != meaning(other.shape))
        and len(added) <= 1
        and not _NAMED.search(longer)
        and not narrowing
        and (len(families) == 1 or "anything" in families or families == {"person", "name"})
    )


def _same_head(one: Group, other: Group) -> bool:
    """A city is no answer to "Which country ...?", though both are where one was born."""
    heads = {group.statements[0].asked.head for group in (one, other)}
    return len(heads) == 1 or heads.isdisjoint(listed("place_nouns"))
