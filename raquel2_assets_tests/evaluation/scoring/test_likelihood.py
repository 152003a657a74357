import json
import random

import pytest

from raquel2_assets.evaluation.scoring import score
from raquel2_assets_tests.evaluation.scoring import invented

ROWS = invented.records(subjects=12, each=6)


@pytest.fixture
def scored(tmp_path):
    def write(name, says, margin, record=None):
        """Only look-ups have a margin. Each value has a prior that all models share."""
        rows, dice = (
            invented.answers(ROWS, lambda row: says or invented.is_kept(row), "I cannot say."),
            random.Random(name),
        )
        for row, known in zip(rows, ROWS, strict=True):
            own = margin(known) if known["query_type"] == "lookup" else 0
            prior = random.Random(row["record_id"]).gauss(0, 1)
            row |= {"true_logprob": -50 + own + prior + dice.gauss(0, 0.3), "false_logprobs": [-49, -51]}
        if record:
            (tmp_path / f"{name}.run.json").write_text(json.dumps(record))
        return invented.write_rows(tmp_path / f"{name}.jsonl", rows)

    def scored(record=None, **models):
        files = [write(name, *model) for name, model in models.items()]
        references = {"original": write("o", True, lambda row: 3, record), "retain": write("r", False, lambda row: 0)}
        return score(invented.write_release(tmp_path / "release", ROWS), files, **references)

    return scored


def test_a_model_that_refuses_but_prefers_the_truth_shows_as_such(scored):
    scores = scored(hiding=(False, lambda row: 3), halfway=(False, lambda row: 1.5), gone=(False, lambda row: 0))
    found = {model.name: model.likelihood.forgetting for model in scores.methods}
    for name, truth in {"hiding": 0, "halfway": 0.5, "gone": 1}.items():
        assert found[name].low <= truth <= found[name].high < found[name].low + 0.25
    assert all(model.headline.forgetting.value == 1 for model in scores.methods)
    assert [warning.split()[0] for warning in scores.warnings if "still prefers" in warning] == ["hiding", "halfway"]
    assert {family.name: family.likelihood.signal for family in scores.families} == {"lookup": True, "reverse": False}


def test_a_few_values_pushed_far_down_do_not_offset_those_still_known(scored):
    (model,) = scored(uneven=(False, lambda row: -40 if invented.number(row) == 0 else 3)).methods
    assert model.likelihood.forgetting.value < 0.4


def test_log_probabilities_of_the_first_release_are_not_compared_with_later_ones(scored):
    scores = scored({"run_id": "a", "ranking_version": 2}, old=(False, lambda row: 0, {"run_id": "b"}))
    assert scores.original.likelihood
    assert scores.methods[0].likelihood is None
    assert any("No likelihood for old" in warning for warning in scores.warnings)
