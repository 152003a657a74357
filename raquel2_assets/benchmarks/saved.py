"""Definitions that builds leave in the data folder, for the user to edit and for the UI to show."""

import re
from pathlib import Path
from typing import Any

import tomlkit

from raquel2_assets.benchmarks.definition import FORMAT, Vocabulary
from raquel2_assets.files import write_text
from raquel2_assets.hashing import content_id

_HEADER = """\
# Written by `raquel2 build`. Edit it, then build this file, or the same corpus again.
# Once it is edited, no build changes it. Checksum as written: {checksum}
"""
_STAMPED = re.compile(r".*\n#.*Checksum as written: (\w+)\n")


def saved_path(data: Path, name: str) -> Path:
    return data / "definitions" / f"{name}.toml"


def saved_definitions(data: Path) -> dict[str, Path]:
    """By the benchmark's name: saved files, and the users' own that they link to."""
    saved = {path.stem: path for path in sorted((data / "definitions").glob("*.toml"))}
    links = sorted((data / "definitions").glob("*.link"))
    return saved | {link.stem: Path(link.read_text(encoding="utf-8").removesuffix("\n")) for link in links}


def link_definition(data: Path, name: str, path: Path) -> list[str]:
    """Returns what the user should be told."""
    if path.resolve() == saved_path(data, name).resolve():
        return []
    notes = _make_way(saved_path(data, name))
    write_text(f"{path.resolve()}\n", saved_path(data, name).with_suffix(".link"))
    return notes


def save_definition(data: Path, table: dict[str, Any], found: Vocabulary) -> list[str]:
    """`found` holds the relations that extraction added, and their kinds. Returns what the user should be told."""
    path = saved_path(data, table["name"])
    content = {"format": FORMAT, **table, **found.model_dump(mode="json", exclude_defaults=True)}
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
    """A user's edits are kept, even when another corpus takes the name."""
    if not is_edited(path):
        path.unlink(missing_ok=True)
        return []
    kept = path.replace(path.with_suffix(f".{content_id(path.read_bytes())[:8]}.bak"))
    return [f"The definition that you edited was not used, as it names another source. It is kept as {kept}."]


def _without_unset(table: dict[str, Any]) -> dict[str, Any]:
    set_keys = {key: value for key, value in table.items() if value is not None and value != []}
    return {key: _without_unset(value) if isinstance(value, dict) else value for key, value in set_keys.items()}
