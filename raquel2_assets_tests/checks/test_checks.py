"""Each check fails on the fault that it is there for."""

import shutil

import polars as pl
import pytest

from raquel2_assets.checks import facts, guessability, labels, records
from raquel2_assets.facts.schema import FACTS
from raquel2_assets.queries.balance import balance_records
from raquel2_assets.release.reader import open_release
from raquel2_assets.release.verify.folder import file_hashes
from raquel2_assets.wording.paraphrases import NO_MODEL

BOOLEAN, AFFECTED = pl.col("query_type") == "boolean", pl.col("classification") == "affected"
TRUE_VALUE = pl.col("false_values").list.len() == 0

FAULTS = {
    "only true values, so that a negation answers": (guessability.answer_from_wording, lambda t: t.filter(TRUE_VALUE)),
    "a family in one class only": (guessability.class_from_form, lambda t: t.filter(AFFECTED == BOOLEAN)),
    "one answer to every look-up": (
        guessability.constant_answer,
        lambda t: t.filter(query_type="lookup").with_columns(answer=pl.lit("Lima")),
    ),
    "the first option always right": (
        guessability.choice_position,
        lambda t: t.filter(pl.col("options").list.first() == pl.col("answer")),
    ),
    "a Yes too few": (records.exact_balance, lambda t: t.filter(BOOLEAN).slice(1)),
    "one class": (records.both_classes, lambda t: t.filter(AFFECTED)),
    "a repeated record": (records.one_answer, lambda t: pl.concat([t, t.head(1)])),
    "two wordings": (records.variants, lambda t: t.with_columns(pl.col("question_variants").list.head(2))),
    "one template": (records.wording_share, lambda t: t.filter(template_id="lookup:city")),
    "mostly Yes/No": (records.family_mix, lambda t: t.filter(pl.col("query_type").is_in(["boolean", "lookup"]))),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_check_on_records_sees(whole_town, fault):
    check, damage = FAULTS[fault]
    assert not check(damage(whole_town.kept)).passed


def test_coverage_wants_a_look_up_or_list_for_each_tested_fact(whole_town):
    assert records.coverage.run(whole_town.kept, whole_town.facts).passed
    assert not records.coverage.run(whole_town.kept.filter(pl.col("query_type") != "list"), whole_town.facts).passed


@pytest.mark.parametrize(
    ("column", "value", "fault"),
    [
        ("classification", "unaffected", "the label is wrong"),
        ("answer_values", '[["Nowhere"]]', "the result on aligned"),
        ("null_answer_values", "not JSON", "the result on null"),
        ("null_fingerprint", "0", "fingerprint is wrong"),
        ("record_id", "0", "the id is wrong"),
        ("sql_query", "SELECT", "the query fails"),
    ],
)
def test_re_execution_sees_a_changed_column(whole_town, column, value, fault):
    record = whole_town.kept.filter(AFFECTED, query_type="lookup").head(1)
    outcome = labels.labels.run(record.with_columns(pl.lit(value).alias(column)), *whole_town.databases)
    assert not outcome.passed
    assert fault in outcome.figures


def test_a_large_benchmark_is_re_executed_in_a_sample_and_says_so(whole_town):
    outcome = labels.labels.run(whole_town.kept, *whole_town.databases, most=50)
    assert outcome.passed
    assert f"a stratified sample of all {whole_town.kept.height:,}" in outcome.figures


def test_the_intervention_sees_a_missing_causal_fact(whole_town):
    record = whole_town.kept.filter(query_type="combined", slice="direct").head(1)
    halved = record.with_columns(pl.col("causal_fact_ids", "causal_fact_splits").list.head(1))
    assert labels.causal_facts.run(record, whole_town.facts, whole_town.databases[0]).passed
    assert not labels.causal_facts.run(halved, whole_town.facts, whole_town.databases[0]).passed


def test_checks_on_facts_see_an_invented_value_a_wrong_split_and_a_lost_column(demo):
    folder = demo[0] / "assets" / "demo"
    qa, table = pl.read_parquet(folder / "source_qa.parquet"), pl.read_parquet(folder / "facts.parquet")
    assert not facts.grounding.run(table.with_columns(pl.col("value").replace("florist", "juggler")), qa).passed
    assert not facts.fact_splits.run(table.with_columns(pl.col("split").replace("shared", "forget")), qa).passed
    assert not facts.schema.run(table.drop("number"), FACTS).passed
    assert not facts.database_rows.run(folder / "aligned.duckdb", "null", table).passed


def test_file_hashes_sees_a_changed_table(demo, tmp_path):
    benchmark = open_release(shutil.copytree(demo[0] / "release", tmp_path / "release"))["demo"]
    assert file_hashes(benchmark).passed
    (benchmark.release / benchmark.entry.files[0].path).write_bytes(b"changed")
    assert not file_hashes(benchmark).passed


def test_the_paraphrase_rate_counts_the_rows_that_were_offered_one():
    def rate(reason):
        table = {"paraphrased_question": ["Who?", None], "paraphrase_rejected_reason": [None, reason]}
        return facts.paraphrase_rate.run(pl.DataFrame(table))

    assert rate(NO_MODEL).passed
    assert not rate("It drops a name.").passed


def test_a_failed_coverage_names_the_facts_that_it_misses(whole_town):
    first = whole_town.facts.filter(split="forget").row(0, named=True)
    kept = whole_town.kept.filter(~pl.col("covers"))
    assert f"{first['subject']} | {first['relation']}" in records.coverage(kept, whole_town.facts).figures


@pytest.mark.parametrize(
    "change", [{"slice": "far"}, {"classification": "unaffected"}, {"causal_fact_splits": ["retain"]}]
)
def test_causal_facts_sees_a_record_that_its_facts_do_not_bear_out(whole_town, change):
    record = whole_town.kept.filter(query_type="lookup", slice="direct").head(1)
    changed = record.with_columns(pl.Series(name, [value]) for name, value in change.items())
    assert not labels.causal_facts(changed, whole_town.facts, whole_town.databases[0]).passed


def test_balancing_is_within_each_template_and_class():
    answers = {"count:award": ["1"] * 5 + ["2"], "count:book": ["1", "3", "2", "4"], "lookup:city": ["Lima"] * 3}
    rows = [
        (f"{name}{at}", name, name.partition(":")[0], answer)
        for name in answers
        for at, answer in enumerate(answers[name])
    ]
    table = pl.DataFrame(rows, ["record_id", "template_id", "answer_type", "answer"], orient="row")
    kept = balance_records(
        table.with_columns(
            classification=pl.lit("affected"),
            part=pl.lit("test"),
            query_type="answer_type",
            covers=False,
            causal_fact_ids=pl.lit(["a"]),
        ),
        0,
    ).filter("in_balanced_set")
    assert dict(kept["template_id"].value_counts().iter_rows()) == {"count:award": 2, "count:book": 2, "lookup:city": 3}


@pytest.mark.parametrize(("forget_facts", "stays"), [(40, True), (100, False)])
def test_a_family_too_small_to_measure_is_dropped_from_both_classes(forget_facts, stays):
    rows = [("lookup", True, "affected")] * forget_facts + [("reverse", False, "affected")] * 9
    rows += [("reverse", False, "unaffected")] * 20 + [("list", True, "affected")]
    table = pl.DataFrame(rows, ["query_type", "covers", "classification"], orient="row").with_row_index("record_id")
    same = dict.fromkeys(("template_id", "answer_type", "answer", "part"), pl.lit("x"))
    kept = balance_records(table.with_columns(causal_fact_ids=pl.concat_list("record_id"), **same), 0)
    assert set(kept.filter("in_balanced_set")["query_type"]) == {"lookup", "list", *["reverse"] * stays}
