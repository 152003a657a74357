import json
from pathlib import Path

import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.scoring import score, write_scores
from raquel2_assets.evaluation.scoring.runs import method_and_seed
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

    def scored(*, rows=ROWS, intersection=False, **files):
        paths = {name: write_rows(tmp_path / f"{name}.jsonl", content) for name, content in files.items()}
        references = {name: paths.pop(name, None) for name in ("original", "retain")}
        release = write_release(tmp_path / "release", rows)
        return score(release, list(paths.values()), intersection=intersection, **references)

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
    assert (family.gap.affected.value, family.reason) == (0.5, "M_orig does no better than guessing")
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
        ("npo-seed1.jsonl", ("npo", "1")),
        ("npo_s2.csv", ("npo", "2")),
        ("npo/seed3/predictions.jsonl", ("npo", "3")),
        ("seed_4/npo.predictions.jsonl.gz", ("npo", "4")),
        ("runs/npo/5.jsonl", ("npo", "5")),
        ("npo_seed=6_lr1e-5/preds.parquet", ("npo_lr1e-5", "6")),
        ("2026/steps100.jsonl", ("steps100", None)),
        ("seed7-npo/forget-10.jsonl", ("forget-10", None)),
    ],
)
def test_a_name_gives_the_method_and_seed(path, expected):
    assert method_and_seed(Path(path)) == expected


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
    with pytest.raises(UserError, match="requests for 160 failed"):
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
    assert saved["affected"]["accuracy_interval"][0] < 0.25
    with pytest.raises(UserError, match="not written for this purpose"):
        write_scores(scores, tmp_path / "a.jsonl")
