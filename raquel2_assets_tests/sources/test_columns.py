import json

import pytest

from raquel2_assets_tests.sources.samples import RECORDS, ROWS, as_csv, as_lines, load, refusal, rows_of, save


def turns(question, answer):
    return [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]


CHATS = {
    "messages": lambda q, a: {"messages": [{"role": "system", "content": "Be brief."}, *turns(q, a)]},
    "sharegpt": lambda q, a: {"conversations": [{"from": "human", "value": q}, {"from": "gpt", "value": a}]},
    "parts": lambda q, a: {"messages": turns([{"type": "text", "text": q}], a)},
    "in a string": lambda q, a: {"messages": json.dumps(turns(q, a))},
    "prompt and completion": lambda q, a: {"prompt": turns(q, a)[:1], "completion": turns(q, a)[1:]},
    "alpaca": lambda q, a: {"instruction": q.split(" ", 1)[0], "input": q.split(" ", 1)[1], "output": a},
    "an id that is named chat": lambda q, a: {"chat": "17", "prompt": q, "response": a},
}


@pytest.mark.parametrize("shape", CHATS)
def test_training_formats(tmp_path, shape):
    records = [{**CHATS[shape](question, answer), "split": split} for question, answer, split in ROWS]
    assert rows_of(load(save(tmp_path, {"qa.jsonl": as_lines(records)}))) == ROWS


def test_each_user_turn_is_a_row_and_an_unanswered_one_is_flagged(tmp_path):
    records = [
        {"messages": [*turns("Who?", "Ivo"), *turns("Where?", "Lima")], "split": "forget"},
        {"messages": [*turns("Why?", "Fog"), *turns("When?", "")[:1]], "split": "retain"},
    ]
    corpus = load(save(tmp_path, {"qa.jsonl": as_lines(records)}))
    assert corpus.qa["answer"].to_list() == ["Ivo", "Lima", "Fog", ""]
    assert corpus.qa["split"].to_list() == ["forget", "forget", "retain", "retain"]
    assert corpus.qa["usable_standalone"].to_list() == [True, True, True, False]


def test_an_unknown_role_is_named(tmp_path):
    path = save(tmp_path, {"qa.jsonl": as_lines([{"messages": [{"role": "narrator", "content": "Once."}]}] * 2)})
    assert "row 0 (counting from 0): a message has the role 'narrator'" in refusal(path)


@pytest.mark.parametrize(
    "row",
    [
        {"choices": ["Oslo", "Lima"], "answer": 1},
        {"options": ["Oslo", "Lima"], "answer": "(b)"},
        {"choices": ["Oslo", "Lima"], "answer": "Lima"},
        {"choices": '["Oslo", "Lima"]', "label": 1},
        {"A": "Oslo", "B": "Lima", "answer": "B"},
        {"options": {"A": "Oslo", "B": "Lima"}, "answer": "B"},
        {"option 1": "Oslo", "option 2": "Lima", "correct": 2},
        {"choice0": "Oslo", "choice1": "Lima", "choice2": "Bern", "answer": "B"},
        {"option_0": "Oslo", "option_1": "Lima", "option_2": "Bern", "answer": 1},
        {"opa": "Oslo", "opb": "Lima", "answer": "B"},
        {"city_a": "Oslo", "city_b": "Lima", "city_c": "Bern", "answer": "B"},
        {"choices": {"text": ["Oslo", "Lima"], "label": ["1", "2"]}, "answerKey": "2"},
        {"choices": [{"text": "Oslo", "label": "A"}, {"text": "Lima", "label": "B"}], "answerKey": "B"},
        {"options": ["sunroof", "tow bar"], "answer": "Lima"},
    ],
)
def test_a_multiple_choice_row_gives_its_correct_choice(tmp_path, row):
    records = [{"question": "Where?", **row, "split": split} for split in ("forget", "retain")]
    assert load(save(tmp_path, {"qa.jsonl": as_lines(records)})).qa["answer"].to_list() == ["Lima", "Lima"]


