import json
import shutil

import pytest

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.folders import LEDGER, staged
from raquel2_assets.hashing import file_sha256


def write(folder, files, set_name="one"):
    with staged(folder, set_name) as stage:
        for name, text in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_new_set_replaces_the_old_one_and_nothing_else(tmp_path):
    write(tmp_path, {"a": "1", "old/b": "1", "edited": "1", "both": "1"})
    write(tmp_path, {"both": "1"}, "other")
    (tmp_path / "edited").write_text("mine")
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, {"a": "2"})
    assert held(tmp_path) == {"a": "2", "both": "1", "edited": "mine", "notes": "mine"}


@pytest.mark.parametrize("ours_once", [False, True])
def test_a_users_file_in_the_way_stops_everything(tmp_path, ours_once):
    write(tmp_path, {"a": "1", **({"z": "1"} if ours_once else {})})
    (tmp_path / "z").write_text("mine")
    with pytest.raises(UserError, match="z exists, and was edited or not written"):
        write(tmp_path, {"a": "2", "z": "2"})
    assert held(tmp_path) == {"a": "1", "z": "mine"}


def test_a_file_where_a_folder_belongs(tmp_path):
    (tmp_path / "data").write_text("mine")
    with pytest.raises(UserError, match="data is a file"):
        write(tmp_path, {"a": "1", "data/b": "1"})
    assert held(tmp_path) == {"data": "mine"}


def test_a_ledger_that_names_a_file_outside_removes_nothing(tmp_path):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / LEDGER).write_text(
        json.dumps({"written": {"one": [["../mine", file_sha256(tmp_path / "mine")]]}})
    )
    write(tmp_path / "out", {"a": "1"})
    assert held(tmp_path) == {"mine": "mine", "out/a": "1"}


def test_the_run_after_an_interrupted_one_knows_its_files(tmp_path, monkeypatch):
    write(tmp_path, {"a": "1", "b": "1"})
    copy = shutil.copyfile
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(shutil, "copyfile", lambda source, to: copy(source, to) if source.name == "a" else 1 / 0)
        write(tmp_path, {"a": "2", "b": "2"})
    assert held(tmp_path) == {"a": "2", "b": "1"}
    write(tmp_path, {"a": "3", "b": "3"})
    assert held(tmp_path) == {"a": "3", "b": "3"}
