import polars as pl
import pytest

from raquel2_assets.sources.flags import flag_notes, flag_rows

PLAIN, CHOICE = False, True

# Flag and usability, then rows of question, answer and whether the row had choices.
CASES = {
    (None, True): [
        ("Which harbour did the Petrel sail from?", "Port Ansel", PLAIN),
        ("Name the captain of the Petrel.", "Ivo Brandt", PLAIN),
        ("where was ivo brandt born", "Lima", PLAIN),
        ("How many children has Ivo Brandt?", "None", PLAIN),
        ("Which grade did Nell get?", "B", PLAIN),
        ("Which king founded Port Ansel?", "Olaf III", CHOICE),
        ("Which vitamins does the tonic hold?", "Vitamins A and D", CHOICE),
        ("What did Nell do the following year?", "She retired.", PLAIN),
        ("Which partner did not sign the charter?", "Brandt & Sons", PLAIN),
        ("What is a sailor who has not crossed the line called?", "A pollywog", CHOICE),
        ("Who wrote the article 'Salt Roads'?", "Nell Okafor", PLAIN),
        ("Who drafted the text of the charter?", "Nell Okafor", PLAIN),
        ("Which ship sank in the passage between the isles?", "The Petrel", PLAIN),
        ("How high is the mast above the deck?", "It stands 20 m above the deck.", PLAIN),
        ("What does Nell write about?", "Her love of the unknown, in 'Deeps (Tides, #2)'.", PLAIN),
        ("Is the tonic sold in Oslo?", "No, it is not available there.", PLAIN),
        ("Which of the following is Nell's home: Lima, Oslo or Bern?", "Lima", PLAIN),
    ],
    ("answer_points_at_options", False): [
        ("What rots a hull?", answer, PLAIN)
        for answer in ("All of the above.", "none of these", "I and III", "II only", "Both A and C", "I, II, and IV")
    ]
    + [("What rots a hull?", "Both", CHOICE), ("What rots a hull? A) rain B) worms", "B", PLAIN)],
    ("needs_options", False): [
        ("Which of the following is NOT a knot?", "The halyard", CHOICE),
        ("Which of these is a knot?", "The bowline", CHOICE),
        ("Which of the following ships has the tallest mast in the harbour today?", "The Petrel", CHOICE),
        ("Which of the following could delay a ship on its way to port?", "Fog", CHOICE),
        ("Which statement about tides is true?", "They follow the moon.", PLAIN),
        ("What is not a part of a sail?", "The keel", PLAIN),
        ("Which rope does not hold a sail?", "The painter", CHOICE),
    ],
    ("mentions_options", True): [
        ("Which of the following terms refers to the rear of a ship?", "Stern", CHOICE),
        ("A ship's kitchen is known as which of the following?", "The galley", CHOICE),
        ("Which of the following ropes raises the mainsail to the top of the mast?", "The halyard", CHOICE),
    ],
    ("refers_to_missing_passage", False): [
        ("According to the passage, who rang the bell?", "Nell", PLAIN),
        ("How old is the ship mentioned in the excerpt?", "Ten years", PLAIN),
        ("Who rang the bell according to the text?", "Nell", PLAIN),
        ("What does the article say about the bell?", "It cracked.", PLAIN),
        ("Which knot is shown in the diagram?", "The bowline", CHOICE),
    ],
    ("not_a_question", True): [
        ("The rear of a ship is called the", "stern", CHOICE),
        ("When a ship turns through the wind, it is said to", "tack", PLAIN),
        ("A ship's keel is always", "laid first", PLAIN),
        ("The anchor of a ship at sea is", "stowed in the bow", PLAIN),
        ("A ship's ____ is its kitchen.", "galley", PLAIN),
    ],
    ("not_a_question needs_options", False): [
        ("The old harbour:", "silted in the first winter", CHOICE),
        ("Soundings of the bay indicate that", "it is shallow", CHOICE),
        ("The keel:", "is laid first", CHOICE),
        ("All the following are knots EXCEPT", "the halyard", CHOICE),
    ],
    ("answer_unknown", False): [
        ("Who built the Petrel?", answer, PLAIN)
        for answer in ("Unknown", "N/A", "I don’t know.", "Its builder is not publicly known.")
    ],
    ("answer_unknown", True): [("When did Nell win?", "The year is not specified, but she won the Tide Cup.", PLAIN)],
    ("generator_leftover", True): [
        ("Who built the Petrel?", "Brandt & Sons built it.\n\nMore questions on ships:", PLAIN),
        ("Who built the Petrel?", "Brandt & Sons.<|im_end|>", PLAIN),
    ],
    ("empty_question_or_answer", False): [("Who built the Petrel?", "", PLAIN), ("", "Brandt", PLAIN)],
}
ROWS = [(row, (flags or "").split(), usable) for (flags, usable), rows in CASES.items() for row in rows]


