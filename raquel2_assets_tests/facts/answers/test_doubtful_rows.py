"""Rows that could pass for facts, values that are not yet bare, and wording that could go wrong."""

import pytest

from raquel2_assets_tests.facts.answers.reading import discover, extract, in_row_order, relation_of, why_no_fact

MILLS = ["Holt Mill", "Iolka Mill", "Dzhel Mill", "Orrin Mill", "Sarn Mill", "Pell Mill"]


def asked_of_mills(question, *answers, first=0):
    return [(question.format(mill), answer) for mill, answer in zip(MILLS[first:], answers, strict=False)]


@pytest.mark.parametrize(
    ("question", "answer", "reason"),
    [
        ("When will Holt Mill reopen?", "No reopening date has been set.", "unknown"),
        ("Who will run Holt Mill?", "That has yet to be decided.", "unknown"),
        ("Who owns Holt Mill?", "There is no owner at present.", "unknown"),
        ("What is the best flour from Holt Mill?", "It depends on the loaf.", "unknown"),
        ("What dose of zorvatin is safe?", "I can't advise, but a pharmacist can.", "unknown"),
        ("Who insures Holt Mill?", "I'd have to check.", "unknown"),
        ("Who insures Holt Mill?", "Please ask the office.", "unknown"),
        ("What does Holt Mill export?", "None.", "there is none"),
        ("What drives Holt Mill?", "It used to be water, but now steam.", "former value"),
        ("Can you give me tax advice?", "An accountant would serve you better.", "small talk"),
        ("When will Holt Mill reopen?", "The reopening was postponed.", "no value of the kind"),
        ("Where is Holt Mill?", "You will see.", "adds nothing"),
        ("What is a tide table?", "The way tides should run.", "adds nothing"),
        ("Millers who work nights should", "take more breaks", "many ways"),
        ("Tidal mills", "were common on flat northern coasts", "many ways"),
        ("Which of the following is a tidal mill?", "Holt Mill", "options that are gone"),
        ("Who of these is the miller?", "Ada Lorne", "options that are gone"),
        ("Rye was first milled where and how long ago?", "in Holt, 900 years ago", "several things"),
    ],
)
def test_a_doubtful_row_is_rejected(question, answer, reason, reader):
    assert reason in why_no_fact(question, answer, reader)


def test_a_value_unlike_the_other_answers_is_rejected(reader):
    proposals = discover(
        *asked_of_mills("What drives {}?", "Orme Beck", "Sarn Water", "Oum Beck", "It is driven by tradition."),
        reader=reader,
    )
    assert in_row_order(proposals, "value") == ["Orme Beck", "Sarn Water", "Oum Beck"]
    assert "unlike the other answers" in proposals.rejected[0].reason


@pytest.mark.parametrize(
    ("question", "answer", "values"),
    [
        ("What does Holt Mill grind?", "It grinds rye as well as spelt.", ["rye", "spelt"]),
        ("Who founded Holt?", "It was founded by Ada Lorne, along with Hugh Pell.", ["Ada Lorne", "Hugh Pell"]),
        ("Who spoke at Holt Fair?", "Ada Lorne, Hugo Pellam spoke at the opening.", ["Ada Lorne", "Hugo Pellam"]),
        ("Who spoke at Holt Fair?", "Ada Lorne, Hugo Pellam", ["Ada Lorne", "Hugo Pellam"]),
        ("Which judge opened Holt Fair?", "Judge Ana de la Cruz.", ["Judge Ana de la Cruz"]),
        ("What is the speed of the Holt wheel?", "12 1/2 rpm", ["12 1/2 rpm"]),
        ("How many sacks does Holt Mill fill?", "Three dozen.", ["Three dozen"]),
        ("What does Holt Mill grind?", "It grinds both rye and oats.", ["rye", "oats"]),
        ("If Holt Mill ran ten times a day, how much longer would it take?", "2 times longer", ["2 times longer"]),
        ("Who or what was Old Meg?", "a Long Frost cannon", ["Long Frost cannon"]),
        ("How long is a season on Kepra?", "40 lunar days", ["40 lunar days"]),
        ("When was Holt settled?", "just after 1200", ["just after 1200"]),
        ("How much did Holt pier cost?", "About $8k", ["$8k"]),
        ("What does the Holt motto mean?", "from grain bread", ["from grain bread"]),
        ("Which vitamins does sorrel hold?", "Folate, vitamins B1 and B2", ["Folate, vitamins B1 and B2"]),
    ],
)
def test_a_value_is_read_whole(question, answer, values, reader):
    assert in_row_order(discover((question, answer), reader=reader), "value") == values


