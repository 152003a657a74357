"""Statements that ask the same thing become one group, whose values have one form."""

import re
from collections import Counter, defaultdict
from itertools import combinations

from raquel2_assets.benchmarks.relations import ORDERED_TYPES
from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.morphology import in_dictionary
from raquel2_assets.english.text import match_key
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.candidates import Rejection, no_fact
from raquel2_assets.facts.questions.asked import Meaning, common_noun, is_named_by, meaning
from raquel2_assets.facts.questions.forms import Form, are_plain_words, list_items, read_form
from raquel2_assets.facts.relations.statements import Found, Group, Statement
from raquel2_assets.facts.subjects.kinds import cluster_by_subjects, subjects_of

_SHORTHAND = re.compile(r"[$£€][\d.]+(?:k|m|bn)\b", re.IGNORECASE)
"""It reads well only beside its sign, so it stays as written where nothing is compared with it."""
_SEVERAL_OF = listed("male_relatives", "female_relatives", "associates") - {"father", "mother", "husband", "wife"}
_MIN_PEERS = 3
_MIN_MISCELLANY = 30
"""One-off questions from which a corpus counts as a collection of unrelated ones."""
_MIN_AGREEMENTS = 3
_MIN_APART = 6
_MAX_WORDINGS_COMPARED = 12
_NAMED = re.compile(r"(?<=. )[A-Z\d]\w*|^[A-Z]\w*(?= [A-Z])")
_ANOTHER = re.compile(rf"(?:{SLOT}['’]s \w+|\w (?:of|to) {SLOT}) \w")


def group_statements(statements: list[Statement], rejected: list[Rejection]) -> list[Group]:
    by_shape: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        by_shape[statement.shape].append(statement)
    by_meaning: dict[Meaning | str, list[list[Statement]]] = defaultdict(list)
    for shape, alike in sorted(by_shape.items(), key=lambda item: (-len(item[1]), item[0])):
        measure = Counter(statement.form.sort for statement in alike).most_common(1)[0][0].removeprefix("rough_")
        by_meaning[common_noun(meaning(shape), measure) or meaning(shape)].append(alike)
    one_offs = sum(len(wordings) == len(wordings[0]) == 1 for wordings in by_meaning.values())
    miscellany = one_offs >= max(_MIN_MISCELLANY, 0.7 * len(statements))
    groups = []
    for key, wordings in by_meaning.items():
        # Among unrelated questions, two wordings have their words in common by chance, unless they share a subject.
        by_chance = miscellany and not isinstance(key, str)
        for related in cluster_by_subjects(wordings, subjects_of) if by_chance else [wordings]:
            groups += [Group(merged, _noun(key, merged)) for merged in _merge_unless_at_odds(related)]
    groups = _merge_complementary(_merge_agreeing(groups))
    for group in groups:
        _screen(group, rejected)
    return [part for group in groups if group.statements for part in _by_form(group)]


def _screen(group: Group, rejected: list[Rejection]) -> None:
    """Among names, amounts or times, a few common words cut from a sentence are a misreading."""
    typed = sum(statement.form.family != "anything" for statement in group.statements)
    if typed < max(_MIN_PEERS, 0.75 * len(group.statements)):
        return
    kept = []
    for statement in group.statements:
        if statement.answer.method != "answer" and statement.form.family == "anything" and statement.value.islower():
            rejected.append(no_fact(statement.row, "the value is unlike the other answers to this question"))
        else:
            kept.append(statement)
    group.statements = kept


def _noun(key: Meaning | str, statements: list[Statement]) -> str | None:
    if not isinstance(key, str):
        return None
    meanings = {meaning(statement.shape) for statement in statements}
    return key if len(meanings) > 1 or is_named_by(meanings.pop(), key) else None


