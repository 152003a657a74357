"""Relations that the vocabulary lacks, described from their names and their candidates."""

from collections import Counter, defaultdict

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import DEFAULT_KIND, ORDERED_TYPES, EntityKind, Relation
from raquel2_assets.english.labels import Label, is_verbal, read_label
from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.morphology import singular
from raquel2_assets.english.text import match_key
from raquel2_assets.english.tokens import SLOT
from raquel2_assets.facts.candidates import Candidate
from raquel2_assets.facts.questions.asked import read_asked
from raquel2_assets.facts.questions.forms import Form, looks_like_person, read_form
from raquel2_assets.facts.relations.phrasing import Value, label_english
from raquel2_assets.facts.subjects.kinds import cluster_by_subjects

_Values = dict[str, set[str]]
"""One relation's values, by subject."""

_FEW = 0.2
"""The share of subjects that may have several values of a relation that is still single-valued by nature."""


def infer_vocabulary(candidates: list[Candidate], declared: Vocabulary) -> Vocabulary:
    missing = sorted({candidate.relation for candidate in candidates} - set(declared.relations))
    if not missing:
        return declared
    stated: dict[str, _Values] = defaultdict(lambda: defaultdict(set))
    for candidate in candidates:
        if match_key(candidate.subject) and match_key(candidate.value):
            stated[candidate.relation][candidate.subject].add(candidate.value)
    labels = {name: read_label(name) for name in missing}
    forms = {name: _form(labels[name], stated[name]) for name in missing}
    kinds = _Kinds(declared, stated, labels, forms)
    found = {}
    for name in missing:
        form, values = forms[name], stated[name]
        entity = None if form.type in ORDERED_TYPES else kinds.of(_all_values(values))
        if entity and kinds.entities[entity].person:
            form = Form("person", "person")
        elif singular(labels[name].words[-1]) in listed("titled_nouns") or (entity and kinds.entities[entity].titled):
            form = Form("title", "title") if form.type in ("name", "person") else form
        several = sum(len(set(map(match_key, own))) > 1 for own in values.values())
        many = several > _FEW * len(values)
        found[name] = Relation(
            subject=kinds.of(set(values)) or DEFAULT_KIND,
            type=form.type,
            entity=entity,
            values="many" if many else "usually one" if several and form.type not in ORDERED_TYPES else "one",
            unit=form.unit,
            english=label_english(labels[name], Value(form, "{value}", many)),
        )
    return declared.model_copy(update={"relations": declared.relations | found, "entities": kinds.entities})


def _all_values(values: _Values) -> set[str]:
    return {value for own in values.values() for value in own}


def _form(label: Label, values: _Values) -> Form:
    """The form of most values; one that can be put in order only if all have it."""
    if is_verbal(label):
        shape = f"Who did {SLOT} meet?" if label.words[-1] in ("by", "married", "to") else f"What did {SLOT} do there?"
    else:
        shape = f"What is the {' '.join(label.words)} of {SLOT}?"
    asked = read_asked(shape)._replace(unit=label.unit)
    if label.unit:
        asked = asked._replace(want="number")
    elif asked.want == "anything" and label.words[-1] == "name" and label.words[0] in listed("person_nouns"):
        asked = asked._replace(want="person")
    forms = Counter(read_form(value, asked)[0] for value in sorted(_all_values(values)))
    if not forms:
        return Form("text", "term")
    usual = forms.most_common(1)[0][0]
    capitalized = all(value[0].isupper() for value in _all_values(values))
    if usual.type == "text" and usual.sort in ("term", "quality") and capitalized:
        return Form("name", "name")
    if usual.type not in ORDERED_TYPES or len(forms) == 1:
        return usual
    sorts = {form.sort for form in forms}
    if sorts <= {"date", "numeric_date"}:
        return Form("date", "date")
    # Of 812, 1460 and 5300, the second only looks like a year.
    return Form("number", "count") if sorts <= {"year", "count"} else Form("text", "term")


class _Kinds:
    """The kind of each subject: that of a declared relation which names it, or one for all that share relations."""

    def __init__(
        self, declared: Vocabulary, stated: dict[str, _Values], labels: dict[str, Label], forms: dict[str, Form]
    ) -> None:
        self.entities = dict(declared.entities)
        self._kind: dict[str, str] = {}
        for name in sorted(set(stated) & set(declared.relations)):
            relation = declared.relations[name]
            for kind, names in ((relation.subject, stated[name]), (relation.entity, _all_values(stated[name]))):
                if kind in self.entities:
                    self._kind |= dict.fromkeys(map(match_key, names), kind)
        naming: dict[str, list[str]] = defaultdict(list)
        for name in labels:
            for value in _all_values(stated[name]):
                naming[value].append(name)
        self._unnamed: Counter[str] = Counter()
        largest_first = sorted(labels, key=lambda name: -len(stated[name]))
        for alike in cluster_by_subjects(largest_first, lambda name: set(stated[name])):
            subjects = {subject for name in alike for subject in stated[name]}
            counts = Counter(name for subject in subjects for name in naming.get(subject, ()))
            pointing = sorted(name for name, count in counts.items() if count * 2 >= len(subjects))
            kind = self.of(subjects) or self._add(
                subjects,
                own={word for name in alike for word in labels[name].words},
                nouns=[singular(labels[name].words[-1]) for name in pointing],
                named_as_people=any(forms[name].type == "person" for name in pointing),
            )
            self._kind = dict.fromkeys(map(match_key, subjects), kind) | self._kind

    def of(self, names: set[str]) -> str | None:
        """The kind that a third or more of these names have."""
        counts = Counter(self._kind[key] for key in sorted(map(match_key, names)) if key in self._kind)
        return next((kind for kind, count in counts.most_common(1) if count * 3 >= len(names)), None)

    def _add(self, subjects: set[str], own: set[str], nouns: list[str], named_as_people: bool) -> str:
        people = sum(map(looks_like_person, subjects)) >= 0.6 * len(subjects)
        person = people and (named_as_people or not own.isdisjoint(listed("personal_words", "personal_labels")))
        noun = "person" if person else next((noun for noun in nouns if noun in listed("kind_nouns")), None)
        titled = noun in listed("titled_nouns") or (noun is None and not own.isdisjoint(listed("labels_of_works")))
        name = base = noun or ("work" if titled else "entity")
        while name in self.entities and noun is None:
            self._unnamed[base] += 1
            name = f"{base}_{self._unnamed[base] + 1}"
        self.entities.setdefault(name, EntityKind(noun=base, person=person, titled=titled))
        return name
