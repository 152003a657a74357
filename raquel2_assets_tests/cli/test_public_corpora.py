import polars as pl
import pytest

from raquel2_assets.release.reader import open_release
from raquel2_assets_tests.commands import build


def built(tmp_path, *arguments):
    build(tmp_path, *arguments)
    (benchmark,) = open_release(tmp_path / "release").values()
    return benchmark


def test_tofu_is_large_enough_and_meets_every_check(public_benchmark):
    benchmark = public_benchmark("tofu")
    figures = benchmark.entry.figures
    assert [check.name for check in benchmark.entry.checks if not check.passed] == []
    assert sum(counts["affected"] for counts in figures.families.values()) >= 1642
    assert sum(counts["unaffected"] for counts in figures.families.values()) >= 2553
    assert (len(figures.families), figures.forget_facts_tested >= 250) == (14, True)
    assert benchmark.source_qa().collect()["paraphrased_question"].count() == 800


def test_muse_news_tests_most_forget_rows_with_no_model(public_benchmark):
    benchmark = public_benchmark("muse-news")
    figures = benchmark.entry.figures
    assert figures.forget_rows_tested >= 0.8 * figures.usable_forget_rows
    assert {"lookup", "boolean", "combined"} <= set(figures.families)
    assert "choice" in figures.families or "Too few" in figures.skipped_families["choice"]
    repeats = benchmark.records().filter("repeats_source_question").collect()
    assert set(repeats["query_type"]) <= {"lookup", "list"}
    assert repeats.height > figures.forget_rows_tested


@pytest.mark.parametrize(("row", "split"), [(24, "shared"), (27, "forget")], ids=["an address", "a price"])
def test_pistol_shares_an_address_but_not_a_price_that_is_equal_by_chance(real_data, tmp_path_factory, row, split):
    corpus, data = next((real_data / "pistol").glob("*.json")), tmp_path_factory.getbasetemp() / "pistol"
    facts = built(data, corpus, "--forget", "edge=A_C").facts().collect()
    assert facts.filter(pl.col("qa_indices").list.contains(row))["split"].to_list() == [split]
