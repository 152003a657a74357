import pytest

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.english import escape
from raquel2_assets.phrasing.grammar import plural, plural_predicate
from raquel2_assets.phrasing.patterns import Fillers, compose, render
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.phrasing.styles import bare, in_sentence
from raquel2_assets.wording.answers import concise_answer


@pytest.mark.parametrize(
    ("pattern", "value", "sentence"),
    [
        ("Was she {a value}?", "engineer", "Was she an engineer?"),
        ("Was she {a value}?", "university lecturer", "Was she a university lecturer?"),
        ("Was she {a value}?", "HR manager", "Was she an HR manager?"),
        ("Was she {a value}?", "unemployed", "Was she unemployed?"),
        ("Has she won the {value}?", "The Quill Prize", "Has she won The Quill Prize?"),
        ("Has she won the {value}?", "Quill Prize", "Has she won the Quill Prize?"),
        ("Who lives in {value}?", "17 Tanner Row, Leeds", "Who lives at 17 Tanner Row, Leeds?"),
        ("Who was born in {value}?", "1250 BC", "Who was born in 1250 BC?"),
        ('Who wrote "{value}"?', '"Salt"', 'Who wrote "Salt"?'),
        ("{value} is long.", "the Nile", "The Nile is long."),
        ("{value} is hers.", "a.b@example.org", "a.b@example.org is hers."),
        ("Say. The {subject} is {value}?", "big", "Say. The cheetah is big?"),
        ("It is {value}.", "Acme Inc.", "It is Acme Inc."),
        ("It is {value}.", "{subject} {0} %s", "It is {subject} {0} %s."),
        (escape(r"Is \frac{a}{2} {x y") + " {value}?", "big", r"Is \frac{a}{2} {x y big?"),
        ("Is {0.real} } {value}?", "big", "Is {0.real} } big?"),
    ],
)
def test_a_filled_pattern(pattern, value, sentence):
    assert render(compose(pattern, value="{value1}"), Fillers(value1=value, subject="cheetah")) == sentence


@pytest.mark.parametrize(
    ("stored", "style", "alone", "in_a_sentence"),
    [
        ("1958-02-05", "date", "5 February 1958", "5 February 1958"),
        ("Salt Roads", "quoted", "Salt Roads", '"Salt Roads"'),
        ('The "Salt" Road', "quoted", 'The "Salt" Road', '“The "Salt" Road”'),
        ("Netherlands", "name", "Netherlands", "the Netherlands"),
        ("Tin Cormorant", "definite", "Tin Cormorant", "the Tin Cormorant"),
        ("Health and Fitness", "delimited", "Health and Fitness", '"Health and Fitness"'),
        ("1", "unit:years", "1 year", "1 year"),
        ("1", "unit:ms", "1 ms", "1 ms"),
        ("1200000", "unit:dollars", "1200000 dollars", "1,200,000 dollars"),
        ("19", "unit:%", "19%", "19%"),
    ],
)
def test_a_value_as_people_write_it(stored, style, alone, in_a_sentence):
    assert (bare(stored, style), in_sentence(stored, style)) == (alone, in_a_sentence)


def test_plurals():
    nouns = ["city of birth", "book series", "child", "address", "awards"]
    assert list(map(plural, nouns)) == ["cities of birth", "book series", "children", "addresses", "awards"]
    predicates = ["was born before", "has its peak above", "weighs more than", "closed after"]
    assert list(map(plural_predicate, predicates)) == [
        "were born before",
        "have their peak above",
        "weigh more than",
        "closed after",
    ]


def test_a_list_with_commas_in_its_items_is_parted_by_semicolons():
    assert concise_answer([["Salt"], ["Tides"]], ["quoted"]) == "Salt, Tides"
    assert concise_answer([["100,000", "12"]], ["plain", "plain"]) == "100,000; 12"
    assert concise_answer([["Onions, Mostly"], ["Tides"]], ["quoted"]) == "Onions, Mostly; Tides"


def speech(name, **relation):
    entities = {"person": {"person": True}, "film": {"titled": True}}
    return Speech(name, Vocabulary.model_validate({"entities": entities, "relations": {name: relation}}))


def test_a_relation_known_only_by_its_name():
    port = speech("home_port", subject="person")
    assert port.questions("{s}") == ["What is {s}'s home port?", "What is the home port of {s}?"]
    assert port.yes_no("{s}", "{v}") == ["Is {v} {s}'s home port?"]
    assert port.clauses("{v}") == ["whose home port is {v}"]
    assert speech("director", subject="film", type="person").questions("{s}") == ["Who is the director of {s}?"]
    assert speech("launch_year", type="year").ordering("low").comparative == "has the earlier launch year"


def test_a_description_takes_no_possessive_and_a_clause_comes_last():
    english = {"questions": ["What is {subject}'s trade?", "Which trade did {subject} learn?"]}
    trade = speech("trade", subject="person", english=english)
    assert trade.questions("the author of {v}")[0] == "Which trade did the author of {v} learn?"
    assert trade.questions("the person who wrote {v}") == ["What is the trade of the person who wrote {v}?"]


@pytest.mark.parametrize(
    ("source", "asked"),
    [
        ("Why did {subject} leave?", "Why did {s} leave?"),
        ("{subject} is caused by a lack of...", "What completes the statement “{s} is caused by a lack of...”?"),
        ("{subject} boils at ____ degrees.", "What fills the blank in “{s} boils at ____ degrees.”?"),
    ],
)
def test_a_relation_with_no_noun_is_asked_by_its_question(source, asked):
    once = speech("x", english={"questions": [source], "questions_only": True})
    assert once.questions("{s}") == [asked]
    assert len(set(once.requests("{s}"))) >= 5
    assert once.phrases("{s}") == once.clauses("{v}") == []
