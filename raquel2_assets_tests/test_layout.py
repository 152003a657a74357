"""Imports point one way. They are read from the source, so those inside functions count too."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "raquel2_assets"
ORDER = (
    *("__init__", "errors", "hashing", "locations", "plurals", "progress", "tables", "extras", "files"),
    "collector",
    *("english", "benchmarks", "llm", "sources", "facts", "phrasing", "queries", "wording"),
    *("checks", "release", "evaluation", "assets", "definitions", "api", "cli"),
)
"""Each may import only those before it."""


def imported_by(node):
    """Of our modules, the files. Of a library, its name."""
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        names = [f"{node.module}.{alias.name}" for alias in node.names]
    else:
        return
    for top, *parts in (name.split(".") for name in names):
        if top != PACKAGE.name:
            yield top
            continue
        places = (Path(*parts), Path(*parts[:-1]))
        files = (file for place in places for file in (place / "__init__.py", Path(f"{place}.py")))
        yield next(file for file in files if (PACKAGE / file).is_file())


@pytest.fixture(scope="module")
def imports():
    """Pairs of a file and what it imports."""
    return {
        (path.relative_to(PACKAGE), imported)
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        for imported in imported_by(node)
    }


@pytest.fixture(scope="module")
def own_imports(imports):
    return {(file, imported) for file, imported in imports if isinstance(imported, Path)}


def stage(file):
    return file.parts[0].removesuffix(".py")


def test_later_stages_import_earlier_ones(own_imports):
    assert {stage(path.relative_to(PACKAGE)) for path in PACKAGE.rglob("*.py")} == set(ORDER)
    assert not {(file, other) for file, other in own_imports if ORDER.index(stage(other)) > ORDER.index(stage(file))}


def test_no_modules_and_no_folders_side_by_side_form_a_cycle(own_imports):
    """A folder may use its parent's types while its parent calls it, as `facts` and `facts/rules` do."""
    graph = TopologicalSorter()
    for file, other in own_imports:
        graph.add(file, other)
        for mine, theirs in zip(file.parents[::-1], other.parents[::-1], strict=False):
            if mine != theirs:
                graph.add(mine, theirs)
    graph.prepare()


@pytest.mark.parametrize(("library", "stages"), [("dagster", {"assets", "api"}), ("typer", {"cli"}), ("rich", {"cli"})])
def test_a_framework_stays_in_its_place(imports, library, stages):
    assert {stage(file) for file, imported in imports if str(imported).partition("_")[0] == library} == stages


def test_nothing_private_of_dagster_is_imported():
    private = re.compile(r"(?:from|import) dagster\S*\._|from dagster\S* import .*\b_")
    assert [path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text(encoding="utf-8"))] == []
