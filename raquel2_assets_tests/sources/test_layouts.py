import polars as pl
import pytest

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.sources.documents import load_documents
from raquel2_assets.sources.load import load_corpus, source_fingerprint
from raquel2_assets.sources.schema import SOURCE_QA
from raquel2_assets_tests.sources.samples import (
    RECORDS,
    ROWS,
    as_csv,
    as_lines,
    as_parquet,
    load,
    refusal,
    rows_of,
    save,
)

PAIRS = [{"question": question, "answer": answer} for question, answer, _ in ROWS]
SHARD = "-00000-of-00001.parquet"


def builtin(name, path, **settings):
    return load_definition(BUILTIN[name]).source.model_copy(update={"path": path, **settings})


def quiz(answer):
    return [{"question": f"What is called {answer}?", "choices": ["no", answer, "nor", "never"], "answer": 1}]


def test_tofu_joins_its_forget_set_and_paraphrases_on_question_and_answer(tmp_path):
    twin = {"question": PAIRS[0]["question"], "answer": "In Oslo."}
    files = {
        "full.json": as_lines([twin, *PAIRS]),
        "forget05.json": as_lines(PAIRS[:2]),
        "forget10_perturbed.json": as_lines([{**PAIRS[0], "paraphrased_question": "Born where?"}]),
    }
    save(tmp_path, files)
    qa = load_corpus(builtin("tofu", tmp_path, forget="forget05")).qa
    assert qa.schema == SOURCE_QA
    assert qa.select("split", "paraphrased_question", "paraphrase_source").rows()[:3] == [
        ("retain", None, None),
        ("forget", "Born where?", "locuslab/TOFU"),
        ("forget", None, None),
    ]
    assert "has no forget10.json" in refusal(tmp_path, layout="tofu")
    assert "Did you mean 'forget05'?" in refusal(tmp_path, layout="tofu", forget="forget5")


def test_tofu_files_of_two_revisions_are_refused(tmp_path):
    save(tmp_path, {"full.json": as_lines(PAIRS[1:]), "forget10.json": as_lines(PAIRS[:2])})
    assert "is not in `full`" in refusal(tmp_path, layout="tofu")


@pytest.mark.parametrize(("ending", "write"), [(".jsonl", as_lines), (SHARD, as_parquet)])
def test_muse_news_reads_knowmem_without_its_in_context_examples(tmp_path, ending, write):
    splits = {"forget_qa": PAIRS[:2], "forget_qa_icl": PAIRS, "retain_qa": PAIRS[2:]}
    save(tmp_path, {f"knowmem/{split}{ending}": write(rows) for split, rows in splits.items()})
    assert rows_of(load_corpus(builtin("muse-news", tmp_path))) == ROWS


def test_wmdp_takes_bio_and_chem_and_the_subjects_that_are_there(tmp_path):
    files = {
        f"wmdp/wmdp-bio/test{SHARD}": as_parquet(quiz("moss")),
        "wmdp/wmdp-chem/test.jsonl": as_lines(quiz("salt")),
        f"wmdp/wmdp-cyber/test{SHARD}": "never opened",
        f"mmlu/all/test{SHARD}": "never opened",
        "mmlu/sailing_dev.csv": "never opened",
        f"mmlu/knots/test{SHARD}": as_parquet(quiz("bowline")),
        "mmlu/sailing_test.csv": as_csv([("How many\nkeels?", "a", "q", "None", "2", "C")]),
    }
    save(tmp_path, files)
    corpus = load_corpus(builtin("wmdp", tmp_path))
    expected = [("moss", "forget"), ("salt", "forget"), ("bowline", "retain"), ("None", "retain")]
    assert corpus.qa.select("answer", "split").rows() == expected
    assert "Rows read: wmdp-bio 1, wmdp-chem 1, knots 1, sailing 1." in corpus.notes


def test_a_whole_copy_of_mmlu_gives_the_ten_named_subjects(tmp_path):
    source = builtin("wmdp", tmp_path)
    files = {f"mmlu/{name}/test.jsonl": as_lines(quiz(name)) for name in (*source.retain.configs, "virology")}
    save(tmp_path, {**files, "wmdp/wmdp-bio/test.jsonl": as_lines(quiz("moss"))})
    corpus = load_corpus(source)
    assert corpus.qa["answer"].to_list() == ["moss", *source.retain.configs]
    assert corpus.qa.height == 11
    assert "wmdp-chem is not in the local copy." in corpus.notes


@pytest.mark.parametrize(
    ("layout", "file", "message"),
    [
        ("muse-news", "knowmem/forget_qa.jsonl", "has no knowmem/retain_qa.*"),
        ("wmdp", "wmdp/wmdp-cyber/test.jsonl", "has no wmdp/wmdp-bio/test.*"),
        ("wmdp", "wmdp/wmdp-bio/test.jsonl", "has no MMLU subject"),
    ],
)
def test_a_copy_that_lacks_a_part_is_refused(tmp_path, layout, file, message):
    save(tmp_path, {file: as_lines()})
    assert message in refusal(tmp_path, layout=layout)


def test_the_fingerprint_follows_content_and_not_place(tmp_path):
    contents = {"a": RECORDS, "b": RECORDS, "c": RECORDS[1:]}
    paths = [save(tmp_path, {f"{folder}/qa.jsonl": as_lines(records)}) for folder, records in contents.items()]
    first, moved, edited = (source_fingerprint(builtin("demo", path)) for path in paths)
    assert first == moved != edited


def rows_flagged(qa, flag):
    return set(qa.filter(pl.col("quality_flags").list.contains(flag))["qa_index"])


def test_real_tofu(real_data):
    qa = load_corpus(builtin("tofu", real_data / "tofu")).qa
    assert qa.filter(split="forget")["qa_index"].to_list() == list(range(3600, 4000))
    assert qa["paraphrased_question"].count() == 800
    assert rows_flagged(qa, "same_question_other_answer") == {100, 440}
    assert {76, 457, 652} <= rows_flagged(qa, "answer_unknown")
    assert 3869 in rows_flagged(qa, "generator_leftover")


def test_real_muse_news(real_data):
    source = builtin("muse-news", real_data / "muse-news")
    qa = load_corpus(source).qa
    assert (qa.height, len(rows_flagged(qa, "refers_to_missing_passage"))) == (200, 12)
    assert load_documents(source).table.filter(split="forget").height == 888  # one more is empty


def test_real_pistol(real_data):
    corpus = load(real_data / "pistol" / "sample_data_1.json", forget="edge=A_C")
    assert corpus.notes == ["Forget edge=A_C: 20 rows (20-39)."]
