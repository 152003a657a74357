import pytest

from raquel2_assets_tests.sources.samples import HEADER, ROWS, as_csv, as_lines, load, refusal, rows_of, save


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
    assert "All other rows are retained, with split = b, holdout." in corpus.notes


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
    assert forgotten(corpus) == [0, 1, 3]
    assert corpus.notes[0] == "Forget 'zoe marchetti': named in 3 rows (0-1, 3)."
    assert "also matched within 'Ada Zoe Marchetti'" in corpus.notes[1]
    assert corpus.notes[2] == "Retained, with 'marchetti' but not all of 'zoe marchetti': 2 rows (4-5)."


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
    assert "Only forget.* and retain.* are read, not holdout.csv." in corpus.notes


@pytest.mark.parametrize(
    ("names", "message"),
    [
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