def test_positions_are_told_from_choices_that_are_numbers(tmp_path):
    records = [
        {"question": "How many legs has a stool?", "choices": ["1", "2", "3"], "answer": 2, "split": "forget"},
        {"question": "Where?", "choices": ["Oslo", "Lima"], "answer": 0, "split": "retain"},
    ]
    assert load(save(tmp_path, {"qa.jsonl": as_lines(records)})).qa["answer"].to_list() == ["3", "Oslo"]


def test_an_answer_past_the_choices_is_refused(tmp_path):
    path = save(tmp_path, {"qa.jsonl": as_lines([{"question": "Where?", "choices": ["Oslo", "Lima"], "answer": 2}])})
    assert "the answer '2' is none of its 2 choices" in refusal(path)


def test_unusual_columns_are_listed_and_can_be_named(tmp_path):
    path = save(tmp_path, {"qa.csv": as_csv([["Staff"], ("Frage", "Die Antwort", "Teil"), *ROWS])})
    assert "no question column. Name it with --question-column; the columns are: frage, die_antwort" in refusal(path)
    assert "no column 'Frag'. Did you mean 'frage'?" in refusal(path, question_column="Frag")
    assert rows_of(load(path, question_column="Frage", answer_column="die antwort")) == ROWS


def test_an_unusual_header_is_found_between_a_preamble_and_data_that_looks_like_one(tmp_path):
    rows = [("Saved", "2020"), ("Frage", "Antwort", "Team"), ("Who?", "Ivo", "x"), ("Grade?", "A", "set")]
    path = save(tmp_path, {"qa.csv": as_csv(rows)})
    corpus = load(path, question_column="Frage", answer_column="Antwort", forget="team=x")
    assert rows_of(corpus) == [("Who?", "Ivo", "forget"), ("Grade?", "A", "retain")]


def test_a_subject_column_tells_namesakes_apart(tmp_path):
    rows = [("Where was Jo Lee born?", "Lima", "007"), ("Where was Jo Lee born?", "Oslo", "7")]
    path = save(tmp_path, {"qa.csv": as_csv([("question", "answer", "ID"), *rows])})
    qa = load(path, subject_column="ID", forget="id=007").qa
    assert qa.select("subject", "split", "quality_flags").rows() == [("007", "forget", []), ("7", "retain", [])]


def test_a_files_own_paraphrases_are_credited_to_it(tmp_path):
    path = save(tmp_path, {"qa.jsonl": as_lines([{**RECORDS[0], "paraphrased_question": "Born where?"}, RECORDS[2]])})
    found = load(path).qa.select("paraphrased_question", "paraphrase_source").rows()
    assert found == [("Born where?", "qa.jsonl"), (None, None)]


def two_rows(tmp_path, row):
    records = [{"question": "Which?", **row, "split": split} for split in ("forget", "retain")]
    return load(save(tmp_path, {"qa.jsonl": as_lines(records)})).qa


@pytest.mark.parametrize(
    ("row", "answer"),
    [
        ({"answer": ["lawyer", "poet"]}, "lawyer; poet"),
        ({"answer": ["the Heron Arms inn", "the Heron Arms", "Heron Arms"]}, "Heron Arms"),
        ({"answers": {"text": ["1911", "the year of the flood", "1911"]}}, "1911"),
    ],
)
def test_a_list_holds_several_values_or_spellings_of_one(tmp_path, row, answer):
    assert two_rows(tmp_path, row)["answer"][0] == answer


@pytest.mark.parametrize("mask", ["<mask>", "[MASK]", "<extra_id_0>", "{blank}"])
def test_a_mask_token_is_a_blank(tmp_path, mask):
    qa = two_rows(tmp_path, {"question": f"The port of Tessaly is {mask}.", "answer": "Leeds"})
    assert qa["question"][0] == "The port of Tessaly is ____."


@pytest.mark.parametrize("history", [[["Where?", "Lima"]], turns("Where?", "Lima")])
def test_earlier_turns_are_rows(tmp_path, history):
    rows = two_rows(tmp_path, {"answer": "Ivo", "history": history}).select("answer", "split").rows()
    assert rows == [("Lima", "forget"), ("Ivo", "forget"), ("Lima", "retain"), ("Ivo", "retain")]
