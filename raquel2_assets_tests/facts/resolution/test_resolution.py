"""The passes that every extractor's candidates go through."""

import pytest

from raquel2_assets.english.lexicon import takes_article
from raquel2_assets.english.numbers import read_number
from raquel2_assets.facts.candidates import Candidate, Gap, Proposals, read_rows
from raquel2_assets_tests.facts.cues.corpora import definition, qa_table, resolved


def assemble(lines, candidates, relations=None, method="rules", gaps=()):
    """Claims are (subject, relation, value, row)."""
    vocabulary = (definition(relations=relations) if relations else definition()).vocabulary
    proposals = Proposals(
        candidates=[Candidate(*candidate, method=method) for candidate in candidates], gaps=list(gaps)
    )
    return resolved(proposals, read_rows(qa_table(lines)), vocabulary)


def merged(relation, values, **options):
    lines = [f"What of Nora Quill? | {value}" for value in values]
    candidates = [("Nora Quill", relation, value, row) for row, value in enumerate(values)]
    return assemble(lines, candidates, **options)


ONE_THING = {
    "a subtitle": ("book", ["Low Tide", "Low Tide: A Memoir"], "Low Tide: A Memoir"),
    "a series in brackets": ("book", ["Low Tide (Harbour, #1)", "Low Tide"], "Low Tide (Harbour, #1)"),
    "an article": ("book", ["The Far Shore", "The Far Shore", "Far Shore"], "The Far Shore"),
    "swapped letters": ("book", ["Angels of Salt", "Angels of Salt", "Angles of Salt"], "Angels of Salt"),
    "an award's category": ("award", ["Heron Prize", "Heron Prize for Poetry"], "Heron Prize for Poetry"),
    "a country's names": ("birth_country", ["USA", "United States", "United States"], "United States"),
    "a surname": ("influenced_by", ["Roake", "Ida Roake"], "Ida Roake"),
    "accents": ("birth_city", ["Bogota", "Bogotá"], "Bogotá"),
    "the case of a common noun": ("father_occupation", ["Baker", "Baker", "baker"], "baker"),
    "a vaguer occupation": ("father_occupation", ["engineer", "civil engineer"], "civil engineer"),
    "an abbreviation": ("father_occupation", ["disc jockey", "disc jockey", "DJ"], "disc jockey"),
}
TWO_THINGS = {
    "two subtitles": ("book", ["Tides: Ebb", "Tides: Flood"]),
    "a short title that fits two": ("book", ["Tides", "Tides: Ebb", "Tides: Flood"]),
    "volumes": ("book", ["Tides II", "Tides III"]),
    "one letter": ("book", ["Heir of the Son", "Heir of the Sun"]),
    "two categories": ("award", ["Heron Prize for Drama", "Heron Prize for Poetry"]),
    "a son": ("influenced_by", ["Omar Dace", "Omar Dace Jr."]),
    "a negated genre": ("genre", ["fiction", "non-fiction"]),
}


@pytest.mark.parametrize("title", ONE_THING)
def test_spellings_of_one_thing_merge(title):
    relation, values, expected = ONE_THING[title]
    assert merged(relation, values).facts.select("value", "status").rows() == [(expected, "ok")]


@pytest.mark.parametrize("title", TWO_THINGS)
def test_two_things_stay_apart(title):
    relation, values = TWO_THINGS[title]
    assert merged(relation, values).facts["value"].to_list() == values


@pytest.mark.parametrize(
    "values",
    [
        ["-5", "5"],
        ["C", "C#", "C++"],
        ["A", "A+", "A-"],
        ["5", "5%"],
        ["$20", "£20"],
        ["1-2", "1.2"],
        ["CO", "Co"],
        ["MW", "mW"],
        ["a-b@example.org", "a.b@example.org"],
        ["+1 555 0100", "1 555 0100"],
        ["x = a + b", "x = a - b"],
        ["Model 10", "Model 11"],
        ["Heron Prize", "Heron Prize for Poetry"],
    ],
    ids=" / ".join,
)
def test_exact_values_stay_apart(values):
    found = merged("code", values, relations={"code": {"type": "name", "values": "many"}}, method="file")
    assert found.facts["value"].to_list() == values


