"""Statements that ask the same thing become one group, whose values have one form."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations

from raquel2_assets.facts.discovery.asked import Want
from raquel2_assets.facts.discovery.forms import NAMED_SORTS, Form, list_items, read_form
from raquel2_assets.facts.discovery.meaning import Meaning, common_noun, meaning
from raquel2_assets.facts.discovery.questions import NoFactError
from raquel2_assets.facts.discovery.statements import Statement
from raquel2_assets.facts.discovery.values import Found, find_value
from raquel2_assets.text import match_key

_MIN_AGREEMENTS = 3
_MAX_WORDINGS_COMPARED = 12
_WANT_BY_SORT: dict[str, Want] = {"person": "person", "place": "place", "country": "place", "year": "time"}


@dataclass
class Group:
    statements: list[Statement]
    noun: str | None = None
    """The usual name of a common thing to ask."""
    form: Form = field(default=Form("text", "term"))
    listed: bool = False
    """Some answer gave several values."""
    spare: bool = False
    """These values did not have the form of the others, and cannot be compared with them."""

    @property
    def subjects(self) -> set[str]:
        return {statement.placed.subject.lower() for statement in self.statements}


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
        _reread([statement for alike in wordings for statement in alike])
        groups += [Group(merged, key if isinstance(key, str) else None) for merged in _merge_unless_at_odds(wordings)]
    return [part for group in _merge_agreeing(groups) for part in _by_form(group)]


def _stated(statement: Statement) -> str:
    return match_key(read_form(statement.value, statement.asked)[1])


def _merge_unless_at_odds(wordings: list[list[Statement]]) -> list[list[Statement]]:
    """Two wordings that mostly give one subject different values do not mean the same after all."""
    merged: list[tuple[list[Statement], dict[str, str]]] = []
    for alike in wordings:
        values = {statement.placed.subject.lower(): _stated(statement) for statement in alike} if wordings[1:] else {}
        for statements, known in merged[:_MAX_WORDINGS_COMPARED]:
            agree = [known[subject] == value for subject, value in values.items() if subject in known]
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
        if all(values[one].get(subject, value) == value for subject, value in values[other].items()):
            home[other] = one
            values[one] |= values[other]
            groups[one].statements += groups[other].statements
            groups[one].noun = groups[one].noun or groups[other].noun
    return [group for number, group in enumerate(groups) if home[number] == number]


def _family(form: Form) -> Want:
    if form.type in ("year", "date") or form.sort in ("numeric_date", "month", "day"):
        return "time"
    if form.type == "number" or form.sort.startswith("rough_"):
        return "number"
    if form.sort in NAMED_SORTS:
        return _WANT_BY_SORT.get(form.sort, "name")
    return "identifier" if form.sort in ("code", "email_address", "phone_number", "web_address") else "anything"


def _reread(statements: list[Statement]) -> None:
    """Most answers to a question show what to look for in the others."""
    want, count = Counter(_family(statement.form) for statement in statements).most_common(1)[0]
    if want == "anything" or count < max(2, len(statements) / 2):
        return
    for statement in statements:
        if _family(statement.form) != want and statement.asked.want != want:
            with suppress(NoFactError):
                statement.found = find_value(statement.row.answer, statement.placed.subject, statement.asked, want)
                statement.form = read_form(statement.value, statement.asked)[0]


def _by_form(group: Group) -> list[Group]:
    """Values that can be put in order must all have one type and unit."""
    forms = Counter(statement.form for statement in group.statements)
    units = {form.unit for form in forms if form.type == "number"} - {None}
    usual = min(forms, key=lambda form: (-forms[form], str(form)))
    if usual.type == "number" and len(units) == 1:
        usual = next(form for form in forms if form.unit in units)
    ordered = usual.type in ("number", "year", "date") and "numeric_date" not in {form.sort for form in forms}
    if not ordered:
        return [_worded(group, Form("text", "numeric_date") if usual.type == "date" else usual)]
    parts: dict[Form | None, list[Statement]] = defaultdict(list)
    for statement in group.statements:
        form = statement.form
        if form.type == "number" == usual.type and form.unit is None:
            form = usual
        parts[form if form.type in ("number", "year", "date") else None].append(statement)
    groups = []
    for shared, statements in parts.items():
        part = Group(statements, group.noun, shared or statements[0].form, spare=shared != usual)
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
    forms: Counter[Form] = Counter()
    for statement, own in zip(group.statements, items, strict=True):
        value, asked = statement.value, statement.asked
        own_forms = [read_form(value[start:end], asked)[0] for start, end in own]
        # "Research and Development" is one name: its parts never come apart.
        apart = any(parts[match_key(value[start:end])] > whole[match_key(value)] for start, end in own)
        people = all(item.type == "person" for item in own_forms)
        uneven = len(own) == 2 and not parts.total() > 2 and own_forms[0].type == "text" and value.count(" ") > 2
        if not (people or apart or (asked.plural and not uneven) or (len(own) > 2 and not asked.completion)):
            own, own_forms = [(0, len(value))], [statement.form]
        statement.items = [Found(statement.found.start + a, statement.found.start + b) for a, b in own]
        group.listed |= len(own) > 1
        forms.update(own_forms)
    if group.listed:
        form = min(forms, key=lambda item: (-forms[item], str(item)))
    group.form = Form("text", form.sort) if form.type in ("number", "year", "date") else form
    return group
