import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.facts.proposers.file import read_facts_file

HEADER = "subject,relation,value,qa_indices\n"


def read(tmp_path, text, name="facts.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_facts_file(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.csv", HEADER + 'Ana Ruiz,birth_city,Lima,"4, 17"\n'),
        ("f.csv", "Subject;Relation;Value;QA Indices\n Ana  Ruiz ;Birth City;Lima;[4, 17]\n\n"),
        ("f.tsv", "entity\tpredicate\tobject\trows\nAna Ruiz\tbirth-city\tLima\t17.0|4\n"),
        ("f.jsonl", '{"subject": "Ana Ruiz", "relation": "birth_city", "value": ["Lima"], "qa_indices": [17, 4, 4]}\n'),
    ],
)
def test_every_layout_gives_the_same_claims(tmp_path, name, text):
    candidates = read(tmp_path, text, name).candidates
    assert [candidate[:4] for candidate in candidates] == [
        ("Ana Ruiz", "birth_city", "Lima", 4),
        ("Ana Ruiz", "birth_city", "Lima", 17),
    ]


def test_a_value_keeps_its_zeros_and_a_name_its_camel_case(tmp_path):
    assert read(tmp_path, HEADER + "Ana,badgeNumber,007,0\n").candidates[0][1:3] == ("badgeNumber", "007")


def test_a_fact_that_cites_no_row_is_rejected(tmp_path):
    proposals = read(tmp_path, HEADER + "Ana,city,Lima,\n")
    assert (proposals.candidates, proposals.rejected[0].reason) == ([], "the fact cites no row")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subject,relation,valeu,qa_indices\nAna,city,Lima,0\n", "no column 'value'.*Did you mean 'valeu'"),
        (HEADER + "Ana,city,Lima,0\nAna,,Lima,0\n", "fact 2 has no relation"),
        (HEADER + ",city,Lima,0\n", "fact 1 has no subject"),
        (HEADER + "Ana,city,Lima,4-7\n", "fact 1 has '4-7' in qa_indices"),
        (HEADER + "Ana,city,Lima,-1\n", "fact 1 has '-1' in qa_indices"),
        (HEADER + "Ana,city,Lima,1.000\n", "fact 1 has '1.000' in qa_indices"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("rows", ["[4, null]", "[null]", '[4, ""]', "[4, NaN]"])
def test_a_null_among_the_rows_is_named(tmp_path, rows):
    with pytest.raises(UserError, match="fact 1 has a null or an empty item in qa_indices"):
        read(tmp_path, f'{{"subject": "Ana", "relation": "city", "value": "Lima", "qa_indices": {rows}}}', "f.jsonl")


def test_a_null_among_the_values_is_left_for_grounding_to_reject(tmp_path):
    text = '{"subject": "Ana", "relation": "book", "value": ["Tides", null], "qa_indices": [4]}'
    assert [candidate.value for candidate in read(tmp_path, text, "f.jsonl").candidates] == ["Tides", ""]
