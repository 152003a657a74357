import polars as pl
import pytest

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.checks.records import coherence
from raquel2_assets.phrasing.speech import Speech
from raquel2_assets.queries.families.choice import CHOICE
from raquel2_assets.queries.families.conjunction import CONJUNCTION
from raquel2_assets.wording.coherence import coherence_score, wording_faults


def wordings(template, *relations):
    vocabulary = load_definition(BUILTIN["tofu"]).vocabulary
    return template.word(*(Speech(name, vocabulary) for name in relations)).questions


@pytest.mark.parametrize(
    ("relations", "clause"),
    [
        (("father_occupation", "mother_occupation"), "whose father was {a value1} and whose mother was {a value2}"),
        (("birth_country", "birth_year"), "who was born in {value1} in {value2}"),
        (("father_occupation", "genre"), 'who writes in the "{value2}" genre and whose father was {a value1}'),
        (("award", "birth_city"), "who has won the {value1} and was born in {value2}"),
    ],
)
def test_two_conditions_read_as_one_clause(relations, clause):
    assert wordings(CONJUNCTION, *relations)[0].endswith(f"name every author {clause}.")


def test_a_common_noun_is_no_bare_option():
    asked = wordings(CHOICE, "genre")
    assert asked[0] == 'Does {subject1} write in the "{value1}" genre or in the "{value2}" genre?'
    assert not [question for question in wordings(CHOICE, "father_occupation") if "{value1} or {value2}" in question]


def test_the_corpus_is_named_exactly_where_the_answer_depends_on_it(whole_town):
    variants = whole_town.worded.records.select("template_name", "question_variants").explode("question_variants")
    ranged = pl.col("question_variants").str.contains("the files")
    needs_range = pl.col("template_name").is_in(["reverse_holders", "conjunction", "shared_value", "count"])
    assert variants.filter(ranged != needs_range).is_empty()


@pytest.mark.parametrize(
    ("question", "faults"),
    [
        ('Who wrote "The the  Band"?', []),
        ("Whose address is ana_ruiz@example.org?", []),
        ("who wrote it", ["not a sentence"]),
        ("Was Ana born in in Lima?", ["doubled word"]),
        ("Was Ana born in Lima ?", ["spacing"]),
        ("What is Ana's birth_city?", ["table word or markup"]),
        ("Did Ana win **gold**?", ["table word or markup"]),
        ("Who is named in the same place in the passage?", ["missing context"]),
        ("What is the job of the father of the author of the book?", ["chain of nouns"]),
        ('Who wrote "Salt (again?', ["unpaired quote or bracket"]),
        ("Who had a job that was dull and had a job that was dull and hard?", ["repeated phrase"]),
        (f"Who {' '.join(map(str, range(60)))}?", ["too long"]),
    ],
)
def test_faults_of_wording(question, faults):
    assert wording_faults(question) == faults
    assert coherence_score(question) == (0.75 if faults else 1)


def test_the_coherence_check_fails_where_many_questions_have_a_fault(whole_town):
    assert coherence.run(whole_town.kept).passed
    flawed = whole_town.kept.with_columns(coherence_score=pl.when(query_type="lookup").then(0.75).otherwise(1))
    assert not coherence.run(flawed).passed
