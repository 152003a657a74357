"""Relations that a user declares, with few cues or none."""

import pytest

from raquel2_assets.errors import UserError
from raquel2_assets_tests.facts.cues.corpora import definition, extract, triples

CASES = {
    "no cues: the name alone": (
        {"type": "name"},
        "employer",
        ["Who is Nora Quill's employer? | Arden Tools.", "Who is Tomas Verlin? | His employer is Marlow & Sons."],
        ["Nora Quill: employer = Arden Tools", "Tomas Verlin: employer = Marlow & Sons"],
    ),
    "no cues: a name of two words": (
        {},
        "favourite_colour",
        [
            "What is Nora Quill's favourite colour? | Her favourite colour is dark green.",
            "What is Ida Roake's favourite colour? | Blue.",
        ],
        ["Ida Roake: favourite_colour = Blue", "Nora Quill: favourite_colour = dark green"],
    ),
    "no cues: a denial": ({}, "favourite_colour", ["What is Nora Quill's favourite colour? | It is not blue."], []),
    "cue words": (
        {"type": "person", "cues": {"words": ["married", "husband", "wife"]}},
        "spouse",
        ["Is Nora Quill single? | She is married to Tomas Verlin.", "Who is Ida Roake's husband? | Omar Dace."],
        ["Ida Roake: spouse = Omar Dace", "Nora Quill: spouse = Tomas Verlin"],
    ),
    "cue words for a verb with an object": (
        {"values": "many", "cues": {"words": ["plays"]}},
        "instrument",
        ["What does Nora Quill do to relax? | She plays the oboe and the double bass."],
        ["Nora Quill: instrument = double bass", "Nora Quill: instrument = oboe"],
    ),
    "English alone": (
        {
            "type": "year",
            "english": {"predicates": ["was founded in {value}"], "questions": ["When was {subject} founded?"]},
        },
        "start",
        [
            "Tell me of Arden Tools. | Arden Tools was founded in 1921 and sold in 1960.",
            "When was Marlow Mills founded? | 1888",
        ],
        ["Arden Tools: start = 1921", "Marlow Mills: start = 1888"],
    ),
    "a number in its unit only": (
        {"type": "number", "unit": "metres"},
        "height",
        [
            "What is the height of Mount Arden? | 1,204 m.",
            "What is the height of Mount Roake? | Its height is 900 feet.",
            "What is the height of Mount Dace? | About 700 metres.",
        ],
        ["Mount Arden: height = 1,204"],
    ),
    "patterns and an exception": (
        {"type": "name", "cues": {"patterns": ["play* ... for {value}"], "unless": ["trial* ... for {value}"]}},
        "club",
        [
            "Who is Nora Quill? | She played in goal for Arden Rovers.",
            "Who is Ida Roake? | She played a trial for Marlow Town.",
        ],
        ["Nora Quill: club = Arden Rovers"],
    ),
    "a relative's occupation": (
        {"cues": {"shape": "occupation", "relative": ["sister"]}},
        "sister_job",
        ["Has Nora Quill any family? | Her sister is a vet and her brother is a pilot."],
        ["Nora Quill: sister_job = vet"],
    ),
    "signs in a cue stay text": (
        {"type": "name", "cues": {"words": ["(c++", "[*"]}},
        "tool",
        ["What is Nora Quill's tool? | Hammerhead."],
        ["Nora Quill: tool = Hammerhead"],
    ),
}


@pytest.mark.parametrize("title", CASES)
def test_a_declared_relation_is_read(title):
    relation, name, rows, expected = CASES[title]
    assert triples(rows, relations={name: relation}) == expected


@pytest.mark.parametrize(
    ("cues", "message"),
    [
        ({"patterns": ["born in"]}, "must hold {value} or {known} once"),
        ({"patterns": ["born in {vlaue}"]}, "unknown slot {vlaue}"),
        ({"asked": ["where {value}"]}, "must hold no {value}"),
        ({"patterns": ["a ... b ... c ... {value}"]}, "2 gaps at most"),
        ({"pattern": []}, "unknown key 'pattern'"),
    ],
)
def test_a_faulty_cue_is_named(cues, message):
    with pytest.raises(UserError, match=r"relations\.home\.cues") as raised:
        definition(relations={"home": {"cues": cues}})
    assert message in str(raised.value)


def test_a_supposed_value_is_rejected_and_leaves_a_gap():
    found = extract(['Which books has Nora Quill written? | She wrote "Low Tide". Another could be "Far Shore".'])
    assert found.facts["value"].to_list() == ["Low Tide"]
    assert found.rejected.select("value", "reason").rows() == [
        ("Far Shore", "the row supposes the value and does not state it")
    ]
    assert found.gaps.rows() == [("Nora Quill", "book", 0)]


def test_a_prize_that_cannot_be_told_leaves_a_gap():
    found = extract(
        ["Which prizes has Nora Quill taken? | She took the Arden Bowl in her youth and later won the Heron Medal."]
    )
    assert found.facts["value"].to_list() == ["Heron Medal"]
    assert found.gaps.rows() == [("Nora Quill", "award", 0)]


def test_evidence_points_at_the_value():
    answer = "Born on the 3rd of March, 1950, she grew up by the sea."
    date = extract([f"Who is Nora Quill? | {answer}"]).facts.row(0, named=True)
    (evidence,) = date["evidence"]
    assert (date["value"], answer[evidence["start"] : evidence["end"]]) == ("1950-03-03", "3rd of March, 1950")
