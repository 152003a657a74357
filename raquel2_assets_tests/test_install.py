import os
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from raquel2_assets import extras
from raquel2_assets.errors import UserError
from raquel2_assets_tests.worlds import write_town

CHECKOUT = Path(__file__).parents[1]


def test_a_program_is_named_bare_only_if_the_path_finds_this_one(tmp_path, monkeypatch):
    for folder in ("ours", "theirs"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "raquel2").touch(0o755)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "ours/python"))
    monkeypatch.chdir(tmp_path)
    for found, expected in (("ours", "raquel2"), ("theirs", "ours/raquel2"), ("none", "ours/raquel2")):
        monkeypatch.setenv("PATH", str(tmp_path / found))
        assert extras.script("raquel2") == expected


@pytest.mark.parametrize("extra", extras._MODULES)
def test_a_missing_extra_is_one_that_the_project_offers(extra, monkeypatch):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert extra in project["optional-dependencies"]
    monkeypatch.setitem(extras._MODULES, extra, ("no_such_module",))
    with pytest.raises(UserError, match=rf"This needs the '{extra}' extra.* install .*\[{extra}\]"):
        extras.require(extra, "This")


def test_the_wheel_builds_a_benchmark_outside_the_checkout(tmp_path):
    pytest.importorskip("hatchling")
    site = tmp_path / "site"

    def run(*command, **where):
        done = subprocess.run(command, capture_output=True, text=True, **where)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=CHECKOUT)
    [wheel] = tmp_path.glob("*.whl")
    files = (path for path in (CHECKOUT / "raquel2_assets").rglob("[!.]*") if path.is_file() and path.suffix != ".pyc")
    with ZipFile(wheel) as packed:
        assert {path.relative_to(CHECKOUT).as_posix() for path in files} <= set(packed.namelist())

    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", site, wheel)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    asked = "from raquel2_assets import extras; print(extras.__file__)"
    module = run(sys.executable, "-c", asked, **outside)
    assert Path(module).is_relative_to(site)
    assert "\ntown: " in run(site / "bin/raquel2", "build", *write_town(tmp_path), **outside)
