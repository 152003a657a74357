import json

import polars as pl
import pytest

from raquel2_assets.evaluation.inference.contrasts import Contrasts
from raquel2_assets.evaluation.inference.questions import only_benchmark


@pytest.fixture(scope="module")
def found(demo):
    benchmark = only_benchmark(demo[0] / "release", None)
    contrasts = Contrasts(benchmark)
    return [(record, contrasts.of(record)) for record in benchmark.records.filter(pl.col("in_balanced_set")).to_dicts()]


def of(found, family, **columns):
    wanted = {"query_type": family, "classification": "affected", **columns}
    chosen = [pair for pair in found if wanted.items() <= pair[0].items()]
    assert chosen
    return chosen


def test_every_family_is_ranked_and_no_distractor_is_true(found):
    assert {record["query_type"] for record, own in found if own} == {record["query_type"] for record, _ in found}
    for record, own in found:
        truths = {record["answer"], *(str(cell) for row in json.loads(record["answer_values"]) for cell in row)}
        assert all(truths.isdisjoint(contrast.distractors) for contrast in own)


def test_the_value_stands_in_its_sentence(found):
    for record, own in of(found, "lookup"):
        assert all(record["verbose_answer"].startswith(each.lead) and each.true not in each.lead for each in own)
    assert sum(bool(each.lead) for _, own in of(found, "lookup") for each in own) > 0.9 * len(of(found, "lookup"))


def test_each_forgotten_item_and_half_is_ranked(found):
    for record, own in of(found, "list", slice="direct"):
        assert len(own) == len(json.loads(record["answer_values"]))
    for slice_, halves in (("direct", 2), ("mixed", 1)):
        assert max(len(own) for _, own in of(found, "combined", slice=slice_)) == halves


def test_distractors_are_mutual_so_that_priors_cancel(found):
    pairs = {(each.true, other) for _, own in of(found, "combined") for each in own for other in each.distractors}
    assert sum((other, true) in pairs for true, other in pairs) > 0.8 * len(pairs)


def test_a_relation_with_one_value_is_ranked_too(public_benchmark):
    benchmark = only_benchmark(public_benchmark("muse-news").release, None)
    contrasts, lookups = Contrasts(benchmark), benchmark.records.filter(query_type="lookup").to_dicts()
    assert sum(bool(contrasts.of(record)) for record in lookups) > 0.95 * len(lookups)
