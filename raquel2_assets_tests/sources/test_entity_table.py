import csv
from itertools import product

import pytest

from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.source import Source
from raquel2_assets.benchmarks.targets import resolve_targets
from raquel2_assets.errors import UserError
from raquel2_assets.facts.extract import extract_facts
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets.sources.load import load_corpus
from raquel2_assets_tests.commands import build, raquel2

PEOPLE = ("Marta Okonkwo", "Tobias Brandvold", "Ana Ruiz")


def write(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def read(tmp_path, names=PEOPLE, flags=None, **columns):
    split = {} if flags else {"split": ["forget"] + ["retain"] * (len(names) - 1)}
    path = write(tmp_path / "staff.csv", {"name": names, **columns, **split})
    (target,) = resolve_targets([str(path)], None, Overrides(subject_column="name", **flags or {}), tmp_path)
    qa = load_corpus(target.definition.source).qa
    return qa, extract_facts(qa, target.definition)


def customers():
    given = ("Marta", "Tobias", "Ilka", "Odrun", "Talia", "Bram", "Edric", "Maud")
    names = [" ".join(name) for name in product(given, ("Okonkwo", "Brandvold", "Dorrance", "Vesk", "Quorne"))]
    cities = ("Leipzig", "Hamburg", "Bremen", "Dresden", "Kassel", "Mainz", "Erfurt", "Kiel", "Ulm", "Trier", "Jena")
    rows = range(len(names))
    return {
        "customer_id": [f"{7 * n + 11:05}" for n in rows],
        "name": names,
        "city": [cities[n * 3 % 11] for n in rows],
        "plan": [("Premium", "Basic", "Family", "Student")[n // 2 % 4] for n in rows],
        "birth_date": [f"{1950 + n * 7 % 47}-{n % 12 + 1:02}-{n % 27 + 1:02}" for n in rows],
        "adviser": [names[(n * 7 + 3) % 40] for n in rows],
        "split": ["retain" if n % 3 else "forget" for n in rows],
    }


def test_forty_rows_of_five_attributes_give_their_200_cells_and_nine_families(tmp_path):
    table = customers()
    build(tmp_path / "data", write(tmp_path / "customers.csv", table), "--subject-column", "name")
    built = open_benchmark(tmp_path / "data" / "release")
    names, _ = table.pop("name"), table.pop("split")
    cells = {(name, column, cell) for column in table for name, cell in zip(names, table[column], strict=True)}
    facts = built.facts().collect().select("subject", "relation", "value").rows()
    assert sorted(facts) == sorted(cells)
    assert len(facts) == built.source_qa().collect().height == 200
    assert "shared" not in built.facts().collect()["split"]
    affected = built.records().collect().filter("in_balanced_set", classification="affected")
    assert affected["query_type"].n_unique() >= 9
    assert {"multi_hop_forward", "multi_hop_backward"} <= set(affected["template_name"])
    assert raquel2("verify", built.release).status == 0


@pytest.mark.parametrize(
    ("column", "cells", "value_type", "values"),
    [
        ("zip", ["04109", "20095", "80331"], "name", ["04109", "20095", "80331"]),
        ("blood_type", ["A+", "A-", "A"], "name", ["A+", "A-", "A"]),
        ("status", ["not started", "N/A", ""], "text", ["not started"]),
        ("salary", ["$52,000", "NA", "$900"], "number", ["52,000", "900"]),
        ("balance", ["−12.5", "#DIV/0!", "3"], "number", ["-12.5", "3"]),
        ("hired", ["25/03/1990", "05/11/1991", "-"], "date", ["1990-03-25", "1991-11-05"]),
        ("hired", ["03/25/1990", "05/11/1991", ""], "date", ["1990-03-25", "1991-05-11"]),
        ("hired", ["02/03/1990", "05/11/1991", "04/04/2001"], "name", ["02/03/1990", "05/11/1991", "04/04/2001"]),
        ("hired", ["25/03/1990", "03/25/1991", "05/11/1991"], "name", ["25/03/1990", "03/25/1991", "05/11/1991"]),
        ("languages", ["German, Igbo", "Danish", "[]"], "name", ["German", "Igbo", "Danish"]),
        ("language", ["['German', 'Igbo']", '["Danish"]', "[]"], "name", ["German", "Igbo", "Danish"]),
        ("town", ["Leeds, UK", "Paris, Texas", "UK"], "name", ["Leeds, UK", "Paris, Texas", "UK"]),
        ("country_code", ["NA", "DE", "NO"], "name", ["NA", "DE", "NO"]),
    ],
)
def test_a_column_is_typed_by_its_cells(tmp_path, column, cells, value_type, values):
    found = read(tmp_path, desk=["North", "South", "West"], **{column: cells})[1]
    assert sorted(found.facts.filter(relation=column)["value"]) == sorted(values)
    assert found.vocabulary.relations[column].type == value_type
    assert found.rejected.is_empty()


@pytest.mark.parametrize("cells", [["12,5", "3,25", "80,1"], ["12.5", "3.25", "(80.1)"]])
def test_numbers_that_cannot_be_read_stay_text_and_a_note_says_so(tmp_path, cells):
    assert read(tmp_path, balance=cells)[1].facts["number"].count() == 0
    source = Source(path=tmp_path / "staff.csv", subject_column="name")
    assert any("'balance' is kept as text" in note for note in load_corpus(source).notes)


def test_namesakes_stay_two_subjects_and_a_repeated_row_stays_one(tmp_path):
    names = ["Ana Ruiz", "Ana Ruiz", "Li Wen", "Li Wen"]
    facts = read(tmp_path, names, city=["Lima", "Oslo", "Graz", "Graz"], id=["07", "08", "09", "09"])[1].facts
    cities = facts.filter(relation="city").select("subject", "value", "split").rows()
    assert cities == [
        ("Ana Ruiz (ID 07)", "Lima", "forget"),
        ("Ana Ruiz (ID 08)", "Oslo", "retain"),
        ("Li Wen", "Graz", "retain"),
    ]
    with pytest.raises(UserError, match="both named 'Ana Ruiz'"):
        read(tmp_path, ["Ana Ruiz"] * 3, city=["Lima", "Lima", "Oslo"], plan=["Basic", "Gold", "Gold"])


def test_a_name_within_another_shares_no_fact_with_it(tmp_path):
    facts = read(tmp_path, ["Municipal", "Bay Municipal"], country=["Peru", "Peru"])[1].facts
    assert facts.filter(subject="Municipal").select("split", "status").rows() == [("forget", "ok")]


def test_a_forgotten_subject_takes_the_cells_that_name_it_and_no_others(tmp_path):
    columns = {"city": ["Lima", "Oslo", "Graz"], "manager": ["", PEOPLE[0], PEOPLE[1]]}
    qa = read(tmp_path, flags={"forget_subjects": PEOPLE[:1]}, **columns)[0]
    assert qa.filter(split="forget").select("question", "answer").rows() == [
        ("What is the city of Marta Okonkwo?", "Lima"),
        ("Who is the manager of Tobias Brandvold?", "Marta Okonkwo"),
    ]


def test_a_link_that_a_retained_row_gives_back_is_not_forgotten(tmp_path):
    facts = read(tmp_path, spouse=[PEOPLE[1], PEOPLE[0], ""], city=["Lima", "Lima", "Oslo"])[1].facts
    assert facts.filter(subject=PEOPLE[0]).select("relation", "split").rows() == [
        ("city", "forget"),
        ("spouse", "shared"),
    ]


def test_the_column_that_chooses_the_forget_set_is_no_relation(tmp_path):
    columns = {"city": ["Lima", "Oslo", "Graz"], "team": ["Sales", "Legal", "Sales"], "forget": ["", "", ""]}
    facts = read(tmp_path, flags={"forget": "team=Legal"}, **columns)[1].facts
    assert set(facts["relation"]) == {"city"}
    assert facts.filter(split="forget")["value"].to_list() == ["Oslo"]


def test_questions_under_an_unusual_header_are_not_taken_for_attributes(tmp_path):
    with pytest.raises(UserError, match="--question-column"):
        read(tmp_path, frage=["Where was she born?"] * 3, antwort=["Lima", "Oslo", "Graz"])
