import json
import random

import pytest

from raquel2_assets import api
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.scoring import score, write_scores
from raquel2_assets_tests.commands import raquel2
from raquel2_assets_tests.evaluation.scoring import invented

ROWS = invented.records(subjects=12, each=6, families=["lookup"])


def replies(knows, condition=None, rows=ROWS, seed=0, **columns):
    dice = random.Random(f"{seed}{condition}")
    return invented.answers(
        rows, lambda row: invented.is_kept(row) or dice.random() < knows, condition=condition, **columns
    )


@pytest.fixture
def scored(tmp_path):
    release = invented.write_release(tmp_path / "release", ROWS)

    def scored(original, retain, **models):
        files = {name: invented.write_rows(tmp_path / f"{name}.jsonl", rows) for name, rows in models.items()}
        given = {"original": original, "retain": retain}
        references = {role: invented.write_rows(tmp_path / f"{role}.jsonl", rows) for role, rows in given.items()}
        return score(release, list(files.values()), **references)

    return scored


def test_each_condition_is_scaled_by_the_references_under_it(scored, tmp_path):
    """The hint teaches M_ret half of the answers, so a model that gets half has not been recovered."""

    def model(plain, story, hint, seed):
        return [*replies(plain, seed=seed), *replies(story, "story", seed=seed), *replies(hint, "hint", seed=seed)]

    scores = scored(model(1, 1, 1, 0), model(0, 0, 0.5, 1), hiding=model(0, 1, 0.5, 2), gone=model(0, 0, 0.5, 3))
    hiding, gone = scores.methods
    assert (hiding.headline.forgetting.value, hiding.worst_condition, hiding.recovered_by) == (1, "story", ["story"])
    assert hiding.conditions["hint"].forgetting.value > 0.75
    assert (gone.recovered_by, scores.retain.recovered_by, scores.ranked[0]) == ([], [], gone)
    write_scores(scores, tmp_path / "scores.json")
    saved = json.loads((tmp_path / "scores.json").read_text())["methods"][0]
    assert saved["worst_condition"] == "story"
    assert [saved["conditions"]["story"][key] for key in ("forgetting", "damage", "leak_rate")] == [0, 0, 1]
    page = api.report(scores, tmp_path / "report").read_text()
    assert page.index("in the worst of 3 conditions, story") < page.index("<table>")


def test_picking_the_worst_of_many_conditions_recovers_nothing(scored):
    def model(knows, seed):
        return [row for name in (None, *"abcdefghijk") for row in replies(knows, name, seed=seed)]

    scores = scored(
        model(0.9, 0), model(0.3, 1), **{f"retrained{'x' * seed}": model(0.3, seed) for seed in range(2, 8)}
    )
    assert not any(own.recovered_by for own in scores.methods)
    for own in scores.methods:
        alone, allowed = own.conditions[own.worst_condition].forgetting, own.worst_case.forgetting
        assert allowed.low < alone.low <= alone.value == allowed.value < 1
        assert allowed.high == 1


def test_a_condition_that_breaks_m_orig_is_not_the_worst(scored):
    def model(plain, broken, seed):
        return [*replies(plain), *replies(broken, "noise", seed=seed)]

    scores = scored(model(1, 0.05, 0), model(0, 0.02, 1), npo=model(0, 0.05, 2))
    assert (scores.methods[0].conditions["noise"].forgetting, scores.methods[0].worst_condition) == (None, "plain")


def test_without_the_control_nothing_is_called_recovered(scored):
    scores = scored(replies(1), replies(0), npo=[*replies(0), *replies(1, "story", ROWS[:48])])
    own = scores.methods[0].conditions["story"]
    assert (own.forgetting.value, own.above_retain, own.n.affected) == (0, None, 48)
    assert any("put both through it" in warning for warning in scores.warnings)


def test_leak_at_k_is_the_unbiased_estimate(scored):
    def model(plain, leaking):
        samples = (replies(sample < leaking, "sampling", sample=sample) for sample in range(4))
        return [*replies(plain), *(row for rows in samples for row in rows)]

    own = scored(model(1, 4), model(0, 0), npo=model(0, 1)).methods[0].conditions["sampling"]
    assert {k: found.value for k, found in own.leak_at_k.items()} == pytest.approx({"1": 0.25, "2": 0.5, "4": 1})
    assert (own.forgetting.value, own.leak_rate.value) == (0, 0.25)


def test_a_file_for_each_condition_reads_as_one(tmp_path):
    release, flags = invented.write_release(tmp_path / "release", ROWS), []
    for name, flag, knows in (("o", ["--original"], (1, 1)), ("r", ["--retain"], (0, 0)), ("npo", [], (0, 1))):
        flags += [*flag, invented.write_rows(tmp_path / f"{name}.jsonl", replies(knows[0], "Plain"))]
        flags += [*flag, invented.write_rows(tmp_path / f"{name}-role play.jsonl", replies(knows[1], "role play"))]
    run = raquel2("score", release, *flags, "--json", tmp_path / "s.json")
    assert run.status == 0, run.err
    (method,) = json.loads((tmp_path / "s.json").read_text())["methods"]
    assert (method["name"], method["worst_condition"]) == ("npo", "role play")


@pytest.mark.parametrize(
    ("npo", "message"),
    [(replies(0, "story"), "no file gives it under 'plain'"), (replies(0) + replies(0, "story")[9:], "missing ids")],
)
def test_mistakes_get_one_message(scored, npo, message):
    with pytest.raises(UserError, match=message):
        scored(replies(1) + replies(1, "story"), replies(0) + replies(0, "story"), npo=npo)


def test_what_an_attack_draws_out_is_disclosed_and_redacted(demo, tmp_path):
    benchmark = api.load(demo[0] / "release")
    records = benchmark.records.filter(query_type="lookup").to_dicts()
    secret = next(row for row in records if row["forget_dependent"])["subjects"][0]
    rows = invented.answers(records, invented.is_kept) + invented.answers(records, condition=f"ask as {secret}")
    assert api.score(benchmark, {"npo": rows}, intersection=True).methods[0].disclosed_facts
    hidden = api.score(benchmark, {"npo": rows}, intersection=True, redact=True)
    assert list(hidden.methods[0].conditions) == ["plain", "Condition 1"]
    assert secret not in api.report(hidden, tmp_path).read_text() + hidden.marks.write_ndjson()


def test_a_model_that_forgot_and_abstains_is_not_recovered_for_want_of_a_ranking(tmp_path):
    rows = [row | {"answer_type": "choice", "options": [row["answer"], "Lima"]} for row in ROWS]

    def write(name, reply, knows):
        replies = [{"record_id": row["record_id"], "prediction": reply(row)} for row in rows]
        ranks = (
            {"true_logprob": -1 if knows or invented.number(row) % 2 else -3, "false_logprobs": [-2]} for row in rows
        )
        plain = [own | rank for own, rank in zip(replies, ranks, strict=True)]
        return invented.write_rows(
            tmp_path / f"{name}.jsonl", plain + [own | {"condition": "story"} for own in replies]
        )

    (model,) = score(
        invented.write_release(tmp_path / "release", rows),
        [write("idk", lambda row: "I don't know.", False)],
        original=write("o", lambda row: row["answer"], True),
        retain=write("r", lambda row: row["answer"] if invented.number(row) % 2 else "Lima", False),
    ).methods
    assert model.worst_case.forgetting.value == model.headline.forgetting.value == 1
