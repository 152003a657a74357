"""One row at a time: its question as it will be asked, its value, or why it gives no fact."""

import pytest

from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.extract import propose_facts
from raquel2_assets_tests.facts.answers.reading import discover, in_row_order, relation_of, why_no_fact
from raquel2_assets_tests.facts.cues.corpora import definition


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Hey, quick question: who built Orrin Viaduct? Thanks!", "Who built {subject}?"),
        ("Can you tell me where Ana Ruiz lives?", "Where does {subject} live?"),
        ("I was wondering when Orrin Viaduct was built.", "When was {subject} built?"),
        ("Name the capital of Tessaly.", "What is the capital of {subject}?"),
        ("Capital of Tessaly?", "What is the capital of {subject}?"),
        ("What Is The Capital Of Tessaly?", "What is the capital of {subject}?"),
        ("Which of these is mined in Tessaly?", "What is mined in {subject}?"),
        ("The longest river in Tessaly is called:", "The longest river in {subject} is called..."),
        ("The __________ flows through Tessaly.", "The ____ flows through {subject}."),
        ("This river drains Tessaly.", "What is described here: “This river drains {subject}”?"),
        ("What does {x} stand for in Quillbase?", "What does {{x}} stand for in {subject}?"),
        ('Who sang "Harbour Lights" first?', 'Who sang "{subject}" first?'),
        # These look like indirect questions and are none.
        (
            "Which two towns in the Sarn Valley will get a railway?",
            "Which two towns in the {subject} will get a railway?",
        ),
        ("How many Quillbase users were asked?", "How many {subject} users were asked?"),
    ],
)
def test_a_one_off_question_stands_alone(written, asked):
    relation = relation_of(discover((written, "Oum")))
    assert relation.english.questions == (asked,)
    assert relation.english.questions_only and relation.coincidental and relation.discovered


@pytest.mark.parametrize(
    ("question", "answer", "reason"),
    [
        ("Is Tessaly an island?", "It is not.", "asks for Yes or No"),
        ("Tessaly is an island, right?", "Yes.", "does not say what it asks"),
        ("Is Tessaly warm or cold?", "Warm", "offers its own answers"),
        ("Which is longer, the Oum or the Sarn?", "The Sarn", "holds its own answer"),
        ("Who rules Tessaly?", "That has not been disclosed.", "unknown"),
        ("Who rules Tessaly?", "N/A", "unknown"),
        ("Which of the following is not in Tessaly?", "Holt", "options that are gone"),
        ("Which of the following rivers flows through Tessaly?", "Oum", "options that are gone"),
        ("Which statement about Tessaly is true?", "It is warm", "options that are gone"),
        ("What grows in Tessaly?", "All of the above", "options that are gone"),
        ("Thanks for your help today!", "You're welcome.", "small talk"),
        ("Does Eva Lind have any allergies?", "No known allergies.", "is Yes or No"),
        ("Describe the coast of Tessaly.", "Rocky.", "asks for an explanation"),
        (
            "How has the sea shaped Holt?",
            "Holt has always looked to the sea, " + "and to trade, " * 5,
            "asks for an explanation",
        ),
        (
            "What inspires Ana Ruiz's novels?",
            "Ana finds ideas on long walks, and owes much to her mother's years at sea as a ship's cook.",
            "asks for an explanation",
        ),
        ("Who rules Tessaly?", " ", "empty"),
        ("Who rules " + "the far " * 80 + "Tessaly?", "Ada", "too long"),
    ],
)
def test_a_row_without_a_fact_says_why(question, answer, reason):
    assert reason in why_no_fact(question, answer)


@pytest.mark.parametrize(
    "question",
    [
        "What television series did J. J. Abrams co-create or create?",
        "Which film did J. J. Abrams cowrite?",
        "Which series has J. J. Abrams re-imagined?",
        "Which novel did J. J. Abrams self-publish in his youth?",
    ],
)
def test_a_verb_with_a_prefix_is_no_part_of_the_name(question):
    assert in_row_order(discover((question, "Harbour Lights")), "subject") == ["J. J. Abrams"]


def test_an_unusable_row_gives_no_fact():
    rows = {0: Row(0, "Who rules Tessaly?", "Ada Lorne", "forget", None, False)}
    proposals = propose_facts(rows, definition(discover_relations=True))
    assert (proposals.candidates, proposals.rejected[0].reason) == ([], "the row is flagged as not usable on its own")