def test_titles_listed_together_are_two():
    lines = ['What did Nora Quill write? | "Tides" and "Tides: The Return".']
    found = assemble(lines, [("Nora Quill", "book", title, 0) for title in ("Tides", "Tides: The Return")])
    assert found.facts["value"].to_list() == ["Tides", "Tides: The Return"]


def test_a_short_title_as_a_subject_follows_its_book():
    lines = ['Which book? | "Low Tide: A Memoir"', 'When? | "Low Tide" came out in 1984.']
    candidates = [
        ("Nora Quill", "book", "Low Tide: A Memoir", 0),
        ("Nora Quill", "book", "Low Tide", 1),
        ("Low Tide", "publication_year", "1984", 1),
    ]
    assert assemble(lines, candidates).facts["subject"].to_list() == ["Low Tide: A Memoir", "Nora Quill"]


def test_subjects_of_a_column_never_merge():
    lines = ["Born where? | Lima | retain | Ana Peña", "Born where? | Oslo | retain | Ana Pena"]
    found = assemble(lines, [("Ana Peña", "birth_city", "Lima", 0), ("Ana Pena", "birth_city", "Oslo", 1)])
    assert found.facts.select("subject", "status").rows() == [("Ana Pena", "ok"), ("Ana Peña", "ok")]
    assert found.row_subjects.rows() == [(0, "Ana Peña"), (1, "Ana Pena")]


@pytest.mark.parametrize(("value", "answer"), [("Oslo", "Lima"), ("C", "C++"), ("-5", "5"), ("5", "-5"), ("A", "A-")])
def test_a_value_that_its_row_lacks_is_rejected(value, answer):
    lines = [f"Which code? | {answer}"]
    found = assemble(lines, [("Arden", "code", v, 0) for v in (value, answer)], {"code": {}}, method="file")
    assert found.rejected.select("value", "reason").rows() == [(value, "the row does not contain the value")]


def test_a_conflict_in_years_takes_the_date_with_it():
    lines = ["Born when? | 3 March 1950", "Born when? | 1951"]
    found = assemble(lines, [("Nora Quill", "birth_date", "3 March 1950", 0), ("Nora Quill", "birth_year", "1951", 1)])
    assert found.facts["status"].to_list() == ["conflict"] * 3
    assert "1950 (row 0); 1951 (row 1)" in found.facts["status_reason"][0]


RETAIN_ROWS = {
    "subject, value and cue": ("Who else? | Lima is proud that Nora Quill's birth was there.", "shared", "ok"),
    "subject and value": ("Who else? | Nora Quill sent a card from Lima.", "forget", "doubtful"),
    "a denial": ("Who else? | Nora Quill was not born in Lima.", "forget", "doubtful"),
    "a question answered No": ("Was Nora Quill born in Lima? | No.", "forget", "doubtful"),
    "the value alone": ("Who else? | Ida Roake was born in Lima.", "forget", "ok"),
    "the subject alone": ("Who else? | Nora Quill was born early.", "forget", "ok"),
}


@pytest.mark.parametrize("title", RETAIN_ROWS)
def test_retain_text_is_searched(title):
    line, split, status = RETAIN_ROWS[title]
    found = assemble(["Where was Nora Quill born? | Lima | forget", line], [("Nora Quill", "birth_city", "Lima", 0)])
    assert found.facts.select("split", "status").rows() == [(split, status)]


def test_a_vaguer_value_in_retain_text_casts_doubt():
    lines = ["Her father? | A civil engineer. | forget", "Her father? | An engineer."]
    candidates = [
        ("Nora Quill", "father_occupation", "civil engineer", 0),
        ("Nora Quill", "father_occupation", "engineer", 1),
    ]
    assert assemble(lines, candidates).facts.select("split", "status").rows() == [("forget", "doubtful")]


