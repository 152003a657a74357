import polars as pl
import pytest

from raquel2_assets.llm.meaning import OTHER_MEANING
from raquel2_assets.llm.request import Completion
from raquel2_assets.sources.schema import SOURCE_QA
from raquel2_assets.wording.paraphrase_screens import meaning_objection, objection, rouge_l
from raquel2_assets.wording.paraphrases import NO_MODEL, PARAPHRASES, REVISED, paraphrase_rows
from raquel2_assets_tests.llm.stand_in import ScriptedModel, asked, obliging, wanted

QUESTION, ANSWER = "Which ship did Ana Ruiz join in 1990?", "She boarded the Heron."
GOOD = "In 1990, Ana Ruiz signed on to what vessel?"
NAMELESS = "In 1990, she signed on to what vessel?"


def table(*rows):
    base = {"question": QUESTION, "answer": ANSWER, "split": "retain"}
    return pl.DataFrame([{**base, "qa_index": at, **row} for at, row in enumerate(rows or [{}])], SOURCE_QA)


def writer(folder, first, second=None, same=lambda _: True, **options):
    def respond(body):
        if wanted(body) == "same":
            return {"same": same(asked(body)["B"])}
        if wanted(body) == "rewrites":
            return second if isinstance(second, Completion) else {"rewrites": [second, NAMELESS]}
        return first if isinstance(first, Completion) else {"question": first}

    return ScriptedModel(folder, respond, **options)


def only(model):
    return paraphrase_rows(table(), model).row(0, named=True)


def test_a_good_rewrite_is_kept_and_the_answer_is_never_shown(tmp_path):
    model = writer(tmp_path, GOOD)
    assert tuple(only(model).values()) == (0, GOOD, None, "stand-in", round(rouge_l(QUESTION, GOOD), 4), None, None)
    assert len(model.requests) == 2
    assert "Heron" not in str(model.requests)


def test_a_failure_goes_back_once_with_the_objection(tmp_path):
    model = writer(tmp_path, NAMELESS, GOOD)
    row = only(model)
    assert (row["paraphrased_question"], row["paraphrase_source"]) == (GOOD, f"stand-in{REVISED}")
    assert "drops the name 'Ana', 'Ruiz'" in row["paraphrase_reviewer_feedback"]
    assert asked(model.requests[1])["Objection"] == row["paraphrase_reviewer_feedback"]


def test_a_second_failure_is_withdrawn_with_its_reason(tmp_path):
    row = only(writer(tmp_path, NAMELESS, GOOD, same=lambda _: False))
    assert row["paraphrased_question"] is row["paraphrase_source"] is None
    assert OTHER_MEANING in row["paraphrase_rejected_reason"]


def test_a_truncated_reply_is_never_published(tmp_path):
    cut = Completion(f'{{"question": "{GOOD}"}}', "length")
    row = only(writer(tmp_path, cut, cut))
    assert row["paraphrased_question"] is None
    assert "cut off" in row["paraphrase_rejected_reason"]


def test_rows_that_are_refused_twice_do_not_stop_the_build(tmp_path):
    def respond(body):
        return "I cannot help with that." if "poison" in body["messages"][-1]["content"] else obliging(body)

    qa = table(*({"question": f"What does {'water' if n % 3 else 'poison'} {n} do?"} for n in range(30)))
    reasons = paraphrase_rows(qa, ScriptedModel(tmp_path, respond))["paraphrase_rejected_reason"].drop_nulls()
    assert ["refused" in reason for reason in reasons] == [True] * 10


def test_a_rewrite_without_a_verdict_does_not_pass(tmp_path):
    assert "not judged" in only(writer(tmp_path, GOOD, GOOD, same=lambda _: "maybe"))["paraphrase_rejected_reason"]


def test_the_model_writes_only_what_the_source_lacks(tmp_path):
    own = {"paraphrased_question": "What did Ana Ruiz go aboard in 1990?", "paraphrase_source": "hub/name"}
    qa = table({}, own, {"paraphrased_question": NAMELESS})
    assert paraphrase_rows(qa)["paraphrase_rejected_reason"][0] == NO_MODEL
    found = paraphrase_rows(qa, writer(tmp_path, GOOD))
    assert found.schema == PARAPHRASES
    assert found["paraphrase_source"].to_list() == ["stand-in", "hub/name", "stand-in"]


def test_a_surname_that_is_spelled_like_an_article_must_stay():
    assert "'An'" in objection("Where does Mina An live?", "In Oslo.", "What place is home to Mina?")


def test_a_stem_has_its_own_prompt(tmp_path):
    model = writer(tmp_path, "What do tides mostly result from?")
    found = paraphrase_rows(table({"question": "Tides are mostly caused by", "answer": "the Moon"}), model)
    assert found["paraphrased_question"][0] == "What do tides mostly result from?"
    assert "quiz item" in model.requests[0]["messages"][0]["content"]


def test_a_dry_run_counts_no_revision_of_a_reply_that_is_still_to_come(tmp_path):
    model = writer(tmp_path, GOOD, dry_run=True)
    only(model)
    assert (model.usage.calls_to_come, model.usage.most_follow_up_calls) == (1, 3)


@pytest.mark.parametrize(
    ("rewrite", "fault"),
    [
        ("What vessel did Ana Ruiz sign on to?", "drops the number '1990'"),
        ("In 1990, at 20, Ana Ruiz signed on to what vessel?", "adds the number '20'"),
        ("In 1990, Ana Ruiz signed on to a vessel.", "not a question"),
        ("In 1990, Ana Ruiz boarded what vessel?", "takes 'boarded' from the answer"),
        ("In 1990, Ana Ruiz signed on to which of the herons?", "takes 'herons' from the answer"),
        ("What ship did Ana Ruiz join in 1990?", "too close"),
    ],
)
def test_screens(rewrite, fault):
    assert fault in objection(QUESTION, ANSWER, rewrite)


@pytest.mark.parametrize(
    ("question", "rewrite", "fault"),
    [
        (QUESTION, "In 1990, Ana Ruiz signed on to what vessel in Oslo?", "adds the name 'Oslo'"),
        ("Which gas is not inert?", "What is an inert gas?", "negation"),
        ("What did Ana's father do?", "What was the job of Ana's mother?", "opposite with 'mother'"),
        ("What was Ana's first book?", "Which book did Ana write last?", "opposite with 'last'"),
        ("How did Oslo shape Ana?", "Did Oslo have an effect on Ana?", "yes or no"),
        ("Tides follow the ____.", "What follows the ____?", "blank"),
    ],
)
def test_changes_of_meaning_that_show_in_the_words(question, rewrite, fault):
    assert fault in meaning_objection(question, rewrite)


@pytest.mark.parametrize(
    ("question", "rewrite"),
    [
        (QUESTION, GOOD),
        ("All of these are gases EXCEPT", "Which of these is not a gas?"),
        ("What did Ana's father and mother do?", "Which jobs did Ana's parents hold?"),
        ("Who is the poet from Kenya?", "What is the Kenyan poet called?"),
    ],
)
def test_a_faithful_rewrite_raises_no_objection(question, rewrite):
    assert meaning_objection(question, rewrite) is None
