import polars as pl
import pytest

from raquel2_assets.sources.flags import flag_rows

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
        ("When a ship turns through the wind, it is said to", "tack", CHOICE),
        ("A ship's keel is always", "laid first", CHOICE),
        ("The anchor of a ship at sea is", "stowed in the bow", CHOICE),
        ("A ship's ____ is its kitchen.", "galley", CHOICE),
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
    return flag_rows(pl.DataFrame(rows, ["question", "answer", "multiple_choice", "subject"], orient="row"))


@pytest.mark.parametrize("number", range(len(ROWS)), ids=[" ".join(row[:2])[:70] for row, _, _ in ROWS])
def test_flags(flagged, number):
    _, flags, usable = ROWS[number]
    assert sorted(flagged["quality_flags"][number]) == sorted(flags)
    assert flagged["usable_standalone"][number] == usable


def test_repeats_stay_usable_since_one_in_the_retain_set_makes_a_fact_shared():
    rows = [("Who?", "Ivo"), ("who ?", "ivo."), ("Which language?", "C"), ("Which language?", "C++"), ("Where?", "Ivo")]
    qa = flag_rows(pl.DataFrame(rows, ["question", "answer"], orient="row"))
    other = ["same_question_other_answer"]
    assert qa["quality_flags"].to_list() == [[], ["duplicate"], other, other, []]
    assert qa["usable_standalone"].all()


def test_a_question_may_quote_its_passage():
    question = "The fog lay on the harbour all week. " * 12 + "According to the passage, what lay on the harbour?"
    assert flag_rows(pl.DataFrame({"question": [question], "answer": ["Fog"]}))["usable_standalone"].item()
