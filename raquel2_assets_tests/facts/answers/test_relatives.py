"""Questions on two people, and on relatives of whom there may be several."""

import pytest

from raquel2_assets_tests.facts.cues.corpora import extract

FAMILY = [
    ("Edric Quorne", "Talia Quorne", "father"),
    ("Maud Vesk", "Piet Vesk", "aunt"),
    ("Ines O'Dolt", "Bram van Dolt", "wife"),
]


def facts_of(lines):
    return extract(lines, discover_relations=True).facts


@pytest.mark.parametrize(
    "frame",
    [
        "Who is {0} to {1}? | {2}",
        "Who is {0} to {1}? | {0} is {1}'s {2}.",
        "How is {0} related to {1}? | {0} is the {2} of {1}.",
        "What is {0}'s relationship to {1}? | {2}",
        "{0} is {1}'s | {2}",
    ],
)
def test_the_pair_is_the_subject_in_the_order_asked(frame):
    facts = facts_of([frame.format(*row) for row in FAMILY])
    assert set(facts.select("subject", "relation", "value").rows()) == {
        (f"{one} to {other}", "relationship", value) for one, other, value in FAMILY
    }


def test_an_answer_in_the_other_direction_gives_nothing():
    lines = ["Who is {} to {}? | {}".format(*row) for row in FAMILY]
    facts = facts_of([*lines, "Who is Lise Pellam to Yuna Pellam? | Yuna Pellam is Lise Pellam's daughter."])
    assert sorted(facts["value"]) == ["aunt", "father", "wife"]


def test_a_relationship_that_is_kept_the_other_way_round_is_doubtful():
    lines = ["Who is {} to {}? | {} | forget".format(*row) for row in FAMILY]
    facts = facts_of([*lines, "Who is Talia Quorne to Edric Quorne? | daughter"]).filter(split="forget")
    assert dict(facts.select("value", "status").rows()) == {"father": "doubtful", "aunt": "ok", "wife": "ok"}


def test_a_second_sister_is_no_contradiction_and_a_second_mother_is():
    pairs = [("Talia Quorne", "Maud Quorne"), ("Talia Quorne", "Ines Quorne"), ("Piet Vesk", "Lise Vesk")]
    statuses = {
        relative: set(facts_of([f"Who is {one}'s {relative}? | {other}" for one, other in pairs])["status"])
        for relative in ("sister", "mother")
    }
    assert statuses == {"sister": {"ok"}, "mother": {"ok", "conflict"}}


def test_questions_that_name_different_people_are_not_one_relation():
    gifts = [("Piet Vesk", "a kite"), ("Bram Dolt", "a drum"), ("Hugo Marrow", "a lamp"), ("Joren Tandy", "a rug")]
    lines = [
        f"What did {giver} send {name}? | {gift}" for name, gift in gifts for giver in ("Harrow Mills", "Tessaly Bank")
    ]
    facts = facts_of(lines)
    assert facts.height == len(lines)
