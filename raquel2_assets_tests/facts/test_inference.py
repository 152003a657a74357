import pytest

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.relations import EntityKind, Relation
from raquel2_assets.facts.candidates import Candidate
from raquel2_assets.facts.proposers.file import read_facts_file
from raquel2_assets.facts.relations.inference import infer_vocabulary


def infer(*facts, declared=None):
    return infer_vocabulary([Candidate(*fact, 0) for fact in facts], declared or Vocabulary())


@pytest.mark.parametrize(
    ("name", "values", "value_type", "unit"),
    [
        ("founded", ["1950", "2001"], "year", None),
        ("opened_on", ["3 May 1950", "2001-07-04"], "date", None),
        ("population", ["1950", "9,000,000"], "number", None),
        ("seats", ["812", "1460"], "number", None),
        ("height_cm", ["172", "160"], "number", "centimetres"),
        ("length", ["4 km", "9 kilometres"], "number", "kilometres"),
        ("length", ["4 km", "90 m"], "text", None),
        ("phone", ["0123456789", "5550102234"], "name", None),
        ("directed_by", ["Ilse Brandt", "Kofi Adjei"], "person", None),
        ("book", ["Salt Roads", "Nine Winters"], "title", None),
        ("genre", ["thriller", "western"], "text", None),
    ],
)
def test_the_type_follows_the_name_and_the_values(name, values, value_type, unit):
    relation = infer(*((f"Thing {at}", name, value) for at, value in enumerate(values))).relations[name]
    assert (relation.type, relation.unit) == (value_type, unit)


@pytest.mark.parametrize(
    ("name", "value", "wording"),
    [
        ("birth_city", "Lima", "birth city"),
        ("father_occupation", "baker", "father's occupation"),
        ("hasCEO", "Tom Berg", "CEO"),
        ("dbo:numEmployees", "40", "number of employees"),
        ("directed_by", "Ilse Brandt", "Who was {subject} directed by?"),
        ("founded", "1950", "In which year was {subject} founded?"),
        ("year_died", "1950", "In which year did {subject} die?"),
        ("worksAt", "Halcyon Ltd", "Where does {subject} work?"),
        ("wrote", "Salt Roads", "What did {subject} write?"),
        ("capital_of", "Peru", "What is {subject} the capital of?"),
    ],
)
def test_a_name_becomes_a_noun_or_a_question(name, value, wording):
    english = infer(("Thing", name, value)).relations[name].english
    assert (english.noun or english.questions[0]) == wording


@pytest.mark.parametrize(("doubled", "values"), [(0, "one"), (1, "usually one"), (5, "many")])
def test_how_many_values_a_subject_has(doubled, values):
    facts = [(f"Thing {at}", "colour", "red") for at in range(10)] + [
        (f"Thing {at}", "colour", "blue") for at in range(doubled)
    ]
    assert infer(*facts).relations["colour"].values == values


def test_kinds_link_relations():
    found = infer(
        ("Ana Ruiz", "birth_year", "1970"), ("Ana Ruiz", "book", "Salt Roads"), ("Salt Roads", "pages", "212")
    )
    assert found.kind(found.relations["book"].subject).person
    assert found.relations["book"].entity == found.relations["pages"].subject == "book"
    assert found.kind("book").titled


def test_declared_relations_stand_and_lend_their_kinds():
    declared = Vocabulary(entities={"ship": EntityKind(definite=True)}, relations={"port": Relation(subject="ship")})
    found = infer(("Petrel", "port", "Holt"), ("Petrel", "tonnage", "900"), declared=declared)
    assert (found.relations["port"], found.relations["tonnage"].subject) == (declared.relations["port"], "ship")


def test_the_reference_facts_need_no_declarations(real_data):
    found = infer_vocabulary(read_facts_file(real_data / "tofu-reference-facts.jsonl").candidates, Vocabulary())
    described = {name: (r.subject, r.type, r.values) for name, r in found.relations.items()}
    assert described["birth_year"] == ("person", "year", "one")
    assert described["book"] == ("person", "title", "many")
    assert described["publication_year"] == ("book", "year", "one")
