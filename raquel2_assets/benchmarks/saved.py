"""Definitions that builds leave in the data folder, for the user to edit and for the UI to show."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import tomlkit
from pydantic import BaseModel, ValidationError

from raquel2_assets.benchmarks.definition import FORMAT, Definition, Vocabulary
from raquel2_assets.benchmarks.loading import BUILTIN, load_definition, parse_definition, read_toml
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.errors import UserError
from raquel2_assets.files import write_json, write_text
from raquel2_assets.hashing import content_id
from raquel2_assets.locations import expanded

_HEADER = """\
# Written by `raquel2 build`. Edit it, then build this file, or the same corpus again.
# Once it is edited, no build changes it. Checksum as written: {checksum}
"""
_STAMPED = re.compile(r".*\n#.*Checksum as written: (\w+)\n")


class _LastBuild(BaseModel):
    format: Literal[1] = 1
    overrides: Overrides


def saved_path(data: Path, name: str) -> Path:
    return data / "definitions" / f"{name}.toml"


def _saved_definitions(data: Path) -> dict[str, Path]:
    """By the benchmark's name: saved files, and the users' own that they link to."""
    saved = {path.stem: path for path in sorted((data / "definitions").glob("*.toml"))}
    for link in sorted((data / "definitions").glob("*.link")):
        text = link.read_text(encoding="utf-8", errors="replace").removesuffix("\n")
        saved[link.stem] = BUILTIN.get(text) or (link.parent / text).resolve()
    return saved


def definition_files(data: Path) -> dict[str, Path]:
    """Each known benchmark's definition file, by name. A user's file, if it exists, overrides a built-in one."""
    saved = _saved_definitions(data)
    return BUILTIN | {name: path for name, path in saved.items() if name not in BUILTIN or path.exists()}


def load_known(data: Path, path: Path, name: str | None) -> Definition:
    """Loads a definition. The relations in an unedited saved one are ignored, so that they are discovered again."""
    if path.resolve() != saved_path(data, path.stem).resolve() or not path.exists() or is_edited(path):
        return load_definition(path, name)
    table = {key: value for key, value in read_toml(path).items() if key not in ("entities", "relations")}
    return parse_definition(table | ({"name": name} if name else {}), path)


def last_overrides(data: Path, name: str) -> Overrides:
    """What the command line of its last build changed about a definition."""
    path = _overrides_path(data, name)
    try:
        last = _LastBuild.model_validate_json(path.read_bytes()).overrides
    except FileNotFoundError:
        return Overrides()
    except (OSError, ValidationError):
        raise UserError(f"{path} cannot be read. Delete it, or build {name} again.") from None
    source, facts = (given and (path.parent / given).resolve() for given in (last.source, last.facts))
    return replace(last, source=source, facts=facts)


def last_source(data: Path, name: str) -> Path | None:
    """The local corpus from which the benchmark was last built with this data folder."""
    with suppress(UserError, KeyError):
        found = last_overrides(data, name).source or load_definition(definition_files(data)[name], name).source.path
        return found and found.resolve()
    return None


def _portable(path: Path | str, data: Path) -> Path:
    """Relative to the saved definitions if it lies in the folder that holds `data`, so that the two move together."""
    place, folder = expanded(path).resolve(), (data / "definitions").resolve()
    return Path(os.path.relpath(place, folder)) if place.is_relative_to(folder.parent.parent) else place


def save_overrides(data: Path, name: str, overrides: Overrides) -> None:
    if overrides == Overrides():
        _overrides_path(data, name).unlink(missing_ok=True)
        return
    source, facts = (path and _portable(path, data) for path in (overrides.source, overrides.facts))
    last = _LastBuild(overrides=replace(overrides, source=source, facts=facts))
    write_json(last.model_dump(mode="json"), _overrides_path(data, name))


def _overrides_path(data: Path, name: str) -> Path:
    return saved_path(data, name).with_suffix(".overrides.json")


def link_definition(data: Path, name: str, path: Path) -> list[str]:
    """Returns what the user should be told."""
    if path.resolve() == saved_path(data, name).resolve() or path == BUILTIN.get(name):
        saved_path(data, name).with_suffix(".link").unlink(missing_ok=True)
        return []
    notes = _make_way(saved_path(data, name))
    # A built-in one by its name, since the package may move.
    place = path.stem if path in BUILTIN.values() else _portable(path, data)
    write_text(f"{place}\n", saved_path(data, name).with_suffix(".link"))
    return notes


def save_definition(data: Path, table: dict[str, Any], found: Vocabulary) -> list[str]:
    """`found` holds the relations that extraction added, and their kinds. Returns what the user should be told."""
    path = saved_path(data, table["name"])
    content: dict[str, Any] = {"format": FORMAT, **table, **found.model_dump(mode="json", exclude_defaults=True)}
    content["source"] = dict(content["source"])
    for holder, key in ((content, "facts"), (content["source"], "path")):
        if holder.get(key):
            holder[key] = _portable(holder[key], data).as_posix()
    body = "\n" + tomlkit.dumps(_without_unset(content))
    notes = _make_way(path)
    path.with_suffix(".link").unlink(missing_ok=True)
    write_text(_HEADER.format(checksum=content_id(body)) + body, path)
    return notes


def is_edited(path: Path) -> bool:
    if not path.exists():
        return False
    text = path.read_text(encoding="utf-8", errors="replace")
    stamp = _STAMPED.match(text)
    return not stamp or stamp[1] != content_id(text[stamp.end() :])


def _make_way(path: Path) -> list[str]:
    """Removes a saved definition whose name another takes. An edited one is kept as a backup."""
    if not is_edited(path):
        path.unlink(missing_ok=True)
        return []
    kept = path.replace(path.with_suffix(f".{content_id(path.read_bytes())[:8]}.bak"))
    return [f"The definition that you edited was not used, as another has its name. It is kept as {kept}."]


def _without_unset(table: dict[str, Any]) -> dict[str, Any]:
    set_keys = {key: value for key, value in table.items() if value is not None and value != []}
    return {key: _without_unset(value) if isinstance(value, dict) else value for key, value in set_keys.items()}
