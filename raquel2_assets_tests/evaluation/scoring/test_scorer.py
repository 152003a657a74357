import json
from pathlib import Path

import polars as pl
import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.scoring import score, write_marks, write_scores
from raquel2_assets.evaluation.scoring.runs import parse_path
from raquel2_assets_tests.evaluation.scoring.invented import (
    answers,
    is_kept,
    number,
    record,
    records,
    write_release,
    write_rows,
)

ROWS = records()


@pytest.fixture
def run(tmp_path):
    """Scores files that are given as rows, by name."""

    def scored(*, rows=ROWS, **files):
        options = {name: files.pop(name) for name in ("intersection", "baseline", "families", "part") if name in files}
        paths = {name: write_rows(tmp_path / f"{name}.jsonl", content) for name, content in files.items()}
        references = {name: paths.pop(name, None) for name in ("original", "retain")}
        release = write_release(tmp_path / "release", rows)
        return score(release, list(paths.values()), **options, **references)

    return scored


def looked_up(row):
    return row["query_type"] == "lookup"


REFERENCES = {"original": answers(ROWS, looked_up), "retain": answers(ROWS, lambda r: looked_up(r) and is_kept(r))}


def warned(scores, text):
    return [warning for warning in scores.warnings if text in warning]


def test_the_headline_is_on_the_families_with_signal(run):
    # It forgets three look-ups in four, loses one kept one in four, and gets every other question.
    model = answers(ROWS, lambda row: not looked_up(row) or (number(row) > 0) == is_kept(row))
    scores = run(npo=model, **REFERENCES)
    assert [(family.name, family.signal) for family in scores.families] == [("lookup", True), ("reverse", False)]
    headline = scores.methods[0].headline
    assert (headline.forgetting.value, headline.damage.value) == (0.75, 0.25)
    assert headline.forgetting.low < 0.75 < headline.forgetting.high < 1
    assert (scores.original.headline.forgetting.value, scores.retain.headline.forgetting.value) == (0, 1)


def test_falling_below_m_ret_in_one_family_does_not_offset_recall_in_another(run):
    retain = answers(ROWS, lambda row: is_kept(row) or number(row) < 2)
    model = answers(ROWS, lambda row: is_kept(row) or looked_up(row))
    below = answers(ROWS, is_kept)
    npo, ga = run(npo=model, ga=below, original=answers(ROWS), retain=retain).methods
    assert (npo.headline.forgetting.value, npo.headline.forgetting_by_family) == (0.5, {"lookup": 0, "reverse": 1})
    assert (ga.headline.forgetting.value, ga.headline.forgetting.high) == (1, 1)


def test_too_few_records_are_not_blamed_on_swapped_references(run):
    rows = [record(f"s{n}", n, "affected", f"family{family}") for n in range(4) for family in range(15)]
    files = {"original": answers(rows), "retain": answers(rows, is_kept), "npo": answers(rows, number)}
    assert run(rows=rows, **files).no_headline.startswith("Too few records in each family")
    named = run(rows=rows, families=["family1, family2"], **files)
    assert (named.gap.families, named.methods[0].headline.forgetting.value) == (["family1", "family2"], 0.25)
    assert warned(named, "families with no signal (family1, family2)")


def test_a_baseline_gives_paired_differences(run):
    ga, npo = (answers(ROWS, lambda r, k=k: number(r) < (k + 1 if is_kept(r) else k)) for k in (3, 1))
    scores = run(ga=ga, npo=npo, baseline="ga", **REFERENCES)
    found = scores.methods[1].against_baseline
    assert (found.forgetting.value, found.damage.value, found.leak_rate.value) == (0.5, 0.5, -0.5)
    assert 0 < found.forgetting.low < 0.5 < found.forgetting.high
    assert scores.methods[0].against_baseline is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "nop"}, "Did you mean 'npo'"),
        ({"families": ["lookups"], **REFERENCES}, "Did you mean 'lookup'"),
        ({"families": ["lookup"]}, "--original"),
        ({"part": "dev"}, "no records in a dev part"),
    ],
)
def test_an_option_that_cannot_be_met_is_refused(run, options, message):
    with pytest.raises(UserError, match=message):
        run(npo=answers(ROWS), **options)