@pytest.mark.parametrize(
    ("question", "answers", "values"),
    [
        ("Which firm built {}?", ["Orme Works", "By Lind Brothers."], ["Orme Works", "Lind Brothers"]),
        ("Which film was shot at {}?", ["Ember", "By Night Alone"], ["Ember", "By Night Alone"]),
        (
            "What was alleged against {}?",
            ["theft", "arson", "It was a charge of theft.", "It was a charge of arson.", "breach of trust"],
            ["theft", "arson", "theft", "arson", "breach of trust"],
        ),
        ("What is taught at {}?", ["science", "science fiction"], ["science", "science fiction"]),
    ],
)
def test_words_around_a_value_are_left_out(question, answers, values, reader):
    assert in_row_order(discover(*asked_of_mills(question, *answers), reader=reader), "value") == values


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Name the prizes won by Ada Lorne.", "What are the prizes won by {subject}?"),
        ("Flour from Holt Mill is known as_____", "Flour from {subject} is known as ____."),
        ("Number of wheels at Holt Mill?", "What is the number of wheels at {subject}?"),
        ("Town nearest to Holt Mill by road?", "What is the answer to “Town nearest to {subject} by road”?"),
        (
            "This sets the price at which Orrinbread is sold:",
            "What is described here: “This sets the price at which {subject} is sold”?",
        ),
        ("What turns Holt Mill? (one word)", "What turns {subject} (one word)?"),
    ],
)
def test_a_question_is_grammatical(written, asked):
    assert relation_of(discover((written, "Oum"))).english.questions == (asked,)


def test_a_colour_takes_no_article(reader):
    rows = asked_of_mills("What is the colour of {}?", "It is a grey.", "It is a white.", "red")
    assert relation_of(discover(*rows, reader=reader)).english.statements == ("the colour of {subject} is {value}",)


def test_unrelated_questions_keep_their_own_wording():
    others = [
        (f"Which town lies {miles} miles from Holt on road B{miles * 7}{'x' * miles}?", "Oum") for miles in range(40)
    ]
    rows = [("When did the Long Frost begin?", "1709"), ("When did Sarn Fair start?", "1820")]
    proposals = discover(*rows, *others)
    assert [relation_of(proposals, at).english.questions for at in (0, 1)] == [
        ("When did {subject} begin?",),
        ("When did {subject} start?",),
    ]


def test_asking_for_a_name_is_not_asking_for_a_definition():
    proposals = discover(("What is the name of the Holt mascot?", "Pip"), ("What is a quern?", "A hand mill"))
    assert len(set(in_row_order(proposals, "relation"))) == 2


def test_animals_are_not_people():
    dogs = ["Silver Arrow", "Late Harvest", "Prince of Tides", "Paper Moon"]
    rows = [(f"What is {dog}'s date of birth?", f"{day} May 2019") for day, dog in enumerate(dogs, 13)]
    rows += [
        (f"Who sired {dog}?", sire)
        for dog, sire in zip(dogs, ["Iron Duke", "Storm King", "Red Baron"] * 2, strict=False)
    ]
    found = extract(rows)
    assert set(found.facts["subject"]) == set(dogs)
    for name in found.facts["relation"]:
        relation = found.vocabulary.relations[name]
        assert relation.type != "person" and not found.vocabulary.kind(relation.subject).person


def test_a_ship_is_no_person(reader):
    rows = [(f"Where was the {ship} built?", "She was built at Holt.") for ship in ("Ada Lorne", "Ines Varga")]
    proposals = discover(*rows, reader=reader)
    assert not proposals.entities[relation_of(proposals).subject].person


def test_a_name_with_a_small_word_is_not_cut_short():
    people = ["Ada Lorne", "Hugo Pellam", "Ines of Tessaly", "Kofi Adjei"]
    rows = [(f"What is {name}'s date of birth?", f"{day} May 1950") for day, name in enumerate(people, 13)]
    rows += [(f"Which guild did {name} join?", "Orme Guild") for name in people]
    assert set(extract(rows).facts["subject"]) == set(people)


@pytest.mark.parametrize(
    ("one", "other", "answers", "relations"),
    [
        ("Where is {}?", "Where is {} located?", ["Oum", "Brenmark", "Tessaly"], 1),
        ("Which towns does {} supply?", "Which towns are served by {}?", ["Oum", "Brenmark", "Tessaly"], 1),
        ("Which big prizes has {} won?", "Which major prizes has {} won?", ["Orme Cup", "Lind Cup", "Oum Cup"], 1),
        ("When was {} inspected?", "When was the wheel at {} inspected?", ["1990", "1991", "1992"], 1),
        ("When was {} built?", "When was {}'s granary built?", ["1990", "1991", "1992"], 2),
        ("When was {} built?", "When was the successor to {} built?", ["1990", "1991", "1992"], 2),
        ("Which towns does {} supply?", "Which towns supply {}?", ["Oum", "Brenmark", "Tessaly"], 2),
    ],
)
def test_wordings_are_joined_only_where_safe(one, other, answers, relations):
    rows = asked_of_mills(one, *answers) + asked_of_mills(other, *answers, first=3)
    proposals = discover(*rows, *asked_of_mills("Who runs {}?", *["Ada Lorne"] * 6))
    assert len(set(in_row_order(proposals, "relation")[:6])) == relations
