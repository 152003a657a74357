"""Writing a review's marks into the benchmark's definition, with the user's comments and layout kept."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit
from tomlkit.items import AoT

from raquel2_assets.benchmarks.corrections import Correction
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.benchmarks.loading import BUILTIN, load_definition
from raquel2_assets.benchmarks.review import Review
from raquel2_assets.benchmarks.saved import definition_files, is_edited, load_known, saved_path
from raquel2_assets.errors import UserError
from raquel2_assets.files import decoded, replacing
from raquel2_assets.locations import asset_folder
from raquel2_assets.release.reader import ReleasedBenchmark
from raquel2_assets.release.review.marks import REASONS, SheetMarks, read_marks
from raquel2_assets.release.review.sample import named_fact

_HEADER = re.compile(r"^(?:[ \t]*(?:#.*)?\n)*[ \t]*\[(?!corrections\.)", re.M)
_COMMENT = re.compile(r"^[ \t]*#.*\n", re.M)
_FOUND_RELATIONS = re.compile(r"^\[(?:entities|relations)\b.*\n(?:[^\[\n].*\n)*", re.M)


@dataclass(frozen=True)
class Applied:
    marks: SheetMarks
    file: Path
    data: Path | None
    """The data folder that built the release, if it is here."""
    changed: bool


def apply_sheet(sheet: Path, benchmark: ReleasedBenchmark, folders: list[Path], file: Path | None = None) -> Applied:
    """`file` is the definition to change or to create (default: the one that one of the data `folders` knows)."""
    name = benchmark.name
    data = next((folder for folder in folders if _has_built(folder, benchmark)), None)
    base = definition_files(data).get(name) if data else None
    if file and file.suffix.lower() != ".toml":
        raise UserError(f"--definition {file} is no definition. Name a .toml file.")
    if file and file.exists():
        base = file
    if data is None and base is None and file and name in BUILTIN:
        base = BUILTIN[name]
    if base is None:
        raise UserError(
            f"Cannot find the definition of {name}. Name the data folder that built it with --data, "
            "or its .toml file with --definition."
        )
    is_builtin = base.resolve() in {path.resolve() for path in BUILTIN.values()}
    file = file or (saved_path(data, name) if data and is_builtin else base)
    if is_builtin and file.exists():
        raise UserError(f"{file} is built in, or not the one that was built. Name a new file with --definition.")
    is_new = not file.exists()
    if is_new and data and base == saved_path(data, name):
        # A build of the new file would take the saved one's name, and remove it.
        raise UserError(f"{name} is defined by {base}. Leave out --definition, or copy that file to {file} first.")
    definition = load_known(data, base, name) if data else load_definition(base, name)
    marks = read_marks(sheet, benchmark, definition)

    if is_new:
        extends = base.stem if is_builtin else os.path.relpath(base.resolve(), file.resolve().parent)
        before = tomlkit.dumps({"extends": extends, "name": name})
    else:
        before, _ = decoded(file.read_bytes(), file)
    text = before.replace("\r\n", "\n")
    if not is_new and not is_edited(file) and benchmark.entry.extractor in ("model", "both"):
        # Once the file is edited, the relations found would count as declared, and change the model's prompts.
        text = _FOUND_RELATIONS.sub(lambda table: re.sub(r"(?m)^(?=.)", "# ", table[0]), text)
    marked = _with_marks(text, marks, definition, file)
    if changed := is_new or marked != text:
        with replacing(file.resolve()) as temporary:
            temporary.write_text(marked, encoding="utf-8", newline="\r\n" if "\r\n" in before else "\n")
            load_definition(temporary, name)
        if data and file == saved_path(data, name):
            file.with_suffix(".link").unlink(missing_ok=True)
    return Applied(marks, file, data, changed)


def _has_built(data: Path, benchmark: ReleasedBenchmark) -> bool:
    """Whether this data folder built the benchmark. Facts are compared, since two corpora may share a name."""
    try:
        built = pl.read_parquet(asset_folder(data, benchmark.name) / "facts.parquet", columns=["fact_id"], glob=False)
    except (OSError, pl.exceptions.PolarsError):
        return False
    released = benchmark.facts().select("fact_id").collect()["fact_id"]
    return 2 * int(released.is_in(built["fact_id"].implode()).sum()) > len(released)


def _with_marks(text: str, marks: SheetMarks, definition: Definition, file: Path) -> str:
    """Each table is edited on its own, since tomlkit would gather scattered [[corrections]] and move their comments."""
    earlier = {named_fact(own): own for own in definition.corrections}
    added = [_table(new) for fact_id, new in sorted(marks.facts.items()) if new and fact_id not in earlier]
    changes = {
        fact_id: new
        for fact_id, new in marks.facts.items()
        if fact_id in earlier and (new is None or _differs(earlier[fact_id], new))
    }
    review = marks.added_to(definition.review)
    ending: dict[str, Any] = {"review": _review_table(review)} if review != definition.review else {}
    if not (added or changes or ending):
        return text
    parts = []
    for part in _split_tables(text if text.endswith("\n") else f"{text}\n"):
        document = tomlkit.parse(part)
        if "review" in document and ending:
            document["review"].update(ending.pop("review"))
        tables = document.get("corrections", [])
        for position, table in reversed(list(enumerate(tables))):
            if table.get("fact_id") not in changes:
                continue
            if new := changes.pop(table["fact_id"]):
                table.pop("replacement", None)
                table.update({key: value for key, value in _table(new).items() if key in ("reason", "replacement")})
            else:
                del tables[position]
        if "corrections" in document and not isinstance(tables, AoT):
            tables.extend(added)
            added = []
        is_removed = isinstance(tables, AoT) and not tables
        parts.append("".join(_COMMENT.findall(part)) if is_removed else tomlkit.dumps(document))
    for old in map(earlier.__getitem__, changes):
        raise UserError(
            f"The sheet disagrees with the correction of ({old.subject}, {old.relation}, {old.value}), which is not "
            f"one that a review wrote in {file}. Remove that correction, or the sheet's mark."
        )
    ending |= {"corrections": AoT([tomlkit.item(table) for table in added])} if added else {}
    return "".join(parts) + (f"\n{tomlkit.dumps(ending)}" if ending else "")


def _split_tables(text: str) -> Iterator[str]:
    """The text before the first table, then each table with the comments above it."""
    start = 0
    for header in _HEADER.finditer(text):
        # What looks like a header may lie within a string or an array.
        with suppress(tomllib.TOMLDecodeError):
            tomllib.loads(part := text[start : header.start()])
            start = header.start()
            yield part
    yield text[start:]


def _differs(old: Correction, new: Correction) -> bool:
    """A reason that the user rewrote in the file stays, unless the sheet has a note."""
    outcomes = [own.replacement and own.replacement.model_dump(exclude={"qa_indices"}) for own in (old, new)]
    is_noted = old.fact_id is not None and new.reason not in (old.reason, *REASONS.values())
    return outcomes[0] != outcomes[1] or is_noted


def _table(correction: Correction) -> dict[str, Any]:
    table = correction.model_dump(mode="json", exclude_defaults=True)
    if replacement := table.get("replacement"):
        table["replacement"] = tomlkit.inline_table()
        table["replacement"].update(replacement)
    return table


def _review_table(review: Review) -> dict[str, Any]:
    right = tomlkit.array()
    right.extend(review.right)
    return review.model_dump(exclude_none=True) | {"right": right.multiline(True)}
