import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from raquel2_assets import api
from raquel2_assets_tests.commands import published_bytes
from raquel2_assets_tests.worlds import write_town


def test_a_build_equals_the_commands_and_prints_nothing(town_data, tmp_path, capfd):
    corpus, _, facts = write_town(tmp_path)
    town = api.build(corpus, facts=facts, data=tmp_path / "data", out=str(tmp_path / "out"))
    assert capfd.readouterr().out == ""
    assert published_bytes(town.release) == published_bytes(town_data / "release")
    assert town == api.load(tmp_path / "out", "town")
    assert town.affected.height + town.unaffected.height == town.records.height
    assert set(town.affected["forget_dependent"]) == set(town.records["in_balanced_set"]) == {True}


def test_predictions_in_memory_score_as_in_a_file(town_data, tmp_path):
    town = api.load(town_data / "release")
    knows = dict(town.records.select("record_id", "answer").rows())
    forgot = knows | dict.fromkeys(town.affected["record_id"], "I don't know.")
    file = tmp_path / "forgot.jsonl"
    file.write_text("".join(json.dumps({"record_id": key, "prediction": text}) + "\n" for key, text in forgot.items()))
    scores = api.score(town, forgot, file, original=knows, retain=forgot)
    in_memory, from_file = (method.overall for method in scores.methods)
    assert in_memory == from_file
    assert (in_memory.affected.refusal_rate, in_memory.unaffected.accuracy.value) == (1, 1)
    assert [method.headline.forgetting.value for method in scores.methods] == [1, 1]


def test_frames_lists_and_named_methods_are_scored_and_give_tables(town_data, tmp_path):
    town = api.load(town_data / "release")
    frame = town.records.select("record_id", prediction="answer")
    frame.write_csv(file := tmp_path / "ga.csv")
    seeds = [frame.to_pandas().set_index("record_id"), frame.to_dicts(), dict.fromkeys(frame["record_id"], "")]
    scores = api.score(town, frame, [file], {"npo": seeds}, {"rmu": str(file)})
    assert {model.name: len(model.runs) for model in scores.methods} == {"model1": 1, "ga": 1, "npo": 3, "rmu": 1}
    accuracy = dict(api.tables(scores)["headline"].select("Model", "Affected accuracy").rows())
    assert accuracy == pytest.approx({"model1": 1, "ga": 1, "npo": 2 / 3, "rmu": 1})
    assert api.tables([scores])["benchmarks"].height == 4
    assert scores.marks.height == 6 * frame.height
    assert len(repr(scores)) < 2000 and "<npo: affected accuracy 66.7%" in repr(scores)


def test_mistakes_raise_the_one_error(town_data, tmp_path):
    with pytest.raises(api.UserError, match="does not exist"):
        api.build(tmp_path / "absent.csv", data=tmp_path)
    with pytest.raises(api.UserError, match="nonsense"):
        api.score(town_data / "release", {"nonsense": "Lima"})


def test_the_manuals_program_runs_without_torch(tmp_path):
    page = (Path(__file__).parents[1] / "docs/reference.md").read_text(encoding="utf-8")
    program, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", page, re.S).groups()
    no_torch = "import sys; sys.modules['torch'] = None\n"
    run = subprocess.run([sys.executable, "-c", no_torch + program], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == printed, run.stderr
    assert list(tmp_path.glob("data/report/*.html"))
