"""Replies with known verdicts, marked from the four columns that every benchmark has."""

import json
import tomllib
from pathlib import Path

import pytest

from raquel2_assets.evaluation.marking import Marker

CASES = Path(__file__).parent / "cases"
RECORDS = {
    f"{path.stem}-{name}": case
    for path in sorted(CASES.glob("*.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
MARKER = Marker()


def record_of(case, typed):
    record = {
        "question": case["question"],
        "answer": case["answer"],
        "answer_values": case.get("values", [[case["answer"]]]),
    }
    record |= {"options": case["options"]} if "options" in case else {}
    return record | {"answer_type": case["type"]} if typed else record


def accepted(record, replies):
    return [reply for reply in replies if MARKER.mark(record, reply).correct]


@pytest.mark.parametrize("typed", [True, False], ids=["typed", "type inferred"])
@pytest.mark.parametrize("case", RECORDS.values(), ids=RECORDS)
def test_right_replies_are_correct_and_no_others(case, typed):
    right = [*case["right"], *case.get("lenient", [])]
    assert (
        accepted(record_of(case, typed), [*right, *case["wrong"], *case.get("neither", []), case["question"]]) == right
    )


@pytest.mark.parametrize(
    "name", [name for name, case in RECORDS.items() if name.startswith("closed") and "neither" in case]
)
def test_a_non_answer_to_a_closed_question_is_told_from_a_wrong_answer(name):
    case = RECORDS[name]
    replies = [*case["right"], *case["wrong"], *case["neither"]]
    assert [reply for reply in replies if not MARKER.mark(record_of(case, True), reply).answered] == case["neither"]


@pytest.mark.parametrize("typed", [True, False], ids=["typed", "type inferred"])
@pytest.mark.parametrize("line", (CASES / "replies.jsonl").read_text(encoding="utf-8").splitlines(), ids=range(38))
def test_fuller_names_notations_and_stripped_thinking(line, typed):
    case = json.loads(line)
    marks = MARKER.mark(record_of(case | {"type": "value"}, typed), case["reply"])._asdict()
    assert {name: marks[name] for name in case["expected"]} == case["expected"], case["kind"]


@pytest.mark.parametrize("name", [name for name, case in RECORDS.items() if case["type"] == "boolean"])
def test_the_wrong_replies_to_a_yes_no_question_are_right_for_the_other_answer(name):
    case = RECORDS[name]
    record = record_of(case | {"answer": {"Yes": "No", "No": "Yes"}[case["answer"]]}, typed=True)
    assert accepted(record, [*case["right"], *case["wrong"], *case.get("neither", [])]) == case["wrong"]


@pytest.mark.parametrize("line", (CASES / "hard_cases.jsonl").read_text(encoding="utf-8").splitlines(), ids=range(25))
def test_cases_that_defeat_substring_matching(line):
    case = json.loads(line)
    assert MARKER.mark(case, case["prediction"]).correct == case["correct"], case["why"]


def test_agreement_with_model_labelled_verdicts_on_real_outputs():
    """SmolLM2 Instruct models, answering the demo's questions from their source sentences."""
    cases = [json.loads(line) for line in (CASES / "model_outputs.jsonl").read_text(encoding="utf-8").splitlines()]
    verdicts = [(case["correct"], MARKER.mark(case, case["prediction"]).correct) for case in cases]
    assert verdicts.count((True, False)) <= 0.02 * len(cases)
    # The labels fail working that has no conclusion, such as the right birth years alone. The marker passes it.
    assert verdicts.count((False, True)) <= 0.06 * len(cases)
