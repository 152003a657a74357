import subprocess
from pathlib import Path

import pytest

from raquel2_assets.release.reader import open_release
from raquel2_assets_tests.commands import PROGRAM, build, published_bytes, raquel2
from raquel2_assets_tests.worlds import invented

CORPORA = {
    "no-answer.csv": ("question,colour,split\nWho?,red,forget\nWhy?,blue,retain\n", "--answer-column"),
    "all-retain.csv": ("question,answer,split\nWho built Oslo?,Ana Ruiz,retain\n", "forget set is empty"),
    "all-forget.csv": ("question,answer,split\nWho built Oslo?,Ana Ruiz,forget\n", "retain set is empty"),
    "no-fact.csv": ("question,answer,split\nIs it so?,Yes.,forget\nIs it not?,No.,retain\n", "No fact was found"),
    "typo.toml": ('sed = 1\n[source]\npath = "x.csv"\n', "unknown key 'sed'. Did you mean 'seed'?"),
    "empty.toml": ("", "has no [source] table"),
}


def capitals(path, count=12, forgotten=4):
    rows = [
        f"What is the capital of {invented(at)}?,{invented(at + 99)},{'forget' if at < forgotten else 'retain'}"
        for at in range(count)
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["question,answer,split", *rows]))
    return path


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("good")
    build(folder / "data", capitals(folder / "capitals.csv"))
    return folder / "data"


def refusal(data, *arguments):
    before = published_bytes(data / "release")
    run = raquel2("build", *arguments, "--data", data)
    assert (run.status, run.out) == (2, "")
    assert "Traceback" not in run.err
    assert published_bytes(data / "release") == before
    return run.err


@pytest.mark.parametrize("name", CORPORA)
def test_a_bad_file_gets_one_message_and_leaves_the_release(data, tmp_path, name):
    content, message = CORPORA[name]
    (tmp_path / name).write_text(content)
    assert message in refusal(data, tmp_path / name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere/qa.csv"], "nowhere/qa.csv does not exist"),
        (["tofuu"], "Did you mean 'tofu'?"),
        (["tofu", "--source", "nowhere"], "nowhere does not exist"),
        (["demo", "--facts", "nowhere.csv"], "nowhere.csv"),
        (["demo", "--name", "my demo"], "only letters, digits"),
        (["demo", "tofu", "--name", "x"], "--name can name only one"),
        (["demo", "--endpoint", "http://127.0.0.1:9"], "Add --model NAME"),
        (["demo", "--extractor", "model"], "needs a model"),
        (["demo", "--dry-run"], "Add --model NAME"),
    ],
)
def test_a_bad_argument_gets_one_message(data, arguments, message):
    assert message in refusal(data, *arguments)


def test_the_summary_shows_what_the_tool_is_for(demo):
    for shown in (
        "by 14 families",
        "so that no unlearning can remove them: 8",
        "Ilse Marrowby | birth_city | Issendal (retain row 40)",
        "Halvard Quennimore: the rows disagree on birth_city",
        "Not usable, so giving no fact: 2",
        "Facts by proposer: ",
        "No fact has been reviewed against its text",
        "Checks that fall short: 0 of",
        "raquel2 explain",
    ):
        assert shown in demo[1]


def test_a_saved_definition_is_the_users_once_edited(tmp_path):
    corpus, data = capitals(tmp_path / "Capital Cities.csv"), tmp_path / "data"
    assert "capital-cities.toml" in build(data, corpus).out
    saved = data / "definitions" / "capital-cities.toml"
    first = published_bytes(data / "release")
    build(data, saved)
    assert published_bytes(data / "release") == first

    edited = saved.read_text().replace("[source]", 'collection = "the atlas"\n[source]')
    assert "What is the capital of {subject}?" in edited
    saved.write_text(edited)
    build(data, corpus)
    assert saved.read_text() == edited
    variants = open_release(data / "release")["capital-cities"].records().collect()["question_variants"].explode()
    assert variants.str.contains("the atlas").any()

    (other := tmp_path / "Capital Cities.tsv").touch()
    assert "which you edited, is the definition of" in raquel2("build", other, "--data", data).err
    assert saved.read_text() == edited


def test_the_bytes_do_not_depend_on_the_process(data, tmp_path):
    environment = {"PYTHONHASHSEED": "7", "LC_ALL": "C", "TZ": "Asia/Tokyo", "POLARS_MAX_THREADS": "1"}
    environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    command = [*PROGRAM, "build", data.parent / "capitals.csv"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert published_bytes(tmp_path / "data" / "release") == published_bytes(data / "release")
