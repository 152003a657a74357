"""Each asset's cache key, apart from its upstream assets: a hash of code, settings and outside files."""

import json
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.facts.extract import chosen_extractor
from raquel2_assets.hashing import content_id, file_sha256
from raquel2_assets.llm.reader import reader_identity
from raquel2_assets.sources.documents import documents_fingerprint, reads_documents
from raquel2_assets.sources.layouts.part import LocalPart
from raquel2_assets.sources.load import source_fingerprint

STAGE_OF = {
    "articles": "sources",
    "source_qa": "sources",
    "paraphrases": "wording",
    "facts": "facts",
    "aligned_db": "facts",
    "null_db": "facts",
    "candidate_queries": "queries",
    "labelled_records": "queries",
    "question_variants": "wording",
    "balanced_splits": "queries",
    "release": "release",
}
"""Each asset, upstream first, with the package that makes it. Edits to later `_STAGES` do not make it stale."""

_PACKAGE = Path(__file__).parents[1]
_STAGES = ("sources", "facts", "phrasing", "queries", "wording", "release", "evaluation", "cli")
"""In the order of their imports: none uses a later one."""


def asset_version(asset: str, definition: Definition, release: Path, ask_hub: bool = True) -> str:
    """A hash of the asset's code and settings. Raises `UserError` or `OSError` if the source cannot be read."""
    model = definition.model.reply_settings if definition.model and uses_model(asset, definition) else None
    inputs = json.dumps([_inputs(asset, definition, release, ask_hub), model], sort_keys=True, default=str)
    return content_id(code_hash(without=_STAGES[_STAGES.index(STAGE_OF[asset]) + 1 :]), inputs)


def code_version(asset: str, definition: Definition, release: Path) -> str:
    """What Dagster compares, to show an asset as unsynced. Loading the graph must neither fail nor use the network."""
    try:
        return asset_version(asset, definition, release, ask_hub=False)
    except (UserError, OSError):
        return "unreadable"


def _inputs(asset: str, definition: Definition, release: Path, ask_hub: bool) -> object:
    """The settings and outside files on which the asset depends."""
    source, sizes = definition.source, definition.sizes
    match asset:
        case "articles" | "source_qa":
            documents, files = from_documents(definition), None
            if (source.path or ask_hub) and documents == (asset == "articles"):
                files = documents_fingerprint(source) if documents else source_fingerprint(source)
            # Not the path: a copy of the same files elsewhere gives the same rows.
            return source.model_dump(exclude={"path"}), sizes.forget_qa, sizes.retain_qa, documents, files
        case "facts":
            vocabulary = definition.vocabulary.model_dump(exclude_defaults=True)
            corrections = [correction.model_dump() for correction in definition.corrections]
            extractor = chosen_extractor(definition), definition.discover_relations, facts_file_hash(definition)
            return vocabulary, corrections, extractor, reader_identity(definition.reader)
        case "candidate_queries":
            return definition.seed, sizes.scale, sizes.unaffected_ratio
        case "question_variants" | "balanced_splits":
            return definition.seed
        case "release":
            return portable(definition), facts_file_hash(definition), release
    return None


def uses_model(asset: str, definition: Definition) -> bool:
    if definition.model is None:
        return False
    if asset == "source_qa":
        return from_documents(definition)
    if asset == "facts":
        return chosen_extractor(definition) in ("model", "both")
    return asset in ("paraphrases", "question_variants")


def from_documents(definition: Definition) -> bool:
    return reads_documents(definition.source, has_model=definition.model is not None)


def facts_file_hash(definition: Definition) -> str | None:
    return LocalPart(definition.facts.name, definition.facts).identity() if definition.facts else None


def portable(definition: Definition) -> dict[str, Any]:
    """The definition without local paths and server addresses, which do not affect the output and may be private."""
    vocabulary = definition.vocabulary.model_dump(mode="json", exclude_defaults=True)
    left_out: dict[str, Any] = dict.fromkeys(("facts", "model", "entities", "relations"), True) | {"source": {"path"}}
    model = {"model": definition.model.reply_settings if definition.model else None}
    reader = {"reader": reader_identity(definition.reader)} if definition.reader else {}
    return definition.model_dump(mode="json", exclude=left_out) | model | reader | vocabulary


@cache
def code_hash(without: tuple[str, ...] = ()) -> str:
    """A hash of this package's files outside the folders in `without`, and of the Python and library versions."""
    # Built-in benchmarks are data, which `_inputs` covers. Editing one should not make the others stale.
    left_out = tuple(f"{folder}/" for folder in (*without, "benchmarks/builtin"))
    files = (f"{path} {sha256}" for path, sha256 in _package_files().items() if not path.startswith(left_out))
    return content_id(sys.version_info[:2], _library_versions(), *files)


@cache
def _package_files() -> dict[str, str]:
    # Skips hidden files, such as an editor's swap files, and bytecode.
    paths = sorted(path for path in _PACKAGE.rglob("[!.]*.*") if "__pycache__" not in path.parts and path.is_file())
    return {path.relative_to(_PACKAGE).as_posix(): file_sha256(path) for path in paths}


@cache
def _library_versions() -> dict[str, str]:
    versions = {}
    with suppress(PackageNotFoundError):
        for name in (re.split(r"[^\w.-]", line)[0] for line in requires("raquel2-assets") or () if ";" not in line):
            with suppress(PackageNotFoundError):
                versions[name] = version(name)
    return versions
