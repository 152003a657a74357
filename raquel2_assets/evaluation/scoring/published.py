"""A release with no manifest, in the columns of the published RAQUEL2 set. It may be a stranger's."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.queries.balance import CLASSES
from raquel2_assets.release.card import CARD, read_card, split_card
from raquel2_assets.release.layout import FACTS_CONFIG, SOURCE_CONFIG, split_name
from raquel2_assets.release.paths import inside
from raquel2_assets.sources.formats.records import stack
from raquel2_assets.sources.tables import read_table

_TABLE = re.compile(r"\.(parquet|(jsonl?|ndjson)(\.gz)?)$", re.IGNORECASE)
_SPLIT = re.compile(r"(?<![a-z])(?:un)?affected(?:[-_]dropped)?(?![a-z])")
_SOURCE = re.compile(r"source[-_]qa")
_LISTS = ("question_variants", "causal_fact_ids", "causal_fact_splits", "subjects", "options", "false_values")
_FLAGS = ("answer_is_concise", "in_balanced_set", "forget_dependent")


@dataclass
class Files:
    records: dict[Path, str] = field(default_factory=dict)
    """With the name of each one's split."""
    source_qa: list[Path] = field(default_factory=list)


def find_files(release: Path) -> dict[str, Files]:
    """By benchmark, as the card's `configs` list them, or else as their paths name them."""
    tables = sorted(
        Path(folder, name).relative_to(release).as_posix() for folder, name in _walk(release) if _TABLE.search(name)
    )
    carded = list(_by_card(release, tables))
    # A download may lack other benchmarks, the source QA and the dropped records, but not part of what is scored.
    present = {config for config, _, path in carded if path in tables}
    listed = [
        (config, split, path)
        for config, split, path in carded
        if path in tables or (config in present and split in CLASSES)
    ] or list(_by_path(release, tables))
    found: dict[str, Files] = defaultdict(Files)
    for config, split, path in listed:
        if not _SOURCE.fullmatch(config) and config != FACTS_CONFIG:
            found[config].records[inside(release, path)] = split
    sources = [(split, path) for config, split, path in listed if _SOURCE.fullmatch(config)]
    for name, files in found.items():
        own = re.compile(rf"(?<![a-z0-9]){re.escape(split_name(name).lower())}(?![a-z0-9])")
        named = [path for split, path in sources if own.search(split_name(split).lower())]
        lone = [path for _, path in sources] if len(found) == len(sources) == 1 else []
        files.source_qa = [inside(release, path) for path in named or lone]
    return dict(found)


def _walk(release: Path) -> Iterator[tuple[str, str]]:
    for folder, below, names in os.walk(release):
        below[:] = [name for name in below if not name.startswith((".", "__"))]
        yield from ((folder, name) for name in names if not name.startswith("."))


def _by_card(release: Path, tables: list[str]) -> Iterator[tuple[str, str, str]]:
    card = inside(release, CARD)
    if not card.exists():
        return
    header, _ = split_card(read_card(release))
    try:
        for config in header.get("configs") or ():
            for split, pattern in _patterns(config.get("data_files", "**")):
                whole = PurePosixPath(config.get("data_dir", ""), pattern).as_posix()
                inside(release, whole)
                # Only files that were found in the folder can match.
                shapes = (whole, whole.replace("**/", ""), f"{whole}/*")
                for path in [path for path in tables if any(fnmatchcase(path, shape) for shape in shapes)] or [whole]:
                    yield f"{config['config_name']:s}", path if split is None else f"{split:s}", path
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UserError(
            f"{card}: its header does not list `configs` as `datasets` reads them. Mend it, or remove the file."
        ) from None


def _patterns(data_files: Any) -> Iterator[tuple[str | None, str]]:
    if isinstance(data_files, dict):
        data_files = [{"split": split, "path": path} for split, path in data_files.items()]
    for entry in data_files if isinstance(data_files, list) else [data_files]:
        split, paths = (entry["split"], entry["path"]) if isinstance(entry, dict) else (None, entry)
        yield from ((split, path) for path in (paths if isinstance(paths, list) else [paths]))


def _by_path(release: Path, tables: list[str]) -> Iterator[tuple[str, str, str]]:
    """Such as tofu/affected-00000-of-00001.parquet, tofu_unaffected.jsonl and source-qa/tofu.parquet."""
    has_splits = any(_SPLIT.search(path.lower()) for path in tables)
    for path in tables:
        if _SOURCE.search(path.lower()):
            yield SOURCE_CONFIG, path, path
        elif split := _SPLIT.search(path.lower()):
            yield _name(path[: split.start()], release), split[0], path
        elif not has_splits and {"answer_values", "classification"} <= set(read_table(inside(release, path)).columns):
            yield _name(re.sub(r"-\d+-of-\d+", "", _TABLE.sub("", path)), release), "", path


