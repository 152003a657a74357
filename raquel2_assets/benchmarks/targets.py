"""What `raquel2 build` is given: a built-in name, a definition, or a corpus."""

import filecmp
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from raquel2_assets.benchmarks.definition import RESERVED_NAMES, Definition, Vocabulary
from raquel2_assets.benchmarks.loading import (
    BUILTIN,
    RELATION_SETS,
    load_definition,
    merge,
    parse_definition,
    read_toml,
)
from raquel2_assets.benchmarks.overrides import Overrides
from raquel2_assets.benchmarks.saved import (
    definition_files,
    is_edited,
    link_definition,
    load_known,
    save_definition,
    save_overrides,
    saved_path,
)
from raquel2_assets.english.text import fold
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.hashing import content_id
from raquel2_assets.locations import expanded

_HUB_DATASET = re.compile(r"hf://(?:datasets/)?([^/@]+/[^/@]+?)(?:@(.+?))?/?")


@dataclass(frozen=True)
class Target:
    definition: Definition
    file: Path
    """Where its definition is, or will be."""
    overrides: Overrides = field(default_factory=Overrides)
    """The overrides that were applied to its file to give `definition`."""
    unsaved: dict[str, Any] | None = None
    """The content of the file that is to be written for a corpus."""

    @property
    def path(self) -> Path | None:
        """Its definition file, unless it is built in."""
        return None if self.file in BUILTIN.values() else self.file

    def remember(self, data: Path, vocabulary: Vocabulary) -> list[str]:
        """After a build, make the benchmark known to the UI as it was built. Returns what the user should be told."""
        own = self.definition
        save_overrides(data, own.name, self.overrides)
        if self.unsaved is None:
            return link_definition(data, own.name, self.file)
        relations = {name: found for name, found in vocabulary.relations.items() if name not in own.relations}
        kinds = {name: kind for name, kind in vocabulary.entities.items() if name not in own.entities}
        return save_definition(data, self.unsaved, Vocabulary.model_construct(entities=kinds, relations=relations))


def resolve_targets(given: list[str], name: str | None, overrides: Overrides, data: Path) -> list[Target]:
    if name and len(given) > 1:
        raise UserError("--name can name only one benchmark. Build the targets one at a time.")
    targets = [_resolve(target, name, overrides, data, alone=len(given) == 1) for target in dict.fromkeys(given)]
    names = [target.definition.name for target in targets]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two targets would both be called '{repeated[0]}'. Build one of them alone, with --name.")
    return targets


def _resolve(target: str, name: str | None, overrides: Overrides, data: Path, alone: bool) -> Target:
    path = expanded(target)
    known = definition_files(data)
    if target in BUILTIN or path.suffix.lower() == ".toml" or (target in known and not path.exists()):
        file = known.get(target, path)
        # The review of a built-in benchmark is saved under the --name that it was built with.
        if name and is_edited(saved := saved_path(data, name)) and read_toml(saved).get("extends") == target:
            file = saved
        definition = load_known(data, file, name or (target if target in known else None))
        # Among several targets, --source is the local copy of those that come from the hub.
        own = overrides if alone or definition.source.repository else replace(overrides, source=None)
        return Target(own.apply(definition), file, own)
    if overrides.source and alone:
        raise UserError(f"{target} is the corpus itself, so --source has nothing to replace. Leave it out.")
    if dataset := _HUB_DATASET.fullmatch(target):
        source, stem = {"repository": dataset[1], "revision": dataset[2]}, dataset[1].partition("/")[2]
    elif path.exists():
        source, stem = {"path": str(path.resolve())}, path.resolve().name if path.is_dir() else path.stem
    elif path.suffix or len(path.parts) > 1:
        raise UserError(f"{target} does not exist. Check the path; a hub dataset is written hf://OWNER/NAME.")
    else:
        raise UserError(f"'{target}' is no file, folder or benchmark. {suggestion(target, known)}")
    return _corpus(source, name or _name_from(stem), replace(overrides, source=None), data)


def _corpus(source: dict[str, Any], name: str, overrides: Overrides, data: Path) -> Target:
    table = {"name": name, "include": list(RELATION_SETS), "source": source}
    fresh, path = parse_definition(table, Path("--name")), saved_path(data, name)
    if not is_edited(path):
        return Target(overrides.apply(fresh), path, unsaved=merge(table, overrides.as_table()))
    edited = load_definition(path)
    old, new = edited.source.path, fresh.source.path
    if old and new and old != new and _has_moved(old, new):
        overrides = replace(overrides, source=new)
    elif (old or edited.source.repository) != (new or fresh.source.repository):
        raise UserError(
            f"{path}, which you edited, is the definition of {old or edited.source.repository}, so nothing was built. "
            "Give this corpus a --name; or, if it is the same one, correct [source] there."
        )
    return Target(overrides.apply(edited), path, overrides)


def _has_moved(old: Path, new: Path) -> bool:
    return old.name == new.name if not old.exists() else old.is_file() and filecmp.cmp(old, new, shallow=False)


def _name_from(stem: str) -> str:
    name = re.sub(r"[^a-z0-9_]+", "-", fold(stem)).strip("-_")[:60] or "corpus"
    if not fold(stem).isascii():
        # Two stems in another script would otherwise come to one name.
        name += f"-{content_id(stem)[:6]}"
    return f"{name}-corpus" if name.replace("_", "-") in (*RESERVED_NAMES, *BUILTIN) else name
