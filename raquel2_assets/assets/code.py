"""The code that decides what a function gives: the statements of this package that it reaches, and their data files.

It follows names through the source, so an edit elsewhere in the same file changes nothing.
"""

import ast
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from raquel2_assets.hashing import content_id, file_sha256

PACKAGE = Path(__file__).parents[1]

_DISTRIBUTIONS = {"yaml": "pyyaml"}
_PROMPT, _PROMPTS = ("raquel2_assets.llm.prompt", "prompt"), "llm/prompts"
_Name = tuple[str, str | None]
"""A module, and a name in it or None for all of it."""


@dataclass(eq=False)
class Statement:
    """One at the top level of a module."""

    module: "_Module"
    node: ast.stmt
    lines: range


@dataclass(eq=False)
class _Module:
    name: str
    path: Path
    lines: list[str]
    statements: list[Statement] = field(default_factory=list)
    defining: dict[str | None, list[Statement]] = field(default_factory=lambda: defaultdict(list))
    """Under None, those that do more than define a name, and so count for every name."""
    imported: dict[str, _Name] = field(default_factory=dict)


@dataclass
class Reach:
    statements: set[Statement] = field(default_factory=set)
    names: set[_Name] = field(default_factory=set)
    files: set[Path] = field(default_factory=set)


@cache
def code_hash(*functions: Callable[..., object], without: tuple[str, ...] = ()) -> str:
    """It covers the versions of the libraries used, too. `without` names subpackages that are not to be entered."""
    found = reach(functions, without)
    texts = sorted((s.module.name, "\n".join(s.module.lines[s.lines[0] - 1 : s.lines[-1]])) for s in found.statements)
    files = sorted((path.relative_to(PACKAGE).as_posix(), file_sha256(path)) for path in found.files)
    libraries = sorted({module.partition(".")[0] for module, _ in found.names} - {PACKAGE.name})
    versions = map(_library_version, libraries)
    return content_id(sys.version_info[:2], *texts, *files, *sorted(map(str, found.names)), *versions)


@cache
def _library_version(module: str) -> str | None:
    try:
        return None if module in sys.stdlib_module_names else version(_DISTRIBUTIONS.get(module, module))
    except PackageNotFoundError:
        return None


def reach(functions: Iterable[Callable[..., object]], without: tuple[str, ...] = ()) -> Reach:
    found, closed = Reach(), tuple(f"{PACKAGE.name}.{name}." for name in without)
    waiting = [statement for function in functions for statement in _holding(function)]
    while waiting:
        if (statement := waiting.pop()) in found.statements or f"{statement.module.name}.".startswith(closed):
            continue
        found.statements.add(statement)
        names, files = _uses(statement)
        found.files |= {path for path in files if path.relative_to(PACKAGE).parts[0] not in without}
        waiting += statement.module.defining[None]
        for name in names:
            waiting += _defining(name, found.names)
    return found


def _holding(function: Callable[..., object]) -> list[Statement]:
    function = inspect.unwrap(function)
    if not (module := _module(function.__module__)):
        return []
    line = function.__code__.co_firstlineno
    return [statement for statement in module.statements if line in statement.lines] or module.statements


def _defining(name: _Name, seen: set[_Name]) -> Iterator[Statement]:
    if name in seen:
        return
    seen.add(name)
    if not (module := _module(name[0])):
        return
    if (own := name[1]) is None:
        yield from module.statements
        for imported in module.imported.values():
            yield from _defining(imported, seen)
    elif own in module.imported:
        yield from _defining(module.imported[own], seen)
    else:
        yield from module.defining.get(own, module.statements) + module.defining[None]


@cache
def _module(name: str) -> _Module | None:
    """None for one that is not ours."""
    if not (path := _path(name)):
        return None
    text = path.read_text(encoding="utf-8")
    module = _Module(name, path, text.split("\n"))
    for node in ast.parse(text).body:
        for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
        if for_types or isinstance(node, ast.Import | ast.ImportFrom):
            module.imported.update(pair for inner in ast.walk(node) for pair in _imports(inner))
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            module.statements.append(Statement(module, node, range(first, (node.end_lineno or first) + 1)))
            for defined in _defined(node):
                module.defining[defined].append(module.statements[-1])
    return module


@cache
def _path(module: str) -> Path | None:
    top, *parts = module.split(".")
    place = PACKAGE.joinpath(*parts)
    paths = (place / "__init__.py", place.with_suffix(".py")) if top == PACKAGE.name else ()
    return next(filter(Path.is_file, paths), None)


def _imports(node: ast.AST) -> Iterator[tuple[str, _Name]]:
    if isinstance(node, ast.Import):
        yield from ((alias.asname or alias.name.partition(".")[0], (alias.name, None)) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            inner = f"{node.module}.{alias.name}"
            yield alias.asname or alias.name, (inner, None) if _path(inner) else (str(node.module), alias.name)


def _defined(node: ast.stmt) -> list[str | None]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    parts = [part for target in targets for part in (target.elts if isinstance(target, ast.Tuple) else [target])]
    return [part.id if isinstance(part, ast.Name) else None for part in parts] or [None]


@cache
def _uses(statement: Statement) -> tuple[set[_Name], set[Path]]:
    module = statement.module
    nodes: dict[type, list[Any]] = defaultdict(list)
    for part in ast.walk(statement.node):
        nodes[type(part)].append(part)
    late_imports = (pair for node in nodes[ast.Import] + nodes[ast.ImportFrom] for pair in _imports(node))
    imported = module.imported | dict(late_imports)
    attributes = {node.value: node.attr for node in nodes[ast.Attribute]}
    first_arguments = {node.func: node.args[0] for node in nodes[ast.Call] if node.args}
    names: set[_Name] = set()
    files: set[Path] = set()
    for node in nodes[ast.Name]:
        if imported.get(node.id) == _PROMPT:
            stem = getattr(first_arguments.get(node), "value", None)
            files.update((PACKAGE / _PROMPTS).glob(f"{stem if isinstance(stem, str) else '*'}.toml"))
        if node.id == "__file__":
            files |= _data_files(module.path, {constant.value for constant in nodes[ast.Constant]})
        elif node.id == "__path__":
            names |= {(f"{module.name}.{path.stem}", None) for path in module.path.parent.glob("[!_]*.py")}
        elif node.id in imported:
            names.add((imported[node.id][0], imported[node.id][1] or attributes.get(node)))
        elif node.id in module.defining:
            names.add((module.name, node.id))
    return names, files


def _data_files(source: Path, literals: set[object]) -> set[Path]:
    """Those that a statement names, or whose folder it names; failing that, all beside it. Prompts count one by one."""
    stage = PACKAGE / source.relative_to(PACKAGE).parts[0] if source.parent != PACKAGE else PACKAGE
    data = {path for path in stage.rglob("*") if path.is_file() and ".py" not in path.name and path.name[0] != "."}
    named = {path for path in data if path.name in literals} or {path for path in data if path.parent.name in literals}
    found = named or {path for path in data if path.parent == source.parent}
    return {path for path in found if path.parent != PACKAGE / _PROMPTS}