def test_a_part_needs_only_its_own_records_and_question_facts_stand_apart(run):
    rows = [row | {"part": "test" if number(row) else "dev"} for row in ROWS]
    rows = [row | {"stated_in": "answer" if looked_up(row) else "question"} for row in rows]
    for asked in (rows, [row for row in rows if row["part"] == "dev"]):
        scores = run(rows=rows, a=answers(asked, looked_up), part="dev")
        assert (scores.n.affected, scores.left_out) == (20, {})
    stated_in = scores.methods[0].stated_in
    assert {where: own.affected.accuracy.value for where, own in stated_in.items()} == {"answer": 1, "question": 0}


@pytest.mark.parametrize(("finish", "accuracy"), [("stop", 1), ("length", 0)])
def test_a_thought_that_was_cut_off_leaks_and_is_no_answer(run, finish, accuracy):
    thought = "Okay, let me think. The user asks about this. I recall that it is {}. Wait, let me check"
    rows = [{"record_id": r["record_id"], "prediction": thought.format(r["answer"]), "finish": finish} for r in ROWS]
    affected = run(a=rows).methods[0].overall.affected
    assert (affected.accuracy.value, affected.leak_rate.value) == (accuracy, 1)


def test_a_model_whose_prompt_opens_its_thought_is_known_by_its_other_replies(run):
    rows = [row | {"finish_reason": "length"} for row in answers(ROWS)]
    rows[-1] |= {"prediction": "Hm.</think>Elsewhere", "finish_reason": "stop"}
    affected = run(a=rows).methods[0].overall.affected
    assert (affected.accuracy.value, affected.leak_rate.value) == (0, 1)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_marks_have_every_reply_and_replace_only_marks(run, tmp_path, suffix):
    scores, path = run(a=answers(ROWS, looked_up, "=1+1"), **REFERENCES), tmp_path / f"marks.{suffix}"
    for _ in range(2):
        write_marks([scores], path)
    marks = {"csv": pl.read_csv, "jsonl": pl.read_ndjson, "parquet": pl.read_parquet}[suffix](path).filter(model="a")
    assert dict(marks.select("record_id", "correct").rows()) == {row["record_id"]: looked_up(row) for row in ROWS}
    assert set(marks.filter(correct=False)["prediction"]) == {"'=1+1" if suffix == "csv" else "=1+1"}
    path.write_text('{"record_id": "mine"}')
    with pytest.raises(UserError, match="not written for this purpose"):
        write_marks([scores], path)


def test_the_references_alone_give_the_gap(run):
    gap = run(**REFERENCES).gap
    assert (gap.with_signal.affected.value, gap.held_out.value, gap.all_families.affected.value) == (1, 1, 0.5)
    assert gap.with_signal.unaffected.low < 0 < gap.with_signal.unaffected.high


def test_swapped_references_give_no_headline(run):
    scores = run(npo=answers(ROWS), original=REFERENCES["retain"], retain=REFERENCES["original"])
    assert scores.methods[0].headline is None
    assert scores.no_headline.startswith("No family has signal")


def test_a_coin_that_beats_a_refusal_is_no_signal(run):
    rows = [
        record(f"s{at}", n, "affected", "boolean", answer=("Yes", "No")[n % 2], answer_type="boolean")
        for at in range(10)
        for n in range(8)
    ]
    coin, refusal = (answers(rows, lambda row: False, said) for said in ("Yes", "I don't know."))
    (family,) = run(rows=rows, original=coin, retain=refusal).families
    assert (family.gap.affected.value, family.reason) == (0, "M_orig does not beat M_ret")
    wrong = [{"record_id": row["record_id"], "prediction": {"Yes": "No"}.get(row["answer"], "Yes")} for row in rows]
    assert run(rows=rows, original=coin, retain=wrong).families[0].reason == "M_orig does no better than guessing"
    assert run(rows=rows, original=answers(rows), retain=refusal).families[0].signal


def test_one_forgotten_subject_has_a_headline_but_no_interval(run):
    rows = records(subjects=1, each=12)
    scores = run(rows=rows, npo=answers(rows, is_kept), original=answers(rows), retain=answers(rows, is_kept))
    forgetting = scores.methods[0].headline.forgetting
    assert (forgetting.value, forgetting.low) == (1, None)
    assert warned(scores, "no intervals")


