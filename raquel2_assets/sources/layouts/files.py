"""A user's corpus: one table, a folder with forget.* and retain.*, or a hub dataset."""

import re
from pathlib import Path

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources.layouts.assembly import divided, joined, read_rows
from raquel2_assets.sources.layouts.part import (
    HubPart,
    LocalPart,
    Parts,
    Reading,
    entries,
    local_parts,
    named_tables,
    stem_of,
    tables_in,
)
from raquel2_assets.sources.names import SPLITS

# As published datasets name their files: forget10.json, retain_qa.jsonl, unlearn_train.json.
_SUFFIX = r"(?:[ _-]?(?:\d+|set|qa|data|train))*"
_FILE_NAMES = {
    "forget": re.compile(f"(?:forget|unlearn){_SUFFIX}"),
    "retain": re.compile(f"ret(?:ain|ention){_SUFFIX}"),
}


def locate(source: Source) -> Parts:
    if (folder := source.path) is None:
        return {"all": [HubPart(source.hub_name, source.revision, source.config, source.split)]}
    if not folder.is_dir():
        return {"all": [LocalPart(folder.name, folder)]}
    parts = {split: local_parts(folder, _tables_of(folder, split)) for split in SPLITS}
    # One dataset that `save_to_disk` wrote.
    if not any(parts.values()) and (saved := named_tables(folder, "data") or named_tables(folder, "train")):
        return {"all": local_parts(folder, saved)}
    if missing := [f"{split}.*" for split, found in parts.items() if not found]:
        raise UserError(
            f"{folder} has no {' and no '.join(missing)}. "
            "A folder needs both, such as forget.csv and retain.csv; or name one table in place of the folder."
        )
    return parts


def _tables_of(folder: Path, split: str) -> list[Path]:
    if found := named_tables(folder, split):
        return found
    stems = {re.sub(r"-\d+-of-\d+.*", "", stem_of(entry)) for entry in entries(folder)}
    named = {stem: named_tables(folder, stem) for stem in sorted(stems) if _FILE_NAMES[split].fullmatch(stem)}
    named = {stem: files for stem, files in named.items() if files}
    if len(named) > 1:
        raise UserError(f"{folder} has several {split} sets ({', '.join(named)}). Keep only one of them there.")
    return next(iter(named.values()), [])


def read(source: Source, parts: Parts) -> Reading:
    if "all" in parts or source.path is None:
        return divided(joined([read_rows(part, source) for part in parts["all"]]), source)
    rows = joined([read_rows(part, source).in_split(split, part) for split in parts for part in parts[split]])
    used = [part.name for found in parts.values() for part in found]
    others = [file.name for file in tables_in(source.path) if file.name not in (*used, "dataset_dict.json")]
    if others:
        rows.notes.append(f"Only {' and '.join(used)} are read, not {', '.join(others[:10])}.")
    return divided(rows, source)