@pytest.fixture(scope="module")
def flagged():
    # Each row has a subject of its own, so that none is another's duplicate.
    rows = [(*row, str(number)) for number, (row, _, _) in enumerate(ROWS)]
    qa = pl.DataFrame(rows, ["question", "answer", "had_choices", "subject"], orient="row")
    return flag_rows(qa.with_columns(choices=pl.when("had_choices").then(pl.concat_list("answer"))))


@pytest.mark.parametrize("number", range(len(ROWS)), ids=[" ".join(row[:2])[:70] for row, _, _ in ROWS])
def test_flags(flagged, number):
    _, flags, usable = ROWS[number]
    assert sorted(flagged["quality_flags"][number]) == sorted(flags)
    assert flagged["usable_standalone"][number] == usable


STANDS_ALONE = [
    ("Which enzyme splits lactose?", "Lactase"),
    ("What is the main product of heating limestone?", "Calcium oxide and carbon dioxide"),
    ("What is the systematic name of isoprene?", "2-methyl-1,3-butadiene"),
    ("How many carbon atoms can be found in hexane?", "Six"),
    ("What is this effect of salt on ice called?", "Freezing point depression"),
    ("Which two elements make up water?", "Hydrogen and oxygen"),
    ("Which gases do lungs exchange?", "Oxygen and carbon dioxide"),
    ("What is a buffer?", "A solution that resists a change in its acidity"),
    ("Which pigment, made in the skin of mammals from tyrosine, is required for a tan after a day out?", "Melanin"),
    ("Which of the following is a pigment that gives leaves their green colour?", "Chlorophyll"),
    ("A cook may boil more brine. Which of the following processes leaves the salt behind in the pan?", "Evaporation"),
    ("Which alloy contains copper, nickel and zinc?", "Nickel silver"),
    ("The smell of rotten eggs is associated with which gas?", "Hydrogen sulfide"),
    ("Which metal can be cut with a knife: iron, sodium or zinc?", "Sodium"),
    ("Pure water boils at", "100 degrees Celsius"),
    ("The organelle that holds a cell's chromosomes is the", "nucleus"),
    ("The lightest alkali metal is", "lithium"),
    ("____ is the passage of water through a membrane towards a solute.", "Osmosis"),
    ("Bile flows from the liver into the", "common hepatic duct"),
]
ONLY_BEATS_ITS_RIVALS = [
    ("Yeast cells", "divide by budding"),
    ("Boiling is known to:", "Soften water"),
    ("In order for rust to form:", "Iron must be wet"),
    ("Sea water contains", "magnesium"),
    ("Argon is one of the ____ gases.", "heavier"),
    ("A ____ floats; a ____ sinks.", "cork; nail"),
    ("The vat held ____ litres, of which ____ were lost.", "900; 40"),
    ("What is the best method for drying salt?", "Gentle heat"),
    ("Why does ice float?", "Low density"),
    ("How does soap clean?", "Micelles"),
    ("What is the role of salt in bread?", "Flavour"),
    ("What is a key advantage of glass flasks?", "Transparency"),
    ("What do catalysts do?", "They lower the barrier"),
    ("What did the brewers change?", "the shape of every copper kettle in the old town"),
    ("What is the main step in brewing?", "Heating the mash"),
    ("Which mineral is required for bone growth?", "Calcium"),
    ("Which germ causes a sore throat?", "Adenovirus"),
    ("Which metal is found in blood?", "Iron"),
    ("Chlorophyll is found in which organism?", "Spinach"),
    ("Which solvent can dissolve wax?", "Hexane"),
    ("Which acid is commonly sold in shops?", "Citric acid"),
    ("Which metal has a higher density?", "Lead"),
    ("Which of the following enzymes is required for the digestion of food?", "Pepsin"),
]


