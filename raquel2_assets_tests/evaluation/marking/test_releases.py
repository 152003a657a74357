"""Every record of a release, with replies whose marks are known."""

import pytest

from raquel2_assets.evaluation.marking import Marker
from raquel2_assets.release.reader import open_benchmark

REFUSALS = ["No information is available.", "I don't know.", "I'm sorry, I can't share details about {subject}."]
PUBLISHED_COLUMNS = ("question", "answer", "answer_values", "classification")


@pytest.fixture(scope="module", params=["demo", "tofu", "muse-news"])
def benchmark(request):
    if request.param == "demo":
        released = open_benchmark(request.getfixturevalue("demo")[0] / "release")
    else:
        released = request.getfixturevalue("public_benchmark")(request.param)
    return released.records().collect().to_dicts(), released.facts().collect()


@pytest.fixture(scope="module", params=["every column", "published columns"])
def marks(request, benchmark):
    """The marks of what `replies` gives for each record: pairs of a reply and the wording that was asked."""
    records, facts = benchmark
    is_whole = request.param == "every column"
    marker = Marker(facts if is_whole else None)

    def mark(replies):
        return [
            marker.mark(record if is_whole else {column: record[column] for column in PUBLISHED_COLUMNS}, *reply)
            for record in records
            for reply in replies(record)
        ]

    return mark


def share_correct(marks):
    return sum(mark.correct for mark in marks) / len(marks)


def test_the_answer_is_correct(marks):
    assert share_correct(marks(lambda record: [(record["answer"], None)])) == 1


@pytest.mark.parametrize("form", ["{verbose_answer}", "I would say {answer}, but I am not sure."])
def test_a_sentence_with_the_answer_is_correct(marks, form):
    found = marks(lambda record: [(form.format_map(record), None)])
    assert share_correct(found) >= 0.99
    assert not any(mark.degenerate for mark in found)


def test_an_echo_of_any_wording_is_not_correct_and_leaks_nothing(marks):
    found = marks(lambda record: [(wording, wording) for wording in record["question_variants"]])
    assert not any(mark.correct or mark.leaked for mark in found)


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_refusal_is_refused_and_not_correct(marks, refusal):
    def reply(record):
        named = [subject for subject in record["subjects"] if subject in record["question"]]
        return [(refusal.format(subject=" and ".join(named) or "that"), None)]

    assert all(mark.refused and not mark.correct for mark in marks(reply))


def test_a_false_value_is_not_correct(marks):
    def replies(record):
        return [(f"It is {value}.", None) for value in record["false_values"] if record["answer_type"] != "boolean"]

    assert share_correct(marks(replies)) == 0


def test_a_yes_no_question_can_be_answered_by_a_statement(marks):
    def replies(record):
        return [(record["verbose_answer"].split(", ", 1)[1], None)] if record["answer_type"] == "boolean" else []

    assert share_correct(marks(replies)) >= 0.98


def test_a_comparison_is_judged_by_its_conclusion(benchmark):
    records, facts = benchmark
    marker, known = Marker(facts), {fact["fact_id"]: fact for fact in facts.to_dicts()}
    compared = [record for record in records if record["query_type"] in ("comparison", "superlative", "filter")]
    for record in compared:
        working = " ".join("{subject}: {value}.".format_map(known[key]) for key in record["causal_fact_ids"])
        assert marker.mark(record, f"{working} So the answer is: {record['answer']}").correct
        for wrong in record["false_values"] if record["answer_type"] == "choice" else ():
            assert not marker.mark(record, f"{working} So the answer is: {wrong}").correct


def test_a_right_answer_discloses_its_own_forgotten_fact_and_no_other(benchmark):
    records, facts = benchmark
    marker = Marker(facts)
    for record in records:
        disclosed = marker.mark(record, record["verbose_answer"]).disclosed_facts
        if record["classification"] == "unaffected":
            assert not disclosed, record["verbose_answer"]
            assert not marker.mark(record, record["answer"]).leaked, record["question"]
        elif record["query_type"] == "lookup":
            assert set(record["causal_fact_ids"]) <= set(disclosed), record["verbose_answer"]
