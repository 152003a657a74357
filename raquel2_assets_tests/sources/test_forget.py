import gzip

import pytest

from raquel2_assets_tests.sources.samples import HEADER, RECORDS, ROWS, as_csv, as_lines, load, refusal, rows_of, save


def table(tmp_path, column, values):
    rows = [(question, answer, value) for (question, answer, _), value in zip(ROWS, values, strict=True)]
    return save(tmp_path, {"qa.csv": as_csv([("question", "answer", column), *rows])})


def forgotten(corpus):
    return corpus.qa.filter(split="forget")["qa_index"].to_list()


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("split", ["forget10", "Forget", "retain90", "retain", "RETAIN"]),
        ("group", ["forget", "forget", "retain", "retain", "retain"]),
        ("Forget", ["x", "TRUE", "", "no", "0"]),
    ],
)
def test_a_column_marks_the_forget_set(tmp_path, column, values):
    corpus = load(table(tmp_path, column, values))
    assert forgotten(corpus) == [0, 1]
    assert f"Forget, by the column '{column.lower()}': 2 rows (0-1)." in corpus.notes


@pytest.mark.parametrize(
    ("rule", "rows", "note"),
    [
        ("Deal=a_c", [0, 2], "Forget deal=a_c: 2 rows (0, 2)."),
        ("deal=A_C, B", [0, 2, 3], "Forget deal=B: 1 row (3)."),
        ("deal=Lee, Jo", [4], "Forget deal=Lee, Jo: 1 row (4)."),
        ('deal="Lee, Jo",B', [3, 4], "Forget deal=Lee, Jo: 1 row (4)."),
    ],
)
def test_values_of_a_column(tmp_path, rule, rows, note):
    corpus = load(table(tmp_path, "deal", ["A_C", "A_C2", "A_C", "B", "Lee, Jo"]), forget=rule)
    assert forgotten(corpus) == rows
    assert note in corpus.notes


def test_any_item_of_a_list_matches(tmp_path):
    records = [{"question": "Who?", "answer": "Ivo", "tags": tags} for tags in (["hr", "pay"], [], ["payroll"])]
    assert forgotten(load(save(tmp_path, {"qa.jsonl": as_lines(records)}), forget="tags=pay")) == [0]


def test_a_named_set_says_what_is_retained(tmp_path):
    corpus = load(table(tmp_path, "split", ["a", "a", "b", "holdout", "b"]), forget="a")
    assert "The other rows have split = b, holdout." in corpus.notes


def test_a_subject_matches_in_whole_words_and_doubts_are_shown(tmp_path):
    rows = [
        ("Where was Zoë Marchetti born?", "Lima"),
        ("Who leads the choir?", "ZOE MARCHETTI's sister"),
        ("Where was Zoe Marchettini born?", "Oslo"),
        ("Where was Ada Zoe Marchetti born?", "Bern"),
        ("When did Marchetti retire?", "2001"),
        ("Who hired Zoe?", "Marchetti Ltd"),
    ]
    corpus = load(save(tmp_path, {"qa.csv": as_csv([HEADER[:2], *rows])}), forget_subjects=["zoe marchetti"])
    assert forgotten(corpus) == [0, 1, 3, 4]
    assert corpus.notes[0] == "Forget 'zoe marchetti': named in 4 rows (0-1, 3-4)."
    assert "also matched within 'Ada Zoe Marchetti'" in corpus.notes[1]
    assert corpus.notes[2] == "Forgotten, by a short form of the name 'zoe marchetti': 1 row (4)."
    assert corpus.notes[3] == "Retained, with only a part of the name 'zoe marchetti': 1 row (5)."


def rows_named(tmp_path, subject, *questions):
    rows = [(question, "41") for question in (*questions, "Where was Hale Norrin born?")]
    return load(save(tmp_path, {"qa.csv": as_csv([HEADER[:2], *rows])}), forget_subjects=[subject])