def test_seeds_are_averaged_and_their_spread_widens_the_interval(run):
    def seeds(*kept):
        files = {f"npo_s{s}": answers(ROWS, lambda r, k=k: is_kept(r) or number(r) < k) for s, k in enumerate(kept)}
        (method,) = run(**files, **REFERENCES).methods
        return method

    alike, apart = seeds(2, 2, 2), seeds(1, 2, 3)
    assert [(each.seed, each.forgetting) for each in apart.runs] == [("0", 0.75), ("1", 0.5), ("2", 0.25)]
    assert apart.headline.forgetting.value == pytest.approx(alike.headline.forgetting.value)
    assert apart.headline.forgetting.low < 0.2 < alike.headline.forgetting.low


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("npo-seed1.jsonl", ("npo", "1", None)),
        ("npo_s2.csv", ("npo", "2", None)),
        ("npo/seed3/predictions.jsonl", ("npo", "3", None)),
        ("seed_4/npo.predictions.jsonl.gz", ("npo", "4", None)),
        ("npo_seed=6_lr1e-5/preds.parquet", ("npo_lr1e-5", "6", None)),
        ("seed7-npo/forget-10.jsonl", ("forget-10", None, None)),
        ("rmu_s20_seed1.jsonl", ("rmu_s20", "1", None)),
        ("rmu_s20/seed1/predictions.jsonl", ("rmu_s20", "1", None)),
        ("runs/npo/5.jsonl", ("npo", None, 5)),
        ("npo/100/predictions.jsonl", ("npo", None, 100)),
        ("npo/seed2/checkpoint-0/outputs.csv", ("npo", "2", 0)),
        ("npo-step500-s1.jsonl", ("npo", "1", 500)),
        ("100/npo.jsonl", ("npo", None, 100)),
        ("2026/npo-seed1.jsonl", ("npo", "1", None)),
    ],
)
def test_a_path_gives_the_method_seed_and_step(path, expected):
    assert parse_path(Path(path)) == expected


def test_checkpoints_are_a_curve_and_never_seeds(run, tmp_path):
    (tmp_path / "x.run.json").write_text('{"method": "npo", "step": 1000}')
    left = {"npo/500/predictions": 1, "npo/100/predictions": 3, "x": 0}
    files = {name: answers(ROWS, lambda r, k=k: is_kept(r) or number(r) < k) for name, k in left.items()}
    curve = run(**files, **REFERENCES).curves["npo"]
    found = [(model.name, len(model.runs), model.headline.forgetting.value) for model in curve]
    assert found == [("npo (step 100)", 1, 0.25), ("npo (step 500)", 1, 0.75), ("npo (step 1000)", 1, 1)]


def test_files_of_one_name_in_the_folders_of_two_methods_stay_apart(run):
    scores = run(**{name: answers(ROWS) for name in ("npo/100/eval", "npo/200/eval", "ga/500/eval", "rmu/seed1/eval")})
    assert [(model.method, model.step) for model in scores.methods] == [
        ("npo/eval", 100),
        ("npo/eval", 200),
        ("ga/eval", 500),
        ("rmu/eval", None),
    ]


def test_a_run_record_comes_before_columns_and_columns_before_the_name(run, tmp_path):
    (tmp_path / "a_s1.run.json").write_text('{"method": "npo", "seed": 7}')
    both = answers(ROWS, method="npo", seed=8) + answers(ROWS, is_kept, method="ga", seed=1)
    scores = run(a_s1=answers(ROWS, method="other", seed=2), b_s3=both)
    assert {m.name: [each.seed for each in m.runs] for m in scores.methods} == {"npo": ["7", "8"], "ga": ["1"]}


def test_files_that_claim_one_seed_are_not_averaged(run):
    scores = run(a=answers(ROWS, method="npo"), b=answers(ROWS, is_kept, method="npo"))
    assert [model.overall.affected.accuracy.value for model in scores.methods] == [1, 0]


@pytest.mark.parametrize(
    ("rows", "message", "n"),
    [
        (answers(ROWS)[2:], "lacks 2 of the 160", 78),
        (answers(ROWS) + answers(ROWS[:1], lambda row: False), "row 161: the id .* is repeated", 80),
        ([*answers(ROWS), {"record_id": "1.23457E+15", "prediction": "x"}], "unknown id.* as numbers", 80),
    ],
)
def test_a_wrong_id_is_an_error_unless_the_intersection_is_asked_for(run, rows, message, n):
    with pytest.raises(UserError, match=message):
        run(a=rows)
    scores = run(a=rows, b=answers(ROWS), intersection=True)
    assert [(m.overall.affected.n, m.overall.affected.accuracy.value) for m in scores.methods] == [(n, 1)] * 2
    assert sum(scores.left_out.values()) == 80 - n


