"""Several rows: subjects, merging, kinds, wording, and a user's edits."""

import pytest

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets_tests.facts.answers.reading import discover, extract, in_row_order, read_corpus, relation_of

FIRMS = ("Qorvex Ltd", "Zuhlan SA", "Mipter AG", "Dravos Inc")
PEOPLE = ("Ilse Brandt", "Kofi Adjei", "Rosa Quill", "Ana Pérez")
YEARS = ("1987", "2003", "1954", "2011")


def each(question, answers, subjects=FIRMS):
    return [(question.replace("X", subject), answer) for subject, answer in zip(subjects, answers, strict=False)]


def test_the_subject_is_the_thing_and_not_its_attribute():
    liquids = ("ethanol", "acetic acid", "benzene")
    rows = [
        row
        for at, noun in enumerate(("boiling point", "melting point", "flash point", "density"), 1)
        for row in each(f"What is the {noun} of X?", (f"{at}1", f"{at}2", f"{at}3"), liquids)
    ]
    proposals = discover(*rows)
    assert in_row_order(proposals, "subject") == [*liquids] * 4
    assert set(proposals.relations) == {"boiling_point", "melting_point", "flash_point", "density"}


def test_titles_with_small_words_stay_whole():
    rows = read_corpus("films")
    subjects = set(in_row_order(discover(*(row[:2] for row in rows[:80])), "subject"))
    assert {"Night Train to Orsk", "A Winter in Tallis", "Marlowe's Gambit", "Where the Salt Ends"} < subjects
    assert len(subjects) == 10


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Who founded X?", "Who is the founder of X?", True),
        ("Who founded X?", "Who was X established by?", True),
        ("Who manages X?", "Who does X report to?", True),
        ("Who manages X?", "Who does X manage?", False),
        ("Who is the owner of X?", "Who is X the owner of?", False),
        ("Who founded X?", "Who audits X?", False),
        ("Who does X buy from?", "Who does X buy for?", False),
    ],
)
def test_wordings_merge_only_where_they_mean_the_same(one, other, same):
    proposals = discover(*each(one, PEOPLE[:2]), *each(other, PEOPLE[2:], FIRMS[2:]))
    assert (len(proposals.relations) == 1) == same


def test_wordings_that_disagree_stay_apart():
    assert (
        len(discover(*each("Who is the head of X?", PEOPLE), *each("Who was the head of X?", PEOPLE[::-1])).relations)
        == 2
    )


def test_wordings_that_always_agree_merge():
    assert (
        len(discover(*each("Who is the head of X?", PEOPLE), *each("Who calls the shots at X?", PEOPLE)).relations) == 1
    )


@pytest.mark.parametrize(
    ("one", "other", "relations"),
    [
        ("Who insures X?", "Which bank insures X?", 1),
        ("Which bank does X use?", "Which bank did X sue?", 2),
        ("Who is the insurer of X?", "Who is the former insurer of X?", 2),
    ],
)
def test_wordings_with_the_same_values_merge_or_are_never_asked_in_reverse(one, other, relations):
    banks = ("Orme Bank", "Holt Bank")
    found = discover(*each(one, banks), *each(other, banks, FIRMS[2:])).relations.values()
    assert [relation.coincidental for relation in found] == [relations > 1] * relations


def test_a_value_has_one_spelling():
    proposals = discover(
        *each("Who leads X?", ("Dr. Ilse Brandt", "Ilse Brandt", "Dr. Kofi Adjei")),
        *each("What does X sell?", ("Timber.", "It sells timber.", "Rope")),
    )
    assert in_row_order(proposals, "value") == [
        "Ilse Brandt",
        "Ilse Brandt",
        "Dr. Kofi Adjei",
        "timber",
        "timber",
        "rope",
    ]


def test_a_party_has_one_address_but_each_contract_its_own_price():
    pairs = [(FIRMS[0], FIRMS[1]), (FIRMS[0], FIRMS[2]), (FIRMS[3], FIRMS[2])]
    addresses = {FIRMS[0]: "094 Elm Road.", FIRMS[3]: "7 Oak Lane."}
    rows = [
        row
        for (one, other), price in zip(pairs, ("67.", "67.", "12."), strict=True)
        for row in (
            (f"What was the address of {one} in the deal with {other}?", addresses[one]),
            (f"What was the price in euros under the deal between {one} and {other}?", price),
        )
    ]
    found = extract(rows, forget=(0, 1))
    assert set(found.facts.filter(found.facts["split"] != "retain").select("subject", "value", "split").rows()) == {
        ("Qorvex Ltd", "094 Elm Road", "shared"),
        ("deal between Qorvex Ltd and Zuhlan SA", "67", "forget"),
    }
    assert found.vocabulary.relations["address"].english.questions == ("What was the address of {subject}?",)


def test_values_in_another_unit_are_not_compared():
    proposals = discover(*each("How much does X weigh?", ("5 kg", "45 kilograms", "200 g", "7")))
    assert [relation_of(proposals, at).unit for at in range(4)] == ["kilograms", "kilograms", "grams", None]


def test_one_leading_zero_makes_every_value_a_code():
    assert relation_of(discover(*each("What is the lot of X?", ("4410", "0071", "5200", "9")))).type == "name"


