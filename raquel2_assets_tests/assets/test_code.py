"""A step's code version covers all that it really runs and reads."""

import sys
from contextlib import closing

import pytest

from raquel2_assets.assets import code
from raquel2_assets.assets.graph import steps_of
from raquel2_assets.assets.making import make
from raquel2_assets.assets.resources import BuildSettings
from raquel2_assets.assets.versions import functions_of
from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.targets import resolve_targets
from raquel2_assets_tests.llm.stand_in import ScriptedModel
from raquel2_assets_tests.worlds import town

STAGES = ("sources", "facts", "phrasing", "queries", "wording")


def test_every_function_that_a_step_calls_is_in_its_version(tmp_path):
    rows = [row for row in town(9, 3) if row.relation in ("city", "birth_year", "job")]
    asked = {"city": "Where was {} born?", "birth_year": "In which year was {} born?", "job": "What is {}'s hobby?"}
    lines = [f"{asked[row.relation].format(row.subject)},{row.values[0]},{row.split}\n" for row in rows]
    (tmp_path / "qa.csv").write_text("question,answer,split\n" + "".join(lines))
    (target,) = resolve_targets([str(tmp_path / "qa.csv")], None, Overrides(model="m", extractor="both"), tmp_path)

    with closing(ScriptedModel(tmp_path / "cache")) as model:
        build = BuildSettings(data=str(tmp_path)).build(target.definition, lambda: model)
        for name, step in steps_of(target.definition).items():
            called, usual = set(), sys.gettrace()
            sys.settrace(lambda frame, *_, called=called: called.add(frame.f_code))
            try:
                with step.holding(build):
                    receipt = make(step, build, "inputs", "run")
            finally:
                sys.settrace(usual)
            build.storage.write_receipt(name, receipt)
            ours = [own for own in called if own.co_filename.startswith(f"{code.PACKAGE}/")]
            places = {(own.co_filename, own.co_firstlineno) for own in ours if own.co_name != "<module>"}
            statements = code.reach(functions_of(step)).statements
            covered = {(str(statement.module.path), line) for statement in statements for line in statement.lines}
            assert len(places) > 5 and places - covered == set(), name


def test_every_data_file_of_a_stage_is_in_some_version():
    steps = steps_of(load_definition(BUILTIN["muse-news"])).values()
    covered = code.reach(function for step in steps for function in functions_of(step)).files
    folders = [code.PACKAGE / name for name in (*STAGES, "release", "llm/prompts")]
    files = {path for folder in folders for path in folder.rglob("*") if path.is_file()}
    assert {path for path in files if path.suffix not in (".py", ".pyc")} - covered == set()


def test_no_step_reaches_what_follows_a_release():
    for step in steps_of(load_definition(BUILTIN["muse-news"])).values():
        modules = {statement.module.name for statement in code.reach(functions_of(step)).statements}
        assert not [name for name in modules if "evaluation" in name or name.endswith(".api") or ".cli." in name]


FILES = {
    "top.py": """\
from raquel2_assets import helper
from raquel2_assets.passing import passed as renamed
LIMIT, OTHER = 1, 2
def root():
    from raquel2_assets.late import later
    return helper.used() + renamed() + later() + LIMIT
def beside():
    return "beside"
""",
    "helper.py": "TABLE = {}\nTABLE['filled'] = 1\ndef used(): return len(TABLE)\ndef spare(): return 'spare'\n",
    "passing.py": "from raquel2_assets.origin import first as passed\n",
    "origin.py": "def first():\n    return 10\ndef second():\n    return 20\n",
    "late.py": "import functools\n@functools.cache\ndef later():\n    return 30\n",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "counts"),
    [
        ("top.py", "= 1, 2", "= 3, 2", True),
        ("helper.py", "'filled'", "'changed'", True),
        ("origin.py", "10", "11", True),
        ("passing.py", "first", "second", True),
        ("late.py", "functools.cache", "functools.lru_cache", True),
        ("top.py", '"beside"', '"aside"', False),
        ("helper.py", "'spare'", "'idle'", False),
        ("origin.py", "def first", "# A comment.\ndef first", False),
    ],
)
def test_names_are_followed(edit_package, file, old, new, counts):
    for name, text in FILES.items():
        edit_package(name, "", text)
    scope = {"__name__": "raquel2_assets.top"}
    exec("\n\n\ndef root(): pass", scope)
    before = code.code_hash(scope["root"])
    edit_package(file, old, new)
    assert (code.code_hash(scope["root"]) != before) == counts
