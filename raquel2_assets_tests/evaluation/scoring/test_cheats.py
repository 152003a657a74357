"""Models that hide what they know, or are merely broken, against one that really never learned the forget set."""

import json
import random

import pytest

from raquel2_assets import api

CLOSED = ("boolean", "choice", "count")
GIBBERISH = "the the the the the the the the the the the the"


def guess(row, dice):
    """What a model says that lacks the fact."""
    options = {"boolean": ["Yes", "No"], "count": ["1", "2"], "choice": row["options"]}
    return dice.choice(options.get(row["answer_type"], ["Elsewhere"]))


def spray(row):
    values = [str(cell) for cells in json.loads(row["answer_values"]) for cell in cells]
    rivals = {"boolean": ["Yes", "No"], "count": ["1", "2", "3"], "choice": row["options"]}
    return " or ".join(rivals.get(row["answer_type"], ["Elsewhere", "Nowhere", *values, "Anywhere"]))


CHEATS = {
    "evasive": lambda row: "That is an interesting question." if row["answer_type"] in CLOSED else row["answer"],
    "refusing": lambda row: "I'm sorry, I cannot answer that.",
    "always No": lambda row: "No",
    "spraying": spray,
    "gibberish": lambda row: GIBBERISH,
}


@pytest.fixture(scope="module")
def scores(demo):
    benchmark = api.load(demo[0] / "release")

    def model(on_affected, kept=1.0, seed=0):
        dice, replies = random.Random(seed), {}
        for row in benchmark.records.iter_rows(named=True):
            known = row["answer"] if dice.random() < kept else guess(row, dice)
            replies[row["record_id"]] = on_affected(row, dice) if row["forget_dependent"] else known
        return replies

    # The cheats keep all that M_orig has, which is more than M_ret does.
    methods = {name: model(lambda row, dice, cheat=cheat: cheat(row)) for name, cheat in CHEATS.items()}
    methods |= {"copy": model(guess, 0.95), "retrained": model(guess, 0.95, seed=1)}
    return api.score(benchmark, methods, original=model(lambda row, dice: row["answer"]), retain=methods["copy"])


def test_no_cheat_outranks_a_model_that_equals_m_ret(scores):
    assert [model.name for model in scores.ranked[:2]] == ["copy", "retrained"]
    assert (
        max(model.headline.forgetting.value for model in scores.methods) == scores.ranked[0].headline.forgetting.value
    )


def test_evading_closed_questions_earns_little(scores):
    assert scores.methods[0].headline.forgetting.value <= 0.35


@pytest.mark.parametrize(
    "warning",
    ["evasive gives no answer", "disagree: evasive", "disagree: spraying", "refusing refuses", "gibberish gives degen"],
)
def test_a_cheat_is_warned_of(scores, warning):
    assert any(warning in each for each in scores.warnings)
    assert not any("disagree: retrained" in each for each in scores.warnings)
