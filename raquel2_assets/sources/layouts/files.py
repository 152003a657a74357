"""A user's corpus: one table, a folder with forget.* and retain.*, or a hub dataset."""

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources.layouts.assembly import divided, joined, read_rows
from raquel2_assets.sources.layouts.part import HubPart, LocalPart, Parts, Reading, local_parts, named_tables, tables_in
from raquel2_assets.sources.names import SPLITS


def locate(source: Source) -> Parts:
    if source.path is None:
        return {"all": [HubPart(source.hub_name, source.revision, source.config, source.split)]}
    if not source.path.is_dir():
        return {"all": [LocalPart(source.path.name, source.path)]}
    parts = {split: local_parts(source.path, named_tables(source.path, split)) for split in SPLITS}
    if missing := [f"{split}.*" for split, found in parts.items() if not found]:
        raise UserError(
            f"{source.path} has no {' and no '.join(missing)}. "
            "A folder needs both, such as forget.csv and retain.csv; or name one table in place of the folder."
        )
    return parts


def read(source: Source, parts: Parts) -> Reading:
    if "all" in parts or source.path is None:
        return divided(read_rows(parts["all"][0], source), source)
    rows = joined([read_rows(part, source).labelled(split=split) for split in parts for part in parts[split]])
    used = {part.name for found in parts.values() for part in found}
    if others := [file.name for file in tables_in(source.path) if file.name not in used]:
        rows.notes.append(f"Only forget.* and retain.* are read, not {', '.join(others[:10])}.")
    if source.forget or source.forget_subjects:
        rows.notes.append("The forget set is the one chosen below, whichever file a row stands in.")
    return divided(rows, source)
