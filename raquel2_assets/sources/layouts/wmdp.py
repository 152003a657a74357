"""WMDP's biology and chemistry questions as the forget set, and MMLU subjects as the retain set."""

from pathlib import Path

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources.layouts.assembly import divided, joined, read_rows
from raquel2_assets.sources.layouts.part import (
    HubPart,
    Part,
    Parts,
    Reading,
    entries,
    existing_folder,
    local_parts,
    named_tables,
    tables_in,
)

FORGET_CONFIGS = ("wmdp-bio", "wmdp-chem")
_SPLIT = "test"
_NOT_SUBJECTS = ("all", "auxiliary_train")
_CSV_HEADER = ("question", "a", "b", "c", "d", "answer")
"""MMLU's original files have no header."""


def locate(source: Source) -> Parts:
    """By config: those of WMDP first, then the MMLU subjects."""
    if source.path is not None:
        return _local(source.path, source.retain.configs if source.retain else ())
    if not (retain := source.retain) or not retain.configs:
        raise UserError("[source.retain] names no MMLU subject. List them under `configs`, or pass --source.")
    return {
        **{config: [HubPart(source.hub_name, source.revision, config, _SPLIT)] for config in FORGET_CONFIGS},
        **{config: [HubPart(retain.repository, retain.revision, config, _SPLIT)] for config in retain.configs},
    }


def read(source: Source, parts: Parts) -> Reading:
    pieces = [
        read_rows(part, source).labelled(split="forget" if config in FORGET_CONFIGS else "retain", config=config)
        for config in parts
        for part in parts[config]
    ]
    rows = joined(pieces)
    counts = rows.table.group_by("config", maintain_order=True).len().iter_rows()
    rows.notes.append(f"Rows read: {', '.join(f'{config} {count:,}' for config, count in counts)}.")
    rows.notes.extend(f"{config} is not in the local copy." for config in FORGET_CONFIGS if config not in parts)
    return divided(rows, source)


def _local(root: Path, wanted: tuple[str, ...]) -> Parts:
    existing_folder(root, "wmdp/ and mmlu/")
    forget = {config: found for config in FORGET_CONFIGS if (found := _config(root, "wmdp", config))}
    if not forget:
        raise UserError(
            f"{root} has no wmdp/wmdp-bio/test.* and no wmdp/wmdp-chem/test.*. "
            "Point --source at a folder that holds copies of both datasets, as wmdp/ and mmlu/."
        )
    names = {entry.name for entry in entries(root / "mmlu") if entry.is_dir()}
    names |= {file.stem.lower().removesuffix("_test") for file in tables_in(root / "mmlu")}
    names = {name for name in names if name not in _NOT_SUBJECTS and not name.endswith(("_dev", "_val"))}
    retain = {name: found for name in sorted(names) if (found := _config(root, "mmlu", name))}
    if not retain:
        raise UserError(
            f"{root} has no MMLU subject, so the retain set is empty. "
            "Put each there as mmlu/SUBJECT_test.csv or mmlu/SUBJECT/test.*."
        )
    # A whole copy of MMLU gives the same corpus as the hub.
    if wanted and set(wanted) <= set(retain):
        retain = {name: retain[name] for name in wanted}
    return forget | retain


def _config(root: Path, dataset: str, config: str) -> list[Part]:
    folder = root / dataset
    files = (
        named_tables(folder / config, _SPLIT) or named_tables(folder, f"{config}_test") or named_tables(folder, config)
    )
    return local_parts(root, files, _CSV_HEADER)
