"""Reading definitions from TOML."""

import tomllib
import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from raquel2_assets.benchmarks.cues import Cues
from raquel2_assets.benchmarks.definition import FORMAT, Definition
from raquel2_assets.benchmarks.relations import Relation
from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.files import decoded
from raquel2_assets.locations import expanded

BUILTIN = {path.stem: path for path in sorted((Path(__file__).parent / "builtin").glob("*.toml"))}
RELATION_SETS = {path.stem: path for path in sorted((Path(__file__).parent / "relation_sets").glob("*.toml"))}
MAX_DEFINITION_BYTES = 10_000_000
_FORGET_KEYS = {"forget", "forget_subjects"}


def built_in_relations(relations: Mapping[str, Relation]) -> dict[str, str]:
    """The relations that have the cues of a built-in one, each with the name of its relation set."""
    own = _built_in_cues()
    return {name: own[name][0] for name, relation in relations.items() if name in own and relation.cues == own[name][1]}


def unedited_built_in_relations(relations: Mapping[str, Relation]) -> set[str]:
    """The relations that are exactly as a relation set has them."""
    tables = (read_toml(path)["relations"] for path in RELATION_SETS.values())
    return {name for table in tables for name, own in table.items() if relations.get(name) == Relation(**own)}


@cache
def _built_in_cues() -> dict[str, tuple[str, Cues]]:
    tables = ((name, read_toml(path)["relations"]) for name, path in RELATION_SETS.items())
    return {name: (set_name, Cues(**own["cues"])) for set_name, table in tables for name, own in table.items()}


def load_definition(path: Path, name: str | None = None) -> Definition:
    """Read a benchmark's file. Paths in it are relative to the file."""
    return parse_definition({"name": path.stem, **_read_extended(path), **({"name": name} if name else {})}, path)


def _read_extended(path: Path, extending: tuple[Path, ...] = ()) -> dict[str, Any]:
    """The file's content, laid over that of the definition which it extends. Relation sets and corrections add up."""
    own = read_toml(path)
    if (given := own.pop("extends", None)) is None:
        return own
    if not isinstance(given, str) or not (given in BUILTIN or given.lower().endswith(".toml")):
        raise UserError(f"{path}: extends: name a built-in benchmark or a .toml. {suggestion(str(given), BUILTIN)}")
    base_path = (BUILTIN.get(given) or path.parent / expanded(given)).resolve()
    if base_path in (extending := (*extending, path.resolve())):
        raise UserError(f"{path}: extends: {given} leads back to this file. Remove one `extends`.")
    base = _read_extended(base_path, extending)
    base.pop("name", None)
    source, own_source = base.get("source"), own.get("source")
    for table, key in ((base, "facts"), (source, "path")):
        if isinstance(table, dict) and isinstance(table.get(key), str):
            table[key] = str(base_path.parent / expanded(table[key]))
    # As on the command line, a new forget set replaces that of a built-in layout, and subjects add up in any other.
    if isinstance(source, dict) and isinstance(own_source, dict) and own_source.keys() & _FORGET_KEYS:
        if source.get("layout", "file") != "file":
            base["source"] = {key: value for key, value in source.items() if key not in _FORGET_KEYS}
        elif "forget_subjects" in source.keys() & own_source.keys():
            own_source["forget_subjects"] = _listed(source["forget_subjects"]) + _listed(own_source["forget_subjects"])
    if "extractor" in own:
        base.pop("facts", None)
    added = {
        key: _listed(base[key]) + _listed(own[key]) for key in ("include", "corrections") if key in base and key in own
    }
    return merge(base, own) | added


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def parse_definition(table: dict[str, Any], path: Path) -> Definition:
    """Validate the content of the definition at `path`, laid over the relation sets that it includes."""
    own = dict(table)
    includes = own.pop("include", [])
    if "source" not in own:
        raise UserError(
            f'{path} has no [source] table. Add one that says where the corpus is: path = "corpus.csv". '
            'Or start from another benchmark, with a first line such as: extends = "tofu".'
        )
    if own.get("format", FORMAT) != FORMAT:
        raise UserError(f"{path} has format = {own['format']!r}, and this version reads format = {FORMAT}.")
    if isinstance(own.get("corrections"), dict):
        raise UserError(f"{path}: write [[corrections]], with double brackets, above each correction.")
    merged: dict[str, Any] = {}
    for name in _listed(includes):
        if str(name) not in RELATION_SETS:
            raise UserError(f"{path}: include: no relation set '{name}'. {suggestion(str(name), RELATION_SETS)}")
        merged = merge(merged, read_toml(RELATION_SETS[name]))
    try:
        definition = Definition.model_validate(merge(merged, own))
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}") from None

    def anchored(given: Path | None) -> Path | None:
        return given and (path.parent / expanded(given)).resolve()

    source = definition.source.model_copy(update={"path": anchored(definition.source.path)})
    folder = anchored(Path(definition.reader)) if definition.reader else None
    reader = str(folder) if folder and folder.is_dir() else definition.reader
    return definition.model_copy(update={"source": source, "facts": anchored(definition.facts), "reader": reader})


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_DEFINITION_BYTES:
            raise UserError(f"{path} is over {MAX_DEFINITION_BYTES:,} bytes, too large for a definition.")
        raw = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    # Some Windows editors save UTF-16 or a code page; TOML itself allows only UTF-8.
    text, _ = decoded(raw, path)
    try:
        # Normalized as a corpus is, so that names in the two match.
        return tomllib.loads(unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " "))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None


def merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key; any other value replaces the one beneath it."""
    merged = dict(base)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merge(merged[key], value) if both_tables else value
    return merged
