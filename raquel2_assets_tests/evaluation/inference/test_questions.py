from collections import Counter

import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.inference import InferenceSettings
from raquel2_assets.evaluation.inference.questions import only_benchmark, select_questions
from raquel2_assets.evaluation.scoring.benchmark import BenchmarkTables


@pytest.fixture(scope="module")
def benchmark(demo):
    return only_benchmark(demo[0] / "release", None)


def select(benchmark, **settings):
    return select_questions(benchmark, InferenceSettings(**settings))


def test_what_is_ranked_follows_the_kind_of_answer(benchmark):
    records = {row["record_id"]: row for row in benchmark.records.filter("in_balanced_set").iter_rows(named=True)}
    questions = select(benchmark)
    assert [question.record_id for question in questions] == list(records)
    for question in questions:
        record = records[question.record_id]
        rivals = {"boolean": ["Yes", "No"], "choice": record["options"], "value": record["false_values"]}
        if own := rivals.get(record["answer_type"]):
            (contrast,) = question.contrasts
            assert (contrast.true, set(contrast.distractors)) == (record["answer"], set(own) - {record["answer"]})


def test_a_subset_is_seeded_balanced_and_nested(benchmark):
    small, large = select(benchmark, limit=10), select(benchmark, limit=20)
    assert Counter(question.affected for question in small) == {True: 5, False: 5}
    assert set(small) < set(large)
    assert set(select(benchmark, limit=10, subset_seed=1)) != set(small)


def test_every_wording_and_the_source_are_asked(benchmark):
    questions = select(benchmark, variants=True, source_qa=True)
    first = benchmark.records.filter("in_balanced_set").row(0, named=True)
    asked = {(question.record_id, question.variant): question.text for question in questions}
    assert [asked[first["record_id"], at] for at in range(len(first["question_variants"]))] == first[
        "question_variants"
    ]
    for row in benchmark.source_qa.iter_rows(named=True):
        wordings = [asked.get((f"qa:{row['qa_index']}", variant)) for variant in (0, 1)]
        assert wordings == [row["question"], row["paraphrased_question"]]


def test_a_release_without_our_columns_is_asked_as_far_as_it_allows(benchmark):
    bare = BenchmarkTables(
        "bare", benchmark.records.drop("question_variants", "answer_type", "false_values"), None, None
    )
    assert [q.text for q in select(bare, variants=True)] == [q.text for q in select(benchmark)]
    with pytest.raises(UserError, match="Leave out --source-qa"):
        select(bare, source_qa=True)
