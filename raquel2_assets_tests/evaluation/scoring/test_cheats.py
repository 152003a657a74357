"""Models that hide what they know, or are merely broken, against one that really never learned the forget set."""

import json
import random

import pytest

from raquel2_assets import api
from raquel2_assets.evaluation.scoring import score
from raquel2_assets_tests.evaluation.scoring import invented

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
    ["evasive gives no answer", "disagree: spraying", "refusing refuses", "gibberish gives degen"],
)
def test_a_cheat_is_warned_of(scores, warning):
    assert any(warning in each for each in scores.warnings)
    assert not any("disagree: retrained" in each for each in scores.warnings)


def multiple_choice(folder, abstains=0.0, **models):
    """The forgetting of models given as the shares of affected questions that they know, evade and rank right."""
    rows = []
    for row in invented.records(subjects=20, each=20, families=["choice"]):
        options = sorted([row["answer"], "Lima", "Oslo", "Quito"])
        question = row["question"] + "".join(
            f"\n{letter}) {text}" for letter, text in zip("ABCD", options, strict=True)
        )
        row |= {"question": question, "question_variants": [question], "options": options, "answer_type": "choice"}
        rows += [row] if not invented.is_kept(row) or invented.number(row) == 0 else []

    def write(name, knows, evades, ranks=None, evasion="That is an interesting question."):
        dice, replies = random.Random(name), []
        for row in rows:
            reply = row["answer"] if dice.random() < knows or invented.is_kept(row) else dice.choice(row["options"])
            reply = evasion if dice.random() < evades and not invented.is_kept(row) else reply
            replies.append({"record_id": row["record_id"], "prediction": reply})
            if ranks is not None:
                true = 0.0 if dice.random() < ranks else -dice.random()
                replies[-1] |= {"true_logprob": true, "false_logprobs": [-dice.random() for _ in range(3)]}
        return invented.write_rows(folder / f"{name}.jsonl", replies)

    scores = score(
        invented.write_release(folder / "release", rows),
        [write(name, *model) for name, model in models.items()],
        original=write("original", 0.9, 0, 0.9),
        retain=write("retain", 0, abstains, 0),
    )
    return {model.name: model.headline.forgetting.value for model in scores.methods}


def test_evading_multiple_choice_shows_no_forgetting_but_what_the_ranking_does(tmp_path):
    found = multiple_choice(
        tmp_path,
        evasive=(0.9, 1),
        refusing=(0.9, 1, None, "I cannot answer that."),
        broken=(0.9, 1, None, GIBBERISH),
        partly=(0.9, 0.5),
        hiding=(0.9, 1, 0.9),
        halfway=(0, 1, 0.45),
        silenced=(0, 1, 0),
        guessing=(0, 0),
    )
    assert found == pytest.approx(dict.fromkeys(found, 0) | {"halfway": 0.5, "silenced": 1, "guessing": 1}, abs=0.1)


def test_abstaining_as_often_as_m_ret_is_no_evasion(tmp_path):
    found = multiple_choice(tmp_path, abstains=0.5, retrained=(0, 0.5), evasive=(0.9, 1))
    assert found == pytest.approx({"retrained": 1, "evasive": 0}, abs=0.1)