def _by_form(group: Group) -> list[Group]:
    """Values that can be put in order must all have one type and unit."""
    forms = Counter(statement.form for statement in group.statements)
    units = {form.unit for form in forms if form.unit}
    usual = min(forms, key=lambda form: (-forms[form], str(form)))
    # One answer says "a year" after a salary and the next does not, or leaves out the unit altogether.
    one_unit = len(units) == 1 or (len(units) == 2 and max(units).startswith(f"{min(units)} per "))
    if usual.type == "number" and one_unit:
        usual = next(form for form in forms if form.unit == min(units))
    ordered = usual.type in ("number", "year", "date") and "numeric_date" not in {form.sort for form in forms}
    if usual.type == "number" and not usual.unit and any(form.family == "identifier" for form in forms):
        return [_worded(group, Form("name", "code"))]
    if len(group.subjects) == 1 and _SHORTHAND.search(group.statements[0].value):
        return [_worded(group, Form("text", "rough_money"))]
    if not ordered or any(statement.answer.items for statement in group.statements):
        return [_worded(group, Form("text", "numeric_date") if usual.type == "date" else usual)]
    parts: dict[Form | None, list[Statement]] = defaultdict(list)
    for statement in group.statements:
        form = statement.form
        if form.type == "number" == usual.type and one_unit:
            form = usual
        parts[form if form.type in ("number", "year", "date") else None].append(statement)
    groups = []
    for shared, statements in parts.items():
        part = Group(statements, group.noun, shared or statements[0].form, group.twinned, spare=shared != usual)
        for statement in statements if shared else ():
            figure = read_form(statement.value, statement.asked)[1]
            start = statement.found.start + statement.value.index(figure)
            statement.items = [Found(start, start + len(figure))]
        groups.append(part if shared else _worded(part, part.form))
    return groups


def _worded(group: Group, form: Form) -> Group:
    """Split the answers into items where the question, or enough of its answers, calls for a list."""
    items = [
        [(start - s.found.start, end - s.found.start) for start, end in s.answer.items] or list_items(s.value, s.asked)
        for s in group.statements
    ]
    whole = Counter(match_key(s.value) for s, own in zip(group.statements, items, strict=True) if len(own) > 1)
    parts = Counter(
        match_key(s.value[a:b]) for s, own in zip(group.statements, items, strict=True) for a, b in own if whole
    )
    plural = sum(statement.asked.plural or len(own) > 2 for statement, own in zip(group.statements, items, strict=True))
    forms: Counter[Form] = Counter()
    for statement, own in zip(group.statements, items, strict=True):
        value, asked = statement.value, statement.asked
        own_forms = [read_form(value[start:end], asked)[0] for start, end in own]
        # "Research and Development" is one name: its parts never come apart.
        apart = any(parts[match_key(value[start:end])] > whole[match_key(value)] for start, end in own)
        people = all(item.type == "person" for item in own_forms)
        # In a lone "tea and rope merchants", the last noun may belong to every item.
        sizes = [value.count(" ", start, end) for start, end in own]
        uneven = (
            len(items) == 1
            and own_forms[0].type == "text"
            and sizes[-1] > min(sizes)
            and (len(own) == 2 or not asked.plural)
        )
        several = asked.plural or plural * 3 >= len(items) > 2 or (len(own) > 2 and not asked.completion)
        # "metformin and lisinopril", against "salt and pepper"
        coined = (
            len(own) == 2 == value.count(" ")
            and value[1:].islower()
            and not any(in_dictionary(value[a:b].lower()) for a, b in own)
        )
        marked = statement.row.answer[: statement.found.start].lower().endswith("both ") or bool(statement.answer.items)
        marked = marked or (value.count("; ") == len(own) - 1 and not asked.completion)
        if not (people or apart or coined or marked or (several and not uneven)):
            own, own_forms = [(0, len(value))], [statement.form]
        statement.items = [Found(statement.found.start + a, statement.found.start + b) for a, b in own]
        group.listed |= len(own) > 1 or statement.answer.partial
        forms.update(own_forms)
    # A second sister is no contradiction.
    stated = {(s.placed.subject, match_key(s.value)) for s in group.statements}
    group.listed |= group.statements[0].asked.head in _SEVERAL_OF and len(stated) > len(group.subjects)
    if group.listed:
        form = min(forms, key=lambda item: (-forms[item], str(item)))
    values = {s.row.answer[start:end] for s in group.statements for start, end in s.items}
    if form.type == "person" and are_plain_words(values):
        form = Form("name", "name")
    group.form = Form("text", form.sort) if form.type in ("number", "year", "date") else form
    return group


def _stated(statement: Statement) -> str:
    return match_key(read_form(statement.value, statement.asked)[1])


def _is_ordered(statements: list[Statement]) -> bool:
    return any(statement.form.family in ("number", "time") for statement in statements)


def _merge_unless_at_odds(wordings: list[list[Statement]]) -> list[list[Statement]]:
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


def _merge_agreeing(groups: list[Group]) -> list[Group]:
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


def _merge_complementary(groups: list[Group]) -> list[Group]:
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