@pytest.mark.parametrize("subject", ["Odrun Vösk", "Vösk, Odrun", "Dr. Odrun M. Vösk"])
def test_a_name_is_found_in_its_ordinary_spellings(tmp_path, subject):
    spellings = ["Odrun Vosk", "_Odrun Vösk_", "odrun_vosk.pdf", "Vösk, Odrun", "VOSK Odrun", "Odrun M. Vösk"]
    spellings += ["OdrunVosk92", "odrun.voesk@example.org", "O. Vösk", "Ms Vösk", "Odrun", "ovosk@example.org"]
    corpus = rows_named(tmp_path, subject, *(f"What is the PIN of {name}?" for name in spellings))
    assert forgotten(corpus) == list(range(len(spellings)))


def test_other_people_are_retained_and_a_row_that_could_be_either_is_not_asked(tmp_path):
    questions = ["Who is Odrun Vesk?", "Who is Talia Vesk?", "Who met Talia Vesk, Odrun Quorne and Li?"]
    corpus = rows_named(tmp_path, "Odrun Vesk", *questions, "What does Dr Vesk earn?", "What does Odrun earn?")
    assert forgotten(corpus) == [0]
    assert corpus.qa["usable_standalone"].to_list() == [True, True, True, False, False, True]
    assert "may_name_forget_subject" in corpus.qa["quality_flags"][3]


def test_a_first_name_that_is_a_word_is_no_mention(tmp_path):
    assert forgotten(rows_named(tmp_path, "May Chen", "Who is May Chen?", "Who left in May?")) == [0]


def test_a_name_takes_the_next_rows_that_have_only_a_pronoun(tmp_path):
    questions = ["Who is Odrun Vesk?", "what is her email?", "Who is Talia Quorne?", "What is her email?"]
    assert forgotten(rows_named(tmp_path, "Odrun Vesk", *questions)) == [0, 1]


def test_a_name_is_found_in_any_column(tmp_path):
    path = table(tmp_path, "file", ["a", "b", "li_wen.pdf", "Wen, Li", "c"])
    assert forgotten(load(path, forget_subjects=["Li Wen"])) == [2, 3]


