import pytest

from raquel2_assets.llm.meaning import OTHER_MEANING
from raquel2_assets.wording.model_variants import MODEL_VARIANTS, write_variants
from raquel2_assets.wording.model_variants_structure import structural_fault
from raquel2_assets_tests.llm.stand_in import ScriptedModel, asked, wanted

EARLIER = "Who was born earlier, {subject1} or {subject2}?"
FALSE = "Is it false that {subject1} was born in {value1}?"
GAP = "How many years after {subject1} was {subject2} born?"
COUNT = "According to the Guild's files, how many awards has {subject1} won?"
CITY = "In which city was {subject1} born?"
JOB = "Does {subject1} work as {a value1}?"
TAUGHT = "Was {subject1} taught by {value1}?"


@pytest.mark.parametrize(
    ("sentence", "variant"),
    [
        (EARLIER, "Which was born first, {subject1} or {subject2}?"),
        (FALSE, "Would it be wrong to say that {subject1} was born in {value1}?"),
        (GAP, "By how many years was the birth after {subject1} for {subject2}?"),
        (COUNT, "What is the number of awards won by {subject1}, according to the Guild's files?"),
        (CITY, "What city is the birthplace of {subject1}?"),
        (JOB, "Is {subject1} employed as {a value1}?"),
        (TAUGHT, "Did {value1} teach {subject1}?"),
        ("What is the {{x}} of {subject1}?", "{subject1} has which {{x}}?"),
    ],
)
def test_a_faithful_variant_passes(sentence, variant):
    assert structural_fault(sentence, variant) is None


@pytest.mark.parametrize(
    ("sentence", "variant", "fault"),
    [
        (EARLIER, "Who was born earlier, {subject1} or the other?", "same slots"),
        (CITY, "In which city was {subject1} born, {value1}?", "same slots"),
        (CITY, "In which {city was {subject1} born?", "same slots"),
        (JOB, "Is {subject1} employed as {value1}?", "same slots"),
        (EARLIER, "Who was born earlier, {subject2} or {subject1}?", "order"),
        (JOB, "Is {subject1} employed as a {a value1}?", "article"),
        (CITY, "Name the city where {subject1} was born.", "one question"),
        (CITY, "In which city was {subject1} born? Was it big?", "one question"),
        (FALSE, "Is it true that {subject1} was born in {value1}?", "polarity"),
        (FALSE, "Wasn't {subject1} born in {value1}?", "polarity"),
        (FALSE, "Is it false that {subject1} was not born in {value1}?", "polarity"),
        (EARLIER, "Who was born later, {subject1} or {subject2}?", "direction"),
        (EARLIER, "Who is younger, {subject1} or {subject2}?", "direction"),
        ("Which is heavier, {subject1} or {subject2}?", "Which is lighter, {subject1} or {subject2}?", "direction"),
        (GAP, "How many years was {subject1} born after {subject2}?", "direction"),
        (TAUGHT, "Did {subject1} teach {value1}?", "direction"),
        (TAUGHT, "Was {value1} taught by {subject1}?", "direction"),
        ("Does {subject1} employ {value1}?", "Does {value1} employ {subject1}?", "direction"),
        (COUNT, "According to the Guild's files, which awards has {subject1} won?", "kind of answer"),
        (JOB, "Why does {subject1} work as {a value1}?", "kind of answer"),
        (COUNT, "How many awards has {subject1} won?", "ranges over"),
        (CITY, "Which city does the database give for the birth of {subject1}?", "tables"),
        ("Is {subject1} {value1} or {value2}?", "Is {subject1} either {value1} or {value2}?", "Yes would answer"),
        (
            "Did {subject1} write {value1} or {value2}?",
            "Did {subject1} write which of {value1} or {value2}?",
            "question word",
        ),
        (
            "Who had a father who was {a value1} and works as {a value2}?",
            "Who has a father who is {a value1} and works as {a value2}?",
            "relative clause",
        ),
        (CITY, "Where was {subject1} born?", "narrows or widens"),
        (CITY, "In which city of Peru was {subject1} born?", "give the answer away"),
    ],
)
def test_a_variant_that_departs_from_its_query_is_refused(sentence, variant, fault):
    assert fault in (structural_fault(sentence, variant) or "")


def test_each_sentence_is_asked_once_and_each_sound_variant_is_judged(tmp_path):
    good, odd = "What city was {subject1} born in?", "What city does {subject1} wish to be born in?"
    shown = "Does {subject1} work as a {value1}?"
    written = {CITY: {"variants": [good, odd]}, shown: {"variants": [shown, "Who works?"]}, FALSE: ""}

    def respond(body):
        return {"same": asked(body)["B"] == good} if wanted(body) == "same" else written[asked(body)["Question"]]

    model = ScriptedModel(tmp_path, respond)
    found = write_variants([CITY, JOB, CITY, FALSE], model)
    assert found.schema == MODEL_VARIANTS
    assert {variant: reason for _, variant, reason in found.rows()} == {
        good: None,
        odd: OTHER_MEANING,
        JOB: "It repeats another wording.",
        "Who works?": "It does not have the same slots, once each.",
        None: "There is no variant: the reply was empty.",
    }
    assert len(model.requests) == 5


def test_an_instruction_after_the_question_stays_as_it_is(tmp_path):
    found = write_variants(["Who knows {subject1}? Name them all."], ScriptedModel(tmp_path))
    assert found.row(1) == (
        "Who knows {subject1}? Name them all.",
        "Who knows {subject1}, please? Name them all.",
        None,
    )