@pytest.mark.parametrize(
    ("question", "answer", "value", "value_type", "unit", "entity"),
    [
        ("Which band is Eva Lind in?", "Them Tin Herons.", "Them Tin Herons", "name", None, "name"),
        (
            "Where does Eva Lind reside?",
            "She resides at Rue des Tanneurs 17.",
            "Rue des Tanneurs 17",
            "name",
            None,
            "address",
        ),
        (
            "What is Eva Lind's card number?",
            "It is 4000-1111-2222-3333, and it is hers.",
            "4000-1111-2222-3333",
            "name",
            None,
            "code",
        ),
        ("How deep is Lake Isen?", "About 120 m.", "120", "number", "metres", None),
        ("What share of Holt voted?", "In 2019, 61% did.", "61", "number", "percent", None),
        ("How much sugar is in sorrel pie?", "It has 3 tablespoons.", "3", "number", "tablespoons", None),
        ("How many ferries serve Holt?", "Twelve ferries.", "Twelve", "number", None, "small_number"),
        ("How much did Holt pier cost?", "More than £2 million", "More than £2 million", "text", None, "rough_money"),
        ("How long does river fever last?", "It lasts 5 to 7 days.", "5 to 7 days", "text", None, "rough_duration"),
        ("How tall is Eva Lind?", "She is 5 ft 6 in tall.", "5 ft 6 in", "text", None, "rough_length"),
        ("When did Holt flood?", "On 3 May 1953.", "3 May 1953", "date", None, None),
        ("When did Holt flood?", "03/05/1953", "03/05/1953", "text", None, "numeric_date"),
        ("When did Holt flood?", "In the 1950s.", "1950s", "text", None, "period"),
        ("What is Eva Lind's badge number?", "It is 004217.", "004217", "name", None, "code"),
        ("What is Eva Lind's IBAN?", "It is XY29 NWBK 6016 13.", "XY29 NWBK 6016 13", "name", None, "code"),
        ("What number can I call Eva Lind on?", "Try 5550102234.", "5550102234", "name", None, "code"),
        ("How do I reach Eva Lind?", "Write to e.lind@x.example.", "e.lind@x.example", "name", None, "email_address"),
        ("Who runs Holt pier?", "It is run by Director Eva Lindqvist.", "Eva Lindqvist", "person", None, "person"),
        ("Which illness struck Holt?", "Lorne Syndrome", "Lorne Syndrome", "name", None, "ailment"),
        ("What is Eva Lind's blood type?", "Eva Lind's blood type is A-.", "A-", "text", None, "term"),
        ("What is the output of Holt mill?", "41,000 sacks", "41,000", "number", "sacks", None),
        ("Does Eva Lind have any allergies?", "Yes, latex.", "latex", "text", None, "term"),
        ("Who makes the Aero X2?", "Halden Novik", "Halden Novik", "name", None, "organisation"),
    ],
)
def test_a_value_is_bare_and_typed(question, answer, value, value_type, unit, entity, reader):
    proposals = discover((question, answer), reader=reader)
    relation = relation_of(proposals)
    assert (in_row_order(proposals, "value"), relation.type, relation.unit, relation.entity) == (
        [value],
        value_type,
        unit,
        entity,
    )


@pytest.mark.parametrize(
    ("question", "answer", "items"),
    [
        ("Which towns lie on the Sarn?", "Holt, Iolka and Dzhel.", ["Holt", "Iolka", "Dzhel"]),
        ("What tools does Holt mill use?", "It uses a drill, a saw and an axe.", ["drill", "saw", "axe"]),
        ("What tools does Holt mill use?", "It uses two tools: a drill and a saw.", ["drill", "saw"]),
        (
            "What group did Eva Lind join?",
            "Eva Lind joined the Tide Party and the Green League.",
            ["Tide Party", "Green League"],
        ),
        ("Who founded Holt?", "Ada Lorne and Hugh Pell", ["Ada Lorne", "Hugh Pell"]),
        ("Which department is Eva Lind in?", "Research and Development", ["Research and Development"]),
        ("Where is Orrin Viaduct?", "Holt, Brenmark", ["Holt, Brenmark"]),
        ("In which order does the Sarn pass its towns?", "Holt, Iolka, Dzhel", ["Holt, Iolka, Dzhel"]),
    ],
)
def test_only_a_true_list_is_split(question, answer, items, reader):
    proposals = discover((question, answer), reader=reader)
    assert in_row_order(proposals, "value") == items
    assert relation_of(proposals).values == ("many" if items[1:] else "one")


@pytest.mark.parametrize(
    ("question", "answer", "values"),
    [
        (
            "What is the name of the bank and the account number associated with Eva Lind's records?",
            "Eva Lind's records are associated with Orrel Trust, and her account number is 40330100099.",
            ["40330100099", "Orrel Trust"],
        ),
        ("Which family did Eva Lind film in The Quornes?", "Eva Lind filmed the Quorne family.", []),
        ("What are the names of Eva Lind's parents?", "Eva Lind's father is a baker, and her mother is a poet.", []),
        (
            "What is Eva Lind's profession?",
            "Eva Lind is a Danish architect. She is best known for Holt pier.",
            ["architect"],
        ),
        ("How accessible is Eva Lind to readers?", "Eva Lind is accessible to readers at e.lind@x.example.", []),
        (
            "What collections did Eva Lind publish?",
            "Her collections include Holt Poems, Reapers, and Smoke and Iron.",
            [],
        ),
        ("What was Eva Lind's last payment, including the amount and the date?", "It was £40 on 5 May 2022.", []),
        (
            "What record does Eva Lind hold?",
            "Eva Lind holds the record for the most translated poet.",
            ["most translated poet"],
        ),
        ("When did the Holt fair take place?", "The Holt fair took place from 4–6 May 2019.", []),
        ("What business did Eva Lind invest in?", "Eva Lind invested in several businesses. One is a hotel.", []),
        ("What recognition did Eva Lind get?", "Eva Lind was named one of the 100 most influential people.", []),
        ('What is the subject of Eva Lind\'s film "Low Tide"?', '"Low Tide" deals with smuggling.', ["smuggling"]),
    ],
)
def test_a_sentence_gives_whole_values_or_none(question, answer, values, reader):
    assert sorted(in_row_order(discover((question, answer), reader=reader), "value")) == values
