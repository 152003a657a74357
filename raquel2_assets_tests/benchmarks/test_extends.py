import pytest

from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.errors import UserError


def correction(value):
    return f'\n[[corrections]]\nsubject = "Nora Quill"\nrelation = "birth_date"\nvalue = {value}\nreason = "misread"\n'


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize("name", BUILTIN)
def test_a_file_that_only_extends_a_built_in_is_that_benchmark(name, tmp_path):
    assert load_definition(written(tmp_path / f"{name}.toml", f'extends = "{name}"')) == load_definition(BUILTIN[name])


def test_corrections_and_relation_sets_add_up_and_paths_stay_with_their_files(tmp_path):
    base = 'name = "base"\ninclude = "people"\nfacts = "f.csv"\n[source]\npath = "qa.csv"\nforget_subjects = ["A"]\n'
    written(tmp_path / "base" / "base.toml", base + correction("1970-05-03"))
    own = 'extends = "base/base.toml"\ninclude = ["writers"]\n[source]\nforget = "team=B"\n'
    found = load_definition(written(tmp_path / "own.toml", own + correction(1971)))
    assert (found.name, found.source.path, found.facts) == ("own", tmp_path / "base/qa.csv", tmp_path / "base/f.csv")
    assert (found.source.forget, found.source.forget_subjects) == ("team=B", ("A",))
    assert {"birth_city", "book"} <= set(found.relations)
    assert [one.value for one in Overrides(seed=1).apply(found).corrections] == ["1970-05-03", "1971"]


def test_a_definition_without_corrections_does_not_mention_them():
    """Its dump is an input of the build_id."""
    assert "corrections" not in load_definition(BUILTIN["demo"]).model_dump()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "tofo"', "Did you mean 'tofu'"),
        ('extends = ["tofu"]', "name a built-in benchmark or a .toml"),
        ('extends = "own.toml"', "leads back to this file"),
        ('extends = "other.toml"', "Cannot read .*other.toml"),
        ('extends = "tofu"\n[corrections]\nsubject = "A"', "double brackets"),
        (correction(1), 'extends = "tofu"'),
    ],
)
def test_a_mistake_is_named(text, message, tmp_path):
    with pytest.raises(UserError, match=message):
        load_definition(written(tmp_path / "own.toml", text))