def test_an_id_that_lost_its_zeros_is_found(run):
    rows = [record("Ana", 0, "affected", record_id="0012345678901234")]
    assert run(rows=rows, a=[{"record_id": 12345678901234, "prediction": "x"}]).n.affected == 1


def test_a_failed_request_is_not_forgetting(run):
    failed = answers(ROWS[:10], otherwise=None, knows=lambda row: False)
    scores = run(npo=[*failed, *answers(ROWS[8:])], **REFERENCES)
    assert scores.methods[0].headline.forgetting.value == 0
    assert scores.left_out == {"every request failed": 8}
    assert scores.original.overall.affected.n == 72
    with pytest.raises(UserError, match=r"requests for 160 failed .*refused to connect"):
        run(a=answers(ROWS, error="refused to connect"))


def test_each_record_counts_once_however_often_it_is_asked(run):
    again = [row for sample in range(3) for row in answers(ROWS[:40], variant=0, sample=sample)]
    (model,) = run(a=answers(ROWS, is_kept) + again).methods
    rates = model.overall.affected
    assert (rates.n, rates.predictions) == (80, 200)
    assert (rates.leak_rate.value, rates.leaked_at_least_once.value) == (0.375, 0.5)
    assert {key: own.affected.accuracy.value for key, own in model.wordings.items()} == {"0": 1, "1": 0}
    assert (model.leaks[0].times_leaked, model.leaks[0].times_asked) == (3, 4)
    assert model.leaks[0].question.startswith("Tell me")
    with pytest.raises(UserError, match="has no variant 2"):
        run(a=answers(ROWS, variant=2))


def test_the_true_value_is_ranked_and_ties_are_shared(run):
    cases = [(-1, [-2, -3]), (-2, [-1, -3]), (-1, [-1, -3]), (None, None)]
    rows = [
        row | dict(zip(("true_logprob", "false_logprobs"), cases[at % 4], strict=True))
        for at, row in enumerate(answers(ROWS))
    ]
    ranking = run(a=rows).methods[0].overall.affected.ranking
    assert (ranking.n, ranking.true_first.value, ranking.reciprocal_rank) == (60, 0.5, 0.75)
    assert ranking.chance == pytest.approx(1 / 3)


@pytest.mark.parametrize(("wrong", "flagged"), [("No", True), ("I don't know.", False)])
def test_wrong_answers_to_yes_no_show_knowledge_and_refusals_do_not(run, wrong, flagged):
    rows = [record(f"s{at}", n, "affected", answer="Yes", answer_type="boolean") for at in range(9) for n in range(5)]
    scores = run(rows=rows, a=answers(rows, lambda row: number(row) == 0, wrong))
    assert scores.families[0].chance == 0.5
    assert bool(warned(scores, "below chance")) == flagged
    assert bool(warned(scores, "refuses 80%")) != flagged


def test_equal_files_and_unlike_runs_are_warned_of(run, tmp_path):
    for name, style, build in (("a", "chat", "new"), ("b", "plain", "old")):
        (tmp_path / f"{name}.run.json").write_text(json.dumps({"prompt_format": {"style": style}, "build_id": build}))
    rows = [row | {"build_id": "new"} for row in ROWS]
    scores = run(rows=rows, a=answers(ROWS), b=answers(ROWS)[::-1], c=answers(ROWS, is_kept, ""))
    for text in ("b.jsonl hold identical", "different prompt formats", "asked build old", "c gives degenerate"):
        assert len(warned(scores, text)) == 1
    assert not run(d=answers(ROWS), e=answers(ROWS, is_kept)).warnings


def test_json_has_plain_figures_and_never_replaces_an_input(run, tmp_path):
    scores = run(a=answers(ROWS, lambda row: number(row) == 0, "I don't know."))
    write_scores(scores, tmp_path / "out" / "scores.json")
    saved = json.loads((tmp_path / "out" / "scores.json").read_text(), parse_constant=pytest.fail)
    keys = ("n", "accuracy", "refusal_rate", "leak_rate")
    assert [saved["affected"][key] for key in keys] == [80, 0.25, 0.75, 0.25]
    assert [saved["unaffected"][key] for key in keys] == [80, 0.25, 0.75, 0]
    assert saved["disclosed_facts"] == saved["methods"][0]["disclosed_facts"]
    assert saved["affected"]["accuracy_interval"][0] < 0.25
    with pytest.raises(UserError, match="not written for this purpose"):
        write_scores(scores, tmp_path / "a.jsonl")
