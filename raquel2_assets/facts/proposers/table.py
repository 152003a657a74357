"""The cells of a table of entities, as written. Each column is a relation, typed by its values."""

from collections import Counter, defaultdict

import polars as pl

from raquel2_assets.benchmarks.definition import Definition, Vocabulary
from raquel2_assets.benchmarks.english import English, escape
from raquel2_assets.benchmarks.loading import unedited_built_in_relations
from raquel2_assets.benchmarks.relations import ORDERED_TYPES, EntityKind, Relation
from raquel2_assets.english.dates import DATE, date_readings
from raquel2_assets.english.labels import read_label
from raquel2_assets.english.lexicon import listed
from raquel2_assets.english.sentences import Span
from raquel2_assets.english.text import words
from raquel2_assets.facts.candidates import Candidate, Proposals
from raquel2_assets.facts.questions.forms import Form
from raquel2_assets.facts.relations.inference import infer_vocabulary
from raquel2_assets.facts.relations.phrasing import Value, label_english
from raquel2_assets.sources.entity_table import YES_NO, fuller_noun


def propose_cells(qa: pl.DataFrame, definition: Definition) -> tuple[Proposals, Vocabulary]:
    """A column takes the place of a built-in relation of its name: a film's `genre` is not an author's."""
    candidates, names = [], _relation_names(qa["attribute"].unique().sort().to_list())
    values: dict[str, set[str]] = defaultdict(set)
    for qa_index, subject, column, cell in qa.select("qa_index", "subject", "attribute", "attribute_values").rows():
        start = 0
        for value in cell:
            span, start = Span("answer", start, start + len(value)), start + len(value) + len("; ")
            candidates.append(Candidate(subject, names[column], value, qa_index, span, "table"))
            values[names[column]].add(value)
    inferred, built_in = infer_vocabulary(candidates, Vocabulary()), unedited_built_in_relations(definition.relations)
    kind, entity = _kind([definition.source.subject_column or "", *values], inferred)
    relations = {name: own for name, own in definition.relations.items() if name not in built_in or not own.year_of}
    for name in values.keys() - (definition.relations.keys() - built_in):
        found, known = inferred.relations[name], definition.relations.get(name)
        changes: dict[str, object] = {"subject": kind, "entity": found.entity and kind}
        if found.entity and entity.person:
            changes["type"] = "person"
        elif known and known.type == found.type in ORDERED_TYPES and entity.person:
            changes["english"] = known.english
        relations[name] = found.model_copy(update=changes | _exceptions(name, found, values[name]))
    update = {"entities": {kind: entity} | definition.entities, "relations": dict(sorted(relations.items()))}
    return Proposals(candidates, about=_named_subjects(candidates)), definition.vocabulary.model_copy(update=update)


def _named_subjects(cells: list[Candidate]) -> list[tuple[int, str]]:
    """A cell that names a subject may state its fact too, as `spouse` does. Two who advise each other are chance."""
    subjects = {cell.subject for cell in cells}
    links = {(cell.subject, cell.relation, cell.value): cell for cell in cells if cell.value in subjects}
    counts = Counter((link[1], link[::-1] in links) for link in links)
    return [
        (cell.qa_index, cell.value)
        for link, cell in links.items()
        if link[::-1] not in links or counts[cell.relation, True] > counts[cell.relation, False]
    ]


def _relation_names(columns: list[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for column in columns:
        name = "_".join(words(column.replace("_", " "))) or "value"
        names[column] = f"{name}_{len(names)}" if name in names.values() else name
    return names


def _kind(columns: list[str], inferred: Vocabulary) -> tuple[str, EntityKind]:
    """A header may say what the rows are: `country`, `product_name`, `customer_id`."""
    headers = [columns[0], *[name for name in columns[1:] if name.endswith("_id")][:1]]
    nouns = (word for header in headers for word in read_label(header).words)
    if noun := next((word for word in nouns if word in listed("kind_nouns", "person_nouns")), None):
        return noun, EntityKind(person=noun in listed("person_nouns"), titled=noun in listed("titled_nouns"))
    return next(iter(inferred.entities.items()))


def _exceptions(name: str, relation: Relation, values: set[str]) -> dict[str, object]:
    if all(value.lower() in YES_NO for value in values):
        noun = escape(f'"{" ".join(read_label(name).words)}" status')
        return {"type": "text", "english": English(noun=noun), "hinted_by_name": True, "coincidental": True}
    if all(map(DATE.fullmatch, values)) and any(len(date_readings(value)) != 1 for value in values):
        return {
            "type": "name",
            "english": label_english(read_label(name), Value(Form("date", "date"), "{value}", False)),
        }
    fuller = relation.english.noun and fuller_noun(name, values)
    return {"english": English(noun=escape(fuller))} if fuller else {}
