"""A release with no manifest, in the columns of the published RAQUEL2 set. It may be a stranger's."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.queries.balance import CLASSES
from raquel2_assets.release.card import CARD, read_card, split_card
from raquel2_assets.release.layout import SOURCE_CONFIG, split_name
from raquel2_assets.release.paths import inside
from raquel2_assets.sources.formats.records import stack
from raquel2_assets.sources.tables import read_table

_TABLE = re.compile(r"\.(parquet|(jsonl?|ndjson)(\.gz)?)$", re.IGNORECASE)
_SPLIT = re.compile(r"(un)?affected(_dropped)?")
_LISTS = ("question_variants", "causal_fact_ids", "causal_fact_splits", "subjects", "options", "false_values")
_FLAGS = ("answer_is_concise", "in_balanced_set")


@dataclass
class Files:
    records: dict[Path, str] = field(default_factory=dict)
    """With the name of each one's split."""
    source_qa: list[Path] = field(default_factory=list)


def find_files(release: Path) -> dict[str, Files]:
    """By benchmark, as the card's `configs` list them. With no such list, they are BENCHMARK/SPLIT.parquet or .jsonl.

    `load_dataset` would follow a stranger's card to any path or host, and copy the facts into its cache.
    """
    by_path = sorted(path.relative_to(release) for path in release.glob("*/*") if _TABLE.search(path.name))
    listed = list(_by_card(release)) or [(path.parent.name, _TABLE.sub("", path.name), str(path)) for path in by_path]
    listed_files = [(config, split, inside(release, path)) for config, split, path in listed]
    # A download may lack other benchmarks, the source QA and the dropped records, but not part of what is scored.
    present = {config for config, split, path in listed_files if _SPLIT.fullmatch(split) and path.exists()}
    found: dict[str, Files] = defaultdict(Files)
    for config, split, path in listed_files:
        if config in present and _SPLIT.fullmatch(split) and (split in CLASSES or path.exists()):
            found[config].records[path] = split
    for name, files in found.items():
        own = (SOURCE_CONFIG, split_name(name))
        files.source_qa = [
            path for config, split, path in listed_files if (config, split_name(split)) == own and path.exists()
        ]
    return dict(found)


def _by_card(release: Path) -> Iterator[tuple[str, str, str]]:
    card = inside(release, CARD)
    if not card.exists():
        return
    header, _ = split_card(read_card(release))
    try:
        for config in header.get("configs") or ():
            for split, pattern in _patterns(config["data_files"]):
                whole = PurePosixPath(config.get("data_dir", ""), pattern).as_posix()
                inside(release, whole)
                for path in sorted(str(path.relative_to(release)) for path in release.glob(whole)) or [whole]:
                    yield f"{config['config_name']:s}", f"{split:s}", path
    except (AttributeError, KeyError, TypeError, ValueError, NotImplementedError):
        raise UserError(
            f"{card}: its header does not list `configs` with each split's `data_files`. Fix it, or remove the file."
        ) from None


def _patterns(data_files: Any) -> Iterator[tuple[str, str]]:
    splits = data_files.items() if isinstance(data_files, dict) else ((own["split"], own["path"]) for own in data_files)
    for split, paths in splits:
        yield from ((split, path) for path in (paths if isinstance(paths, list) else [paths]))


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

    table = table.with_columns(
        classification=pl.lit(split.removesuffix("_dropped")),
        in_balanced_set=given("in_balanced_set").fill_null(True) & pl.lit("dropped" not in split),
        query_type=given("query_type").fill_null("unnamed"),
        answer=pl.coalesce(given("answer"), given("verbose_answer")),
    )
    for name in ("record_id", "question", "answer", "answer_values"):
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
