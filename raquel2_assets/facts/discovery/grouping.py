"""Statements that ask the same thing become one group, whose values have one form."""

from collections import Counter, defaultdict

from raquel2_assets.facts.discovery.alignment import align_values
from raquel2_assets.facts.discovery.forms import Form, list_items, read_form
from raquel2_assets.facts.discovery.grammar import in_dictionary
from raquel2_assets.facts.discovery.meaning import Meaning, common_noun, is_named_by, meaning
from raquel2_assets.facts.discovery.merging import (
    merge_agreeing,
    merge_complementary,
    merge_restated,
    merge_unless_at_odds,
)
from raquel2_assets.facts.discovery.statements import Group, Statement
from raquel2_assets.facts.discovery.typed_spans import Found
from raquel2_assets.text import match_key


def group_statements(statements: list[Statement]) -> list[Group]:
    by_shape: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        statement.form = read_form(statement.value, statement.asked)[0]
        by_shape[statement.shape].append(statement)
    by_meaning: dict[Meaning | str, list[list[Statement]]] = defaultdict(list)
    for shape, alike in sorted(by_shape.items(), key=lambda item: (-len(item[1]), item[0])):
        measure = Counter(statement.form.sort for statement in alike).most_common(1)[0][0].removeprefix("rough_")
        by_meaning[common_noun(meaning(shape), measure) or meaning(shape)].append(alike)
    groups = []
    for key, wordings in by_meaning.items():
        align_values([statement for alike in wordings for statement in alike])
        groups += [Group(merged, _noun(key, merged)) for merged in merge_unless_at_odds(wordings)]
    return [part for group in merge_complementary(merge_restated(merge_agreeing(groups))) for part in _by_form(group)]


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
    if not ordered:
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
    items = [list_items(statement.value, statement.asked) for statement in group.statements]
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
        if not (people or apart or coined or (several and not uneven)):
            own, own_forms = [(0, len(value))], [statement.form]
        statement.items = [Found(statement.found.start + a, statement.found.start + b) for a, b in own]
        group.listed |= len(own) > 1
        forms.update(own_forms)
    if group.listed:
        form = min(forms, key=lambda item: (-forms[item], str(item)))
    group.form = Form("text", form.sort) if form.type in ("number", "year", "date") else form
    return group
