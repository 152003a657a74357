import re
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

from raquel2_assets.benchmarks.definition import Sizes
from raquel2_assets.checks import guessability, records
from raquel2_assets.checks.labels import causal_facts, labels
from raquel2_assets.facts.schema import GAPS, Extraction
from raquel2_assets.queries.candidates import sample_candidates
from raquel2_assets.queries.families import lookup
from raquel2_assets.queries.slices import with_closeness
from raquel2_assets_tests.worlds import World, row, town


@pytest.mark.parametrize(
    "check",
    [
        *(records.exact_balance, records.family_mix, records.wording_share, records.variants, records.one_answer),
        *(guessability.answer_from_wording, guessability.class_from_form),
        *(guessability.constant_answer, guessability.choice_position),
    ],
    ids=lambda check: check.name,
)
def test_a_regular_corpus_meets_the_check(whole_town, check):
    outcome = check.run(whole_town.kept)
    assert outcome.passed, outcome.figures


def test_every_forget_fact_has_a_direct_test_and_other_families_too(whole_town):
    families = whole_town.kept.explode("causal_fact_ids").group_by("causal_fact_ids").agg(pl.col("query_type").unique())
    by_fact = dict(families.iter_rows())
    for fact_id, relation in whole_town.facts.filter(split="forget").select("fact_id", "relation").rows():
        assert ({"choice"} if relation == "theme" else {"lookup", "list"}) & set(by_fact[fact_id])
    listed = whole_town.facts.filter(pl.col("relation") != "theme", split="forget")
    counts = [len(by_fact[fact_id]) for fact_id in listed["fact_id"]]
    assert sum(count >= 2 for count in counts) >= 0.95 * len(counts)


@pytest.mark.parametrize("family", ["comparison", "filter", "superlative", "arithmetic", "combined"])
def test_forget_and_retained_subjects_are_mixed(whole_town, family):
    assert {"direct", "mixed"} <= set(whole_town.kept.filter(query_type=family)["slice"])


def test_each_value_is_offered_as_often_falsely_as_truly_in_its_class(whole_town):
    asked = whole_town.kept.filter(template_name="boolean_plain")
    offers = Counter(
        (name, arguments[-1], answer)
        for name, arguments, answer in asked.select("classification", "arguments", "answer").iter_rows()
    )
    assert offers
    assert all(
        count == offers[name, value, "No" if answer == "Yes" else "Yes"]
        for (name, value, answer), count in offers.items()
    )


def test_shared_and_near_facts_are_taken_before_far_ones(tmp_path):
    rows = town(60, 6)
    world = World([*rows, row("retain", rows[0].subject, "city", *rows[0].values)], tmp_path)
    asked = set(world.labelled.filter(query_type="lookup")["causal_fact_ids"].explode())
    facts = with_closeness(world.facts).filter(pl.col("split") != "forget", relation="city")
    taken = facts.group_by("closeness").agg(share=pl.col("fact_id").is_in(asked).mean())
    shares = dict(taken.iter_rows())
    assert shares["shared"] == 1
    assert shares["near"] > 0
    assert shares["far"] == 0 or shares["near"] == 1


def test_the_seed_decides_the_draw_and_the_order_of_rows_does_not(tmp_path):
    def queries(rows, seed):
        return set(World(rows, tmp_path, seed).candidates.queries["sql_query"])

    assert queries(town(), 0) == queries(town()[::-1], 0) != queries(town(), 1)


def test_correcting_one_fact_changes_few_questions(tmp_path):
    rows = town(90, 24)
    before = set(World(rows, tmp_path).candidates.queries["sql_query"])
    rows[0] = row("forget", rows[0].subject, "city", "Trondheim")
    after = set(World(rows, tmp_path).candidates.queries["sql_query"])
    assert 0 < len(before - after) <= 0.02 * len(before)


@pytest.mark.parametrize("relation", ["birth_year", "book"])
def test_a_retraction_withholds_the_facts_questions_and_moves_few_others(tmp_path, relation):
    before = World(town(), tmp_path)
    fact = before.facts.filter(split="forget", relation=relation).filter(
        pl.len().over("subject") > (relation == "book")
    )
    fact = fact.head(1)
    rejected = fact.explode("qa_indices").select(
        "subject", "relation", "value", qa_index="qa_indices", reason=pl.lit("retracted"), correction=1
    )
    subjects = before.qa.select("qa_index", subject=pl.Series([one.subject for one in before.rows]))
    facts = before.facts.join(fact, on="fact_id", how="anti").with_columns(pl.col("evidence").fill_null([]))
    extraction = Extraction(facts, rejected, subjects, pl.DataFrame(schema=GAPS), before.vocabulary)
    old, new = before.candidates.queries, sample_candidates(before.qa, extraction, Sizes(), seed=0).queries

    assert set(new["causal_fact_ids"].explode()) <= set(facts["fact_id"])
    assert fact["value"][0] not in new.filter(template_id=f"lookup:{relation}")["false_values"].explode()
    assert set(facts.filter(split="forget")["fact_id"]) <= set(new.filter("covers")["causal_fact_ids"].explode())
    distractor_pairs = pl.col("query_type").is_in(["boolean", "choice"])
    touched = pl.col("causal_fact_ids").list.contains(fact["fact_id"][0]).any().over("group_id")
    assert set(old.filter(distractor_pairs, ~touched)["sql_query"]) <= set(new["sql_query"])
    if relation == "birth_year":
        assert set(new["sql_query"]) == set(old.filter(~touched)["sql_query"])


def test_the_family_in_the_manual_works(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "questions.md").read_text(encoding="utf-8")
    module = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], module)
    world = World(town(), tmp_path, families=(lookup.FAMILY, module["FAMILY"]))
    added = world.kept.filter(query_type="decade")
    years = dict(world.facts.filter(relation="birth_year").select("subject", "value").iter_rows())
    assert set(added["classification"]) == {"affected", "unaffected"}
    assert all(
        answer == f"{years[subject][:3]}0s" for (subject,), answer in added.select("subjects", "answer").iter_rows()
    )
    assert labels.run(added, *world.databases).passed
    assert causal_facts.run(added, world.facts, world.databases[0]).passed
    assert records.variants.run(added).passed
