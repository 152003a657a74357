import pytest

from raquel2_assets.assets.catalog import known_benchmarks
from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.targets import resolve_targets


def resolve(target, data, name=None, **overrides):
    return resolve_targets([str(target)], name, Overrides(**overrides), data)[0]


@pytest.mark.parametrize(
    ("file", "name"), [("Café Staff.csv", "cafe-staff"), ("tofu.jsonl", "tofu-corpus"), ("~$qa.xlsx", "qa")]
)
def test_a_corpus_is_named_after_its_file(tmp_path, monkeypatch, file, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / file).touch()
    assert resolve(file, tmp_path).definition.name == name


def test_two_stems_in_another_script_get_two_names(tmp_path):
    files = [tmp_path / "病人.csv", tmp_path / "员工.csv"]
    for file in files:
        file.touch()
    assert len({resolve(file, tmp_path).definition.name for file in files}) == 2


def test_a_hub_dataset(tmp_path):
    definition = resolve("hf://datasets/some/staff-qa@v2", tmp_path).definition
    assert (definition.name, definition.source.repository, definition.source.revision) == (
        "staff-qa",
        "some/staff-qa",
        "v2",
    )


def test_a_users_definition_is_known_by_the_name_that_it_was_built_under(tmp_path):
    (tmp_path / "staff.toml").write_text('[source]\npath = "staff.csv"\n')
    resolve(tmp_path / "staff.toml", tmp_path, name="hr").remember(tmp_path, Vocabulary())
    assert resolve("hr", tmp_path).definition.source.path == tmp_path.resolve() / "staff.csv"
    assert known_benchmarks(tmp_path)[0][-1].name == "hr"


CORRECTION = '\n[[corrections]]\nsubject = "A"\nrelation = "b"\nvalue = "c"\nreason = "d"\n'


@pytest.mark.parametrize("target", ["qa.csv", "qa", "own", "absolute"])
def test_corrections_move_with_the_project(tmp_path, target):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    (old / "qa.csv").touch()
    (old / "own.toml").write_text(f'[source]\npath = "qa.csv"\n{CORRECTION}')
    for name in ("qa.csv", "own.toml"):
        resolve(old / name, old / "data").remember(old / "data", Vocabulary())
    saved = old / "data" / "definitions" / "qa.toml"
    text = saved.read_text()
    if target == "absolute":  # as version 0.1.0 saved it
        text, target = text.replace("../../qa.csv", str(old / "qa.csv")), "qa.csv"
    saved.write_text(text + CORRECTION)
    old.rename(new)
    definition = resolve(new / target if "." in target else target, new / "data").definition
    assert (len(definition.corrections), definition.source.path) == (1, new / "qa.csv")


def test_a_name_adds_to_those_that_a_users_definition_forgets(tmp_path):
    (tmp_path / "own.toml").write_text('[source]\npath = "qa.csv"\nforget = "team=A"\nforget_subjects = ["Li Wen"]')
    source = resolve(tmp_path / "own.toml", tmp_path, forget_subjects=["Ana Ruiz"]).definition.source
    assert (source.forget, source.forget_subjects) == ("team=A", ("Li Wen", "Ana Ruiz"))


def test_a_new_forget_set_replaces_that_of_a_built_in_layout(tmp_path):
    source = resolve("tofu", tmp_path, forget_subjects=["Ana Ruiz"]).definition.source
    assert (source.forget, source.forget_subjects) == (None, ("Ana Ruiz",))


def test_among_several_targets_a_local_copy_replaces_only_the_hub(tmp_path):
    demo, tofu = resolve_targets(["demo", "tofu"], None, Overrides(source=tmp_path), tmp_path)
    assert (demo.definition.source.path.name, tofu.definition.source.path) == ("demo.jsonl", tmp_path)