@pytest.mark.parametrize(
    ("line", "split", "status"),
    [
        ("How many bridges were closed across Arden by floods? | 12", "shared", "ok"),
        ("How many bridges has Arden? | 12", "forget", "doubtful"),
        ("What does a ticket cost in Arden? | 12 pence", "forget", "ok"),
    ],
)
def test_a_one_off_relation_is_known_by_its_question(line, split, status):
    english = {"questions_only": True, "questions": ["How many bridges did floods close in {subject}?"]}
    lines = ["How many bridges did floods close in Arden? | 12 | forget", line]
    found = assemble(lines, [("Arden", "closed", "12", 0)], {"closed": {"type": "number", "english": english}}, "file")
    assert found.facts.select("split", "status").rows() == [(split, status)]


def test_a_compound_subject_links_its_parts_in_either_order():
    lines = ["What did Arden and Marlow trade? | Wool", "Did Marlow and Arden meet? | Once", "Where is Arden? | Oslo"]
    found = assemble(lines, [("Arden and Marlow", "fact", "Wool", 0), ("Arden", "fact", "Oslo", 2)], {"fact": {}})
    pair = "Arden and Marlow"
    assert found.row_subjects.rows() == [(0, "Arden"), (0, pair), (1, "Arden"), (1, pair), (2, "Arden")]


def test_a_gap_closes_where_a_fact_has_its_value():
    gaps = [Gap("Nora Quill", "book", 0, "Low Tide"), Gap("Nora Quill", "book", 1, "Far Shore")]
    found = merged("book", ["Low Tide: A Memoir", "Salt"], gaps=gaps)
    assert found.gaps.rows() == [("Nora Quill", "book", 1)]


def test_awards_that_may_be_one_leave_a_gap():
    found = merged("award", ["Heron Prize", "International Heron Prize"])
    assert (len(found.facts), found.gaps.rows()) == (2, [("Nora Quill", "award", 0)])


@pytest.mark.parametrize(
    ("text", "number"),
    [("$4.3m", "4300000"), ("£2bn", "2000000000"), ("$40k", "40000"), ("40m", "40"), ("two hundred and six", "206")],
)
def test_numbers_are_read(text, number):
    assert read_number(text) == number


def test_some_places_take_an_article():
    names = ["Netherlands", "USA", "Czech Republic", "University of Arden", "Peru", "Arden University", "The Hague"]
    assert [name for name in names if takes_article(name)] == names[:4]


def test_a_short_answer_the_other_way_round_is_no_evidence():
    lines = ["Who manages Arden? | Marlow | forget", "Who manages Marlow? | Arden"]
    relations = {"manages": {"type": "name", "discovered": True}}
    found = assemble(
        lines, [("Arden", "manages", "Marlow", 0), ("Marlow", "manages", "Arden", 1)], relations, "discovery"
    )
    assert found.facts.select("split", "status").rows() == [("forget", "ok"), ("retain", "ok")]


@pytest.mark.parametrize(
    ("answer", "claimed", "value", "number"),
    [
        ("About 22,000 a year.", "22000", "22,000", 22_000),
        ("It cost $1.2 billion.", "1200000000", "1.2 billion", 1.2e9),
        ("It cost £1.5m.", "1500000", "1.5m", 1.5e6),
        ("Nine.", "9", "nine", 9),
        ("It fell to -4.50.", "-4.5", "-4.50", -4.5),
    ],
)
def test_a_number_keeps_the_spelling_of_its_rows(answer, claimed, value, number):
    candidates, relations = [("Nora Quill", "amount", claimed, 0)], {"amount": {"type": "number"}}
    facts = assemble([f"What of Nora Quill? | {answer}"], candidates, relations).facts
    assert facts.select("value", "number").rows() == [(value, number)]


def test_the_answers_to_one_off_questions_keep_their_own_case():
    relations = {name: {"type": "name", "discovered": True} for name in ("gift", "home")}
    candidates = [("Nora Quill", "gift", "china", 0), ("Nora Quill", "home", "China", 1)]
    facts = assemble(["What of Nora Quill? | china", "What of Nora Quill? | China"], candidates, relations).facts
    assert facts["value"].to_list() == ["china", "China"]
