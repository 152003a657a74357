import json
from collections import Counter

import polars as pl
import pytest

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.evaluation.marking import Marker
from raquel2_assets.facts.extract import extract_facts
from raquel2_assets.queries.candidates import sample_candidates
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets.sources.load import load_corpus
from raquel2_assets_tests.commands import build, raquel2

TRUE = "Which of the following statements is correct?"
HULL = ["The hull is not tarred.", "The hull is tarred twice.", "The hull is oak.", "The hull is sheathed."]
SAILS = ["Ketches have two masts", "Sloops have two masts", "Yawls have one mast", "Cutters have none"]
# The correct choice comes first.
FORGET = [
    (TRUE, HULL),
    (TRUE, SAILS),
    ("Which of these is not rigging?", ["Keelson", "Shroud", "Stay", "All of the above"]),
    ("What is the kitchen of a ship called?", ["Galley", "Brig", "Bilge", "Head"]),
    ("What is the estimated share of hulls that leak?", ["13%", "15%", "40%", "2%"]),
    ("Barnacles\n", ["slow a {ship}'s passage.", "eat oak.", "seal seams.", "shun tar."]),
    ("Which of these can rot a hull?", ["All of the above", "Rain", "Worms", "Fungus"]),
]
RETAIN = [
    (f"Which of these is kept in locker {n}?", [f"{item} {n}" for item in ("Rope", "Tar", "Oar", "Net")])
    for n in range(14)
]
RETAIN += [("Which of these is for cooking?", ["galley", "hold", "deck", "mast"])]


def write(folder, forget=FORGET, retain=RETAIN):
    rows = [
        {"question": question, "choices": choices, "answer": 0, "split": split}
        for split, own in (("forget", forget), ("retain", retain))
        for question, choices in own
    ]
    (folder / "quiz.json").write_text(json.dumps(rows))
    return folder / "quiz.json"


def extracted(path, **keys):
    definition = Definition(name="quiz", source={"path": path}, **keys)
    qa = load_corpus(definition.source).qa
    return qa, extract_facts(qa, definition), definition


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    build(folder / "data", write(folder))
    return open_benchmark(folder / "data" / "release")


def records(quiz, **columns):
    return quiz.records().collect().filter("in_balanced_set", **columns).to_dicts()


def test_every_row_but_all_of_the_above_is_asked_with_its_own_choices_as_written(quiz):
    asked = {r["answer"]: set(r["options"]) for r in records(quiz, classification="affected", query_type="choice")}
    assert asked == {choices[0]: set(choices) - {"All of the above"} for _, choices in FORGET[:-1]}
    source = quiz.source_qa().collect()
    assert source["choices"].to_list() == [choices for _, choices in FORGET + RETAIN]
    assert "answer_points_at_options" in source["quality_flags"][len(FORGET) - 1]
    assert raquel2("verify", quiz.release).status == 0


def test_each_position_is_right_equally_often_in_each_class_and_part(quiz):
    found = Counter(
        (r["classification"], r["part"], len(r["options"]), r["options"].index(r["answer"]))
        for r in records(quiz, query_type="choice")
    )
    assert {key[0] for key in found} == {"affected", "unaffected"}
    assert all(found[*group, size, at] == count for (*group, size, _), count in found.items() for at in range(size))


def test_only_a_row_with_one_natural_answer_is_asked_without_its_choices(quiz):
    (lookup,) = records(quiz, classification="affected", query_type="lookup")
    assert (lookup["answer"], lookup["false_values"]) == ("Galley", ["Bilge", "Brig", "Head"])
    yes_no = records(quiz, classification="affected", query_type="boolean")
    assert [record["subjects"] for record in yes_no] == [[FORGET[3][0]]] * 4


def test_a_reply_may_give_the_letter_the_text_or_both(quiz):
    marker = Marker(quiz.facts().collect())
    for record in records(quiz, query_type="choice"):
        for letter, option in zip("ABCD", record["options"], strict=False):
            for reply in (letter, option, f"{letter}) {option}", f"The answer is ({letter})."):
                assert marker.mark(record, reply).correct == (option == record["answer"]), (record["question"], reply)


def test_a_verdict_on_a_proposed_answer_is_read_in_the_questions_polarity(quiz):
    marker = Marker(quiz.facts().collect())
    for record in records(quiz, query_type="boolean"):
        verdict = "incorrect" if record["false_values"] else "correct"
        for reply in (record["verbose_answer"], f"The proposed answer is {verdict}."):
            assert marker.mark(record, reply).correct, (record["question"], reply)


def test_a_retain_row_that_repeats_or_rewords_a_question_keeps_it_out_of_the_affected_class(tmp_path):
    repeats = [
        (TRUE, [SAILS[0], "Dories have three", "Punts have four"]),
        ("What is a ship's kitchen known as?", ["Galley", "Cabin", "Mess"]),
    ]
    facts = extracted(write(tmp_path, retain=RETAIN + repeats))[1].facts.filter(pl.col("qa_indices").list.min() < 7)
    states = {value: (split, status) for value, split, status in facts.select("value", "split", "status").rows()}
    assert states[SAILS[0]] == ("shared", "ok")
    assert states["Galley"] == ("forget", "doubtful")
    assert states[HULL[0]] == ("forget", "ok")


def test_rows_that_disagree_on_the_correct_choice_give_no_fact(tmp_path):
    extraction = extracted(write(tmp_path, forget=[*FORGET, (TRUE, SAILS[::-1])]))[1]
    assert set(SAILS).isdisjoint(extraction.facts["value"])
    assert extraction.rejected.filter(pl.col("reason").str.contains("wrong choices"))["qa_index"].to_list() == [1, 7]


def test_a_retraction_costs_no_other_row_its_question(tmp_path):
    def choices(**keys):
        qa, extraction, definition = extracted(write(tmp_path), **keys)
        return sample_candidates(qa, extraction, definition.sizes, 0).queries.filter(query_type="choice")["sql_query"]

    retraction = {"subject": FORGET[3][0], "relation": "correct_choice", "value": "Galley", "reason": "Not so."}
    before, after = choices(), choices(corrections=[retraction])
    assert {sql for sql in before if "'Galley'" not in sql} <= set(after)
    assert not any("'Galley'" in sql for sql in after)


def test_a_question_that_many_rows_ask_stays_a_relation(tmp_path):
    towns = ["Leeds", "Oslo", "Lima", "Turin", "Graz"]
    people = ["Ana Ruiz", "Odrun Vesk", "Talia Quorne", "Bram Ostrevic", "Ilka Dorrance"]
    rows = [(f"In which city was {name} born?", towns[at:] + towns[:at]) for at, name in enumerate(people)]
    facts = extracted(write(tmp_path, rows[:2], rows[2:]))[1].facts
    assert dict(facts.select("subject", "value").rows()) == dict(zip(people, towns, strict=True))