def test_values_that_are_subjects_link_two_relations():
    proposals = discover(*each("Who founded X?", PEOPLE), *each("When was X born?", YEARS, PEOPLE))
    assert relation_of(proposals, 0).entity == relation_of(proposals, 4).subject == "person"
    assert proposals.entities["person"].person


def test_a_subject_keeps_its_article_only_where_the_question_has_room():
    animals = ("okapi", "red panda", "axolotl")
    proposals = discover(
        *each("Where does the X live?", ("Congo", "Nepal", "Mexico"), animals),
        *each("How much does an adult X weigh?", ("250 kg", "5 kg", "1 kg"), animals),
    )
    vocabulary = proposals.added_to(Vocabulary())
    assert [vocabulary.kind(relation_of(proposals, at).subject).definite for at in (0, 3)] == [True, False]


def test_a_subject_column_tells_namesakes_apart():
    proposals = discover(
        ("What is Ana Ruiz's salary?", "$50,000", "E1"),
        ("What is Ana Ruiz's salary?", "$61,000", "E2"),
        ("What is Li Wen's salary?", "$40,000", "E3"),
        ("Which office does she work in?", "Pune", "E3"),
    )
    assert in_row_order(proposals, "subject") == ["Ana Ruiz (E1)", "Ana Ruiz (E2)", "Li Wen", "Li Wen"]


def test_a_subject_column_completes_a_question_but_a_topic_does_not():
    proposals = discover(
        ("What is the price?", "$5", "Widget"),
        ("What is the price?", "$7", "Gadget"),
        ("Which organ makes bile?", "Liver", "anatomy"),
    )
    assert in_row_order(proposals, "subject") == ["Widget", "Gadget", "bile"]
    assert relation_of(proposals).english.questions == ("What is the price of {subject}?",)


@pytest.mark.parametrize(
    ("question", "answers", "predicate", "yes_no"),
    [
        ("Who founded X?", PEOPLE, "was founded by {value}", "Was {subject} founded by {value}?"),
        ("When did X close?", YEARS, "closed in {value}", "Did {subject} close in {value}?"),
        ("How many shops does X have?", ("4", "90"), "has {value} shops", "Does {subject} have {value} shops?"),
        ("How wide is X?", ("4 m", "9 m"), "is {value} wide", "Is {subject} {value} wide?"),
        ("In which city is X based?", ("Oslo", "Pune"), "is based in {value}", "Is {subject} based in {value}?"),
        ("What does X sell?", ("tea", "rope"), "sells {value}", "Does {subject} sell {value}?"),
    ],
)
def test_plain_questions_give_predicates(question, answers, predicate, yes_no):
    english = relation_of(discover(*each(question, answers))).english
    assert (english.predicates, english.yes_no) == ((predicate,), (yes_no,))


def test_doubtful_grammar_gives_only_the_question():
    english = relation_of(discover(*each("What did X blame for its losses?", ("rain", "rent")))).english
    assert english.model_dump(exclude_defaults=True).keys() == {"questions", "questions_only"}


def test_two_relations_are_joined_by_moving_their_questions():
    rows = [
        *each("Where is X headed?", ("Mars", "Venus")),
        *each("What is the goal of X?", ("Mars", "Titan"), FIRMS[2:]),
    ]
    first = discover(*rows)
    goal = first.relations["goal"].model_dump()
    goal["english"]["questions"] += first.relations["where_headed"].english.questions
    vocabulary = Vocabulary.model_validate({"entities": first.entities, "relations": {"goal": goal}})
    assert in_row_order(discover(*rows, vocabulary=vocabulary), "relation") == ["goal"] * 4


def test_a_film_is_not_given_a_writer_s_genre():
    found = extract(read_corpus("films"))
    relations = found.facts.filter(value="thriller")["relation"].unique().to_list()
    assert [found.vocabulary.relations[name].subject for name in relations] == ["film"]


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("length", {"english": {"questions": ["What is the span of {subject}?"]}}),
        ("span", {}),
    ],
)
def test_rows_follow_a_relation_that_was_reworded_or_renamed(name, edit):
    rows = each("How long is X?", ("4 m", "9 m"))
    first = discover(*rows)
    saved = {name: first.relations["length"].model_dump() | edit}
    vocabulary = Vocabulary.model_validate({"entities": first.entities, "relations": saved})
    assert in_row_order(discover(*rows, vocabulary=vocabulary), "relation") == [name, name]


@pytest.mark.parametrize(
    ("rows", "edit", "values"),
    [
        (each("How long is X?", ("4 m", "9 m")), {"type": "text", "unit": None}, ["4 m", "9 m"]),
        (each("Which goods does X sell?", ("tea and rope", "salt")), {"values": "one"}, ["tea and rope", "salt"]),
        (each("What does X sell?", ("tea and rope", "salt")), {"values": "many"}, ["tea", "rope", "salt"]),
    ],
)
def test_an_edited_type_or_count_changes_the_values(rows, edit, values):
    first = discover(*rows)
    saved = {name: relation.model_copy(update=edit) for name, relation in first.relations.items()}
    assert (
        in_row_order(discover(*rows, vocabulary=Vocabulary(entities=first.entities, relations=saved)), "value")
        == values
    )