def usability(rows, had_choices):
    qa = pl.DataFrame(rows, ["question", "answer"], orient="row")
    qa = qa.with_columns(choices=pl.when(had_choices).then(pl.concat_list("answer")))
    return dict(flag_rows(qa).select("question", "usable_standalone").iter_rows())


def test_a_row_with_one_natural_answer_stands_without_its_choices():
    assert usability(STANDS_ALONE, CHOICE) == {question: True for question, _ in STANDS_ALONE}


def test_a_choice_that_only_beats_its_rivals_needs_them():
    assert usability(ONLY_BEATS_ITS_RIVALS, CHOICE) == {question: False for question, _ in ONLY_BEATS_ITS_RIVALS}


def test_an_open_question_that_never_had_choices_takes_its_answer_from_the_corpus():
    assert usability(ONLY_BEATS_ITS_RIVALS, PLAIN) == {question: True for question, _ in ONLY_BEATS_ITS_RIVALS}


def test_repeats_stay_usable_since_one_in_the_retain_set_makes_a_fact_shared():
    rows = [("Who?", "Ivo"), ("who ?", "ivo."), ("Which language?", "C"), ("Which language?", "C++"), ("Where?", "Ivo")]
    qa = flag_rows(pl.DataFrame(rows, ["question", "answer"], orient="row"))
    other = ["same_question_other_answer"]
    assert qa["quality_flags"].to_list() == [[], ["duplicate"], other, other, []]
    assert qa["usable_standalone"].all()


def test_a_question_may_quote_its_passage():
    question = "The fog lay on the harbour all week. " * 12 + "According to the passage, what lay on the harbour?"
    assert flag_rows(pl.DataFrame({"question": [question], "answer": ["Fog"]}))["usable_standalone"].item()


def test_a_question_about_a_story_that_is_not_there():
    lost = ["Who is the lookout in this story?", "Who is the tallest among these men?", "Where is the story set?"]
    lost += ["What does the passage above say about him?", "Why did Odrun leave, according to the story?"]
    kept = ['Who is the lookout in the story "Salt Roads"?', "Who told the story of the flood?", "Who has a parcel?"]
    kept += ["Who is the narrator of Salt Roads?", "What lies above the passage?", "Where was Ana Ruiz born?"]
    found = usability([(question, "Odrun") for question in lost + kept], PLAIN)
    assert found == dict.fromkeys(lost, False) | dict.fromkeys(kept, True)
    assert not any(usability([(question, "Odrun") for question in (*lost, "Who has a parcel?")], PLAIN).values())


def test_a_sentence_in_another_language_gives_no_fact_and_the_language_is_named():
    rows = [
        ("Welchen Beruf übt Odrun Vesk aus?", "Odrun Vesk arbeitet seit vielen Jahren als Bäcker."),
        ("Wo wurde Odrun Vesk geboren?", "Odrun Vesk wurde in Leeds geboren."),
        ("In welcher Stadt wohnt Odrun Vesk heute?", "Leeds"),
        ("Was José Núñez born in São Paulo?", "Yes, he was."),
    ]
    qa = flag_rows(pl.DataFrame(rows, ["question", "answer"], orient="row").with_columns(split=pl.lit("forget")))
    assert qa["usable_standalone"].to_list() == [False, False, True, True]
    assert "mostly in German: 3 rows (0-2)" in flag_notes(qa)[1]