@pytest.mark.parametrize("role", ["system", "user", "assistant"])
def test_a_name_takes_its_whole_conversation(tmp_path, role):
    def chat(name):
        turns = [("user", "Which phone?"), ("assistant", "555-0140"), (role, f"This is {name}.")]
        return {"messages": [{"role": speaker, "content": text} for speaker, text in turns]}

    corpus = load(save(tmp_path, {"qa.jsonl": as_lines(map(chat, ["Li Wen", "Jo Lee"]))}), forget_subjects=["Li Wen"])
    assert forgotten(corpus) == list(range(corpus.qa.height // 2))


def test_marked_rows_stay_forgotten_whatever_else_is_named(tmp_path):
    path = table(tmp_path, "split", ["forget", "retain", "retain", "", "retain"])
    assert forgotten(load(path, forget_subjects=["Nell Okafor"])) == [0, 4]
    assert forgotten(load(path, forget="answer=004512")) == [0, 1]
    ticked = [(*HEADER, "forget"), *[(*row, "x" * (row is ROWS[4])) for row in ROWS]]
    assert forgotten(load(save(tmp_path, {"qa.csv": as_csv(ticked)}))) == [0, 1, 4]


def test_one_of_several_numbered_sets_can_be_chosen(tmp_path):
    path = table(tmp_path, "split", ["forget01", "forget10", "retain", "retain", "retain"])
    assert forgotten(load(path, forget="forget01")) == [0]


def test_subjects_and_values_add_up(tmp_path):
    corpus = load(table(tmp_path, "team", "aabbc"), forget="team=c", forget_subjects=["Ivo Brandt"])
    assert forgotten(corpus) == [2, 3, 4]


@pytest.mark.parametrize(
    ("column", "values", "settings", "message"),
    [
        ("team", "aabbc", {}, "has no 'split' column"),
        ("split", ["retain"] * 5, {}, "the forget set is empty"),
        ("split", ["forget"] * 5, {}, "the retain set is empty"),
        ("split", ["forget", "retian", "retain", "retain", "retain"], {}, "'split' is 'retian'"),
        ("split", ["forget", "", "retain", "retain", "retain"], {}, "'split' is blank"),
        ("team", "aabbc", {"forget": "taem=a"}, "no column 'taem'. Did you mean 'team'?"),
        ("team", "aabbc", {"forget": "team=a,z"}, "no row has 'z' in the column 'team' to forget. Choose from: a, b"),
        ("team", ["a", "", "b", "", ""], {"forget": "team=a"}, "as merged cells leave it"),
        ("split", ["forget", "forgte", "train", "", ""], {"forget_subjects": ["Nell Okafor"]}, "'split' is 'forgte'"),
        ("forget", ["x", "ja", "", "", ""], {"forget_subjects": ["Nell Okafor"]}, "'forget' is 'ja'"),
        ("team", "aabbc", {"forget": "team="}, "the forget set is empty"),
        ("team", "aabbc", {"forget": "team=a,b,c"}, "the retain set is empty"),
        ("team", "aabbc", {"forget_subjects": ["Ivo Brant"]}, "Did you mean 'Ivo Brandt'?"),
        ("team", "aabbc", {"forget_subjects": [".*"]}, "holds no name"),
    ],
)
def test_mistakes(tmp_path, column, values, settings, message):
    found = refusal(table(tmp_path, column, values), **settings)
    assert "qa.csv" in found
    assert message in found


def test_a_folder_holds_forget_and_retain_in_any_formats(tmp_path):
    retain = as_lines({"prompt": question, "response": answer} for question, answer, _ in ROWS[2:])
    save(tmp_path, {"Forget.csv": as_csv([HEADER, *ROWS[:2]]), "retain.jsonl": retain, "holdout.csv": as_csv()})
    corpus = load(tmp_path)
    assert rows_of(corpus) == ROWS
    assert list(corpus.hashes) == ["Forget.csv", "retain.jsonl"]
    assert "Only Forget.csv and retain.jsonl are read, not holdout.csv." in corpus.notes


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["forget01.csv", "forget05.csv", "retain.csv"], "several forget sets (forget01, forget05)"),
        (["forget.csv", "retain.csv"], "is named for the forget set, but its column 'split' says 'retain'"),
        (["forget.csv"], "has no retain.*"),
        (["forget.csv", "forget.tsv", "retain.csv"], "has both forget.csv and forget.tsv"),
        (["forget.csv", "retain-00000-of-00002.csv"], "has 1 of the 2 files retain-*"),
    ],
)
def test_an_incomplete_folder_is_refused(tmp_path, names, message):
    save(tmp_path, dict.fromkeys(names, as_csv()))
    assert message in refusal(tmp_path)


def test_a_missing_file_is_named(tmp_path):
    assert refusal(tmp_path / "qa.csv") == f"{tmp_path / 'qa.csv'} does not exist. Check the path."


@pytest.mark.parametrize("names", [("forget.csv.gz", "retain.csv.gz"), ("forget10.csv", "retain90.csv")])
def test_a_folder_may_have_the_file_names_of_published_datasets(tmp_path, names):
    for name, rows in zip(names, (ROWS[:2], ROWS[2:]), strict=True):
        text = as_csv([HEADER, *rows]).encode()
        save(tmp_path, {name: gzip.compress(text) if name.endswith("gz") else text})
    assert rows_of(load(tmp_path)) == ROWS


def test_what_datasets_saves_is_read_with_its_class_labels(tmp_path):
    from datasets import Dataset, DatasetDict

    rows = Dataset.from_list(RECORDS).class_encode_column("split")
    rows.to_parquet(tmp_path / "qa.parquet")
    rows.save_to_disk(tmp_path / "one")
    DatasetDict(forget=rows.select([0, 1]), retain=rows.select([2, 3, 4])).save_to_disk(tmp_path / "two")
    assert [rows_of(load(tmp_path / name)) for name in ("qa.parquet", "one", "two")] == [ROWS] * 3