def _name(path: str, release: Path) -> str:
    parts = [part.strip("-_. ") for part in path.split("/")]
    return [release.resolve().name, *(part for part in parts if part not in ("", "data", "train", "test"))][-1]


def read_records(files: Files, release: Path) -> pl.DataFrame:
    table = pl.concat([_records(path, split) for path, split in files.records.items()], how="diagonal")
    # The same record may be there as both Parquet and JSON Lines.
    table = table.unique(("record_id", "classification", "question", "answer"), keep="first", maintain_order=True)
    if repeated := table.filter(pl.col("record_id").is_duplicated())["record_id"].head(1).to_list():
        raise UserError(f"{release} has two records with the id '{repeated[0]}'. Keep one copy of each benchmark.")
    return table.select(column for column in table if column.null_count() < len(column))


def _records(path: Path, split: str) -> pl.DataFrame:
    table = read_table(path)
    table = table.with_columns(
        *(_lists(table[name], path) for name in _LISTS if name in table.columns),
        *(_results(table[name], path) for name in ("answer_values", "null_answer_values") if name in table.columns),
        *(pl.col(name).str.to_lowercase().is_in(["true", "1"]) for name in _FLAGS if name in table.columns),
    )

    def given(name: str) -> pl.Expr:
        return pl.col(name) if name in table.columns else pl.lit(None, pl.Boolean if name in _FLAGS else pl.String)

    named = _SPLIT.search(split.lower())
    by_split = pl.lit(re.split("[-_]", named[0])[0] if named else None, pl.String)
    by_flag = given("forget_dependent").replace_strict([True, False], CLASSES, default=None)
    label = given("classification").str.to_lowercase()
    table = table.with_columns(
        classification=pl.coalesce(pl.when(label.is_in(CLASSES)).then(label), by_split, by_flag),
        in_balanced_set=given("in_balanced_set").fill_null(True) & pl.lit("dropped" not in split),
        query_type=given("query_type").fill_null("unnamed"),
        answer=pl.coalesce(given("answer"), given("verbose_answer")),
    )
    for name in ("record_id", "question", "answer", "answer_values", "classification"):
        if table.schema.get(name) != pl.String:
            raise UserError(f"{path} has no text column '{name}', which scoring needs. Get the whole release.")
        if empty := table[name].is_null().arg_true().head(1).to_list():
            raise UserError(f"{path}, row {empty[0]} (counting from 0) has no {name}. Get the whole release.")
    used = (*_LISTS, *_FLAGS)
    return table.select(name for name, kind in table.schema.items() if kind == pl.String or name in used)


def _parsed(text: str, column: pl.Series, path: Path) -> list[Any]:
    try:
        if isinstance(value := json.loads(text), list):
            return value
    except (ValueError, RecursionError):
        pass
    raise UserError(f"{path}: {column.name} holds {text[:60]!r}, which is not a JSON list. Get the release again.")


def _lists(column: pl.Series, path: Path) -> pl.Series:
    """Stored as lists, or as JSON text."""
    if column.dtype == pl.List:
        return column
    lists = [text and [str(item) for item in _parsed(text, column, path)] for text in column]
    return pl.Series(column.name, lists, pl.List(pl.String))


def _results(column: pl.Series, path: Path) -> pl.Series:
    """JSON text of a list of rows, however it was stored."""

    def rows(cell: str | list[str]) -> list[Any]:
        if isinstance(cell, str):
            return [row if isinstance(row, list) else [row] for row in _parsed(cell, column, path)]
        return [_parsed(row, column, path) if row.startswith("[") else [row] for row in cell]

    texts = [None if cell is None else json.dumps(rows(cell), ensure_ascii=False) for cell in column.to_list()]
    return pl.Series(column.name, texts, pl.String)


def read_source_qa(files: Files) -> pl.DataFrame | None:
    table = stack([read_table(path) for path in files.source_qa])
    if any(table.schema.get(name) != pl.String for name in ("answer", "split")):
        return None
    texts = table.select(pl.col(pl.String))
    return texts.select(
        "split",
        pl.col("answer").fill_null(""),
        qa_index=pl.col("qa_index") if "qa_index" in texts.columns else pl.int_range(pl.len()),
        **{name: name if name in texts.columns else None for name in ("question", "paraphrased_question")},
    ).unique("qa_index", keep="first", maintain_order=True)
