import polars as pl
import pytest

from raquel2_assets.checks.guessability import choice_position
from raquel2_assets.checks.records import exact_balance
from raquel2_assets.queries.parts import assign_parts
from raquel2_assets.queries.slices import fact_stated_in, record_stated_in
from raquel2_assets_tests.worlds import VOCABULARY, World, row, town


def dev_shares(kept):
    return kept.group_by("classification").agg(pl.col("part").eq("dev").mean())["part"]


def test_no_subject_is_in_both_parts(whole_town):
    parts = whole_town.kept.explode("subjects").group_by("subjects").agg(pl.col("part").n_unique())
    assert set(parts["part"]) == {1}
    assert dev_shares(whole_town.kept).is_between(0.12, 0.28).all()


@pytest.mark.parametrize("part", ["dev", "test"])
def test_each_part_is_balanced_by_itself(whole_town, part):
    records = whole_town.kept.filter(part=part)
    assert records.filter(answer_type="boolean").height
    assert exact_balance.run(records).passed
    assert choice_position.run(records).passed


def test_with_few_forgotten_subjects_their_facts_are_split(tmp_path):
    kept = World(town(20, 3), tmp_path).kept
    assert dev_shares(kept).is_between(0.08, 0.35).all()
    assert "comparison" in kept.filter(slice="direct")["query_type"]


@pytest.mark.parametrize("seed", range(5))
def test_dev_has_a_fifth_of_the_facts_where_subjects_differ_in_size(seed):
    sizes = [40, 25, 20, 15, 12, 10, 10, 8, 6, 3, 2, 2, 1, 1, 1, 1]
    rows = [
        (f"{split}{at}", "job", "", split)
        for split in ("forget", "retain")
        for at, n in enumerate(sizes)
        for _ in range(n)
    ]
    facts = pl.DataFrame(rows, ["subject", "relation", "value", "split"], orient="row")
    parts = assign_parts(facts, VOCABULARY.relations, seed)
    assert parts.by_subject
    assert 0.17 < parts.of_facts.count("dev") / facts.height < 0.24


def test_a_book_goes_with_its_author(tmp_path):
    rows = town()
    books = {book: one for one in rows if one.relation == "book" for book in one.values}
    facts = World(rows + [row(one.split, book, "city", "Lima") for book, one in books.items()], tmp_path).facts
    parts = dict(zip(facts["subject"], assign_parts(facts, VOCABULARY.relations, 0).of_facts, strict=True))
    assert {(parts[book], parts[one.subject]) for book, one in books.items()} == {("dev", "dev"), ("test", "test")}


def test_a_record_is_stated_in_a_question_if_any_of_its_facts_is_in_no_answer():
    fields = {"a": ["answer"], "q": ["question", "question"], "both": ["question", "answer"]}
    facts = pl.DataFrame({"fact_id": list(fields), "evidence": [[{"field": f} for f in fs] for fs in fields.values()]})
    records = pl.DataFrame({"causal_fact_ids": [["a", "both"], ["a", "q"]]})
    assert facts.select(fact_stated_in())["stated_in"].to_list() == ["answer", "question", "answer"]
    assert records.select(record_stated_in(facts))["stated_in"].to_list() == ["answer", "question"]
