import random

import polars as pl
import pytest

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.benchmarks.review import Review
from raquel2_assets.hashing import content_id
from raquel2_assets.release.manifest import Figures
from raquel2_assets.release.review.sample import (
    Reviewed,
    corrected_facts,
    least_certain,
    review_figures,
    sort_key,
    verdicts,
    with_proposers,
)
from raquel2_assets.release.trust import review_statement

IDS = sorted((content_id(number) for number in range(1000)), key=lambda own: sort_key(0, own))


def measured(marks, through, ids=IDS):
    """`marks` has a character for each of the first facts: + is right, - is wrong and any other is unmarked."""
    given = dict(zip(IDS, map({"+": True, "-": False}.get, marks), strict=False))
    return review_figures({own: given.get(own) for own in ids}, Review(sample_through=IDS[through - 1]))


def said(review):
    return " ".join(review_statement(Figures.model_construct(review=review)))


def facts_table(methods, **columns):
    return pl.DataFrame(
        {
            "fact_id": IDS[: len(methods)],
            "split": "forget",
            "status": "ok",
            "evidence": [[{"method": method} for method in own.split()] for own in methods],
            "qa_indices": [[0] * len(own.split()) for own in methods],
        }
        | columns
    )


def test_the_interval_is_wilsons_and_only_the_random_part_counts():
    found = measured("+" * 90 + "-" * 10 + "-" * 50, through=100)
    assert (found.sample, found.right, found.wrong, found.unreviewed) == (100, 90, 10, 850)
    assert found.interval == (0.8256, 0.9448)
    assert "90% (95% interval 82% to 95%)" in said(found)


@pytest.mark.parametrize("precision", [0.75, 0.9, 0.96])
def test_the_interval_covers_the_true_precision(precision):
    draws, marks, covered = random.Random(0), [at < precision * 1000 for at in range(1000)], 0
    for _ in range(200):
        sample = "".join("-+"[right] for right in draws.sample(marks, 100))
        low, high = measured(sample, through=100).interval
        covered += low <= precision <= high
    assert covered >= 184


def test_a_skipped_fact_may_be_right_or_wrong():
    found = measured("+" * 40 + "?" * 20 + "+" * 40, through=100)
    assert found.interval == (measured("+" * 80 + "-" * 20, through=100).interval[0], 1)
    assert "either verdict on the 20 unmarked" in said(found)


def test_marking_only_the_wrong_facts_gives_no_precision():
    assert "no precision: 95 of the 100" in said(measured(("?" * 19 + "-") * 5, through=100))


def test_a_sample_of_other_facts_gives_no_precision():
    found = measured("+" * 100, through=100, ids=[content_id("other", number) for number in range(1000)])
    assert found.interval is None
    assert "no precision" in said(found)


def test_facts_that_are_new_since_the_review_widen_the_interval():
    found = measured("+" * 100, through=100, ids=IDS + [content_id("new", number) for number in range(300)])
    assert found.right == 100 < found.sample
    assert found.interval[0] < 0.8


def test_a_review_of_every_fact_is_exact_and_never_rounds_up_to_100():
    found = measured("+" * 999 + "-", through=1000)
    assert found.interval == (0.999, 0.999)
    assert "99.9%. All 1,000 forget facts were reviewed" in said(found)


def test_precision_is_of_the_facts_before_corrections():
    facts = facts_table(["rules", "rules", "correction", "correction", "rules"], split=["forget"] * 4 + ["retain"])
    year, date, changed_mind = IDS[5:8]
    correction = {"subject": "A", "relation": "r", "value": "v", "reason": "no", "fact_id": changed_mind}
    reviewed = Reviewed.of({"review": {"right": [IDS[0], IDS[3], year, changed_mind]}, "corrections": [correction]})
    assert verdicts(facts, [year, date, changed_mind], reviewed) == {
        **{IDS[0]: True, IDS[1]: None, IDS[3]: True},
        **{year: True, date: False, changed_mind: False},
    }


def test_only_corrected_facts_of_forget_rows_count():
    rows = [("A", 0, 1), ("B", 0, None), ("C", 0, 2), ("C", 1, 2)]
    rejected = pl.DataFrame(rows, ["subject", "qa_index", "correction"], orient="row")
    qa = pl.DataFrame({"qa_index": [0, 1], "split": ["forget", "retain"]})
    found = corrected_facts(rejected.with_columns(relation=pl.lit("r"), value=pl.lit("v")), qa)
    assert found == [content_id("A", "r", "v")]


def test_the_least_certain_are_a_models_facts_of_one_long_row():
    methods = ["model", "reader", "reader", "reader reader", "oracle", "search reader rules", "model"]
    rows = [[0], [1], [0], [1, 0], [0], [0, 1], [1]]
    facts = facts_table(methods, qa_indices=rows, status=["ok"] * 6 + ["conflict"])
    qa = pl.DataFrame({"qa_index": [0, 1], "answer": ["Short.", "A much longer answer."]})
    assert with_proposers(facts)["proposer"][4:6].to_list() == ["oracle", "rules"]
    assert least_certain(facts.reverse(), qa, IDS) == IDS[:7]


def test_a_definition_without_a_review_keeps_its_stored_form(tmp_path):
    (tmp_path / "own.toml").write_text(
        'extends = "demo"\ncorrections = [{ subject = "A", relation = "r", value = "v", reason = "no" }]'
    )
    assert not {"review", "corrections"} & set(load_definition(BUILTIN["demo"]).model_dump())
    assert "fact_id" not in load_definition(tmp_path / "own.toml").model_dump()["corrections"][0]
