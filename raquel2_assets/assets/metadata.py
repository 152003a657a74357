"""What the UI shows of an asset: its metadata, its checks, its progress and errors in the user's input."""

import re
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import dagster as dg
import polars as pl

from raquel2_assets import progress
from raquel2_assets.assets.storage import RUN, CacheEntry, Storage
from raquel2_assets.assets.versions import STAGE_OF
from raquel2_assets.checks.check import CheckResult
from raquel2_assets.errors import UserError, user_message

USER_ERROR = "what to do"
"""The metadata label under which a failed step carries a message for the user."""

_SCHEMA, _PREVIEW, _REASONS = "dagster/column_schema", "preview", "rejected, by reason"
_FIRST_COLUMNS = ("record_id", "fact_id", "qa_index", "question", "answer", "classification")
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _MAX_CELL_LENGTH, _MAX_REASONS = 5, 8, 200, 15
_SECONDS_BETWEEN_LOGS = 15
_IF_WARNING = "A warning on quality. The labels are right and the release is built; its card gives this figure."
_IF_BLOCKING = (
    "Nothing is built on this asset, and the release stays as it was. "
    "The metadata of this asset and of those before it says what was rejected, and why."
)


def describe(table: pl.DataFrame, rejected: pl.DataFrame | None, storage: Storage) -> dict[str, Any]:
    """Row count, schema, preview and rejections, as plain JSON that the cache entry can store."""
    columns = list(dict.fromkeys([*(name for name in _FIRST_COLUMNS if name in table.columns), *table.columns]))
    rows = table.head(_PREVIEW_ROWS).select(columns[:_PREVIEW_COLUMNS]).iter_rows(named=True)
    described = {
        "dagster/row_count": table.height,
        # A struct's fields would take the page's whole width.
        _SCHEMA: {name: re.sub(r"\({.*}\)", "", str(kind)) for name, kind in table.schema.items()},
        _PREVIEW: [{name: _cell(cell) for name, cell in row.items()} for row in rows],
    }
    if rejected is not None:
        described |= {"rejected": rejected.height, _REASONS: _reasons(rejected, storage)}
    return described


def _reasons(rejected: pl.DataFrame, storage: Storage) -> list[dict[str, str]]:
    """The commonest reasons for rejection, each with an example and the text of that example's QA row."""
    examples = rejected.group_by("reason").agg(pl.all().first(), _count=pl.len())
    examples = examples.sort(["_count", "reason"], descending=True).head(_MAX_REASONS)
    if examples.height and "qa_index" in examples.columns and "question" not in examples.columns:
        qa = storage.table("source_qa").select(
            "qa_index", "question", "answer", pl.col("quality_flags").list.join(", ")
        )
        examples = examples.join(qa, on="qa_index", how="left", maintain_order="left")
    return [
        {
            "reason": _cell(row.pop("reason")),
            "rows": _cell(row.pop("_count")),
            "for example": " | ".join(f"{name}: {text}" for name, cell in row.items() if (text := _cell(cell))),
        }
        for row in examples.iter_rows(named=True)
    ]


def _cell(value: object) -> str:
    return "" if value is None else str(value)[:_MAX_CELL_LENGTH]


def to_dagster(asset: str, entry: CacheEntry, storage: Storage, reused: bool) -> dict[str, Any]:
    """The entry's metadata in Dagster's types. It uses no Markdown, where corpus text could become links or images."""
    metadata, sources = dict(entry.metadata), _column_sources(asset, entry, storage)
    origins = {column: "From " + ", ".join(f"`{a}.{c}`" for a, c in found) for column, found in sources.items()}
    metadata[_SCHEMA] = dg.TableSchema(
        [dg.TableColumn(name, kind, origins.get(name)) for name, kind in metadata[_SCHEMA].items()]
    )
    metadata["dagster/column_lineage"] = dg.TableColumnLineage(
        {
            column: [dg.TableColumnDep(dg.AssetKey([storage.benchmark, other]), name) for other, name in found]
            for column, found in sources.items()
        }
    )
    metadata[RUN] = dg.MetadataValue.dagster_run(entry.run_id)
    for label in (_PREVIEW, _REASONS):
        if rows := metadata.pop(label, None):
            schema = dg.TableSchema.from_name_type_dict(dict.fromkeys(rows[0], "string"))
            metadata[label] = dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema)
    if metadata.get("rejected"):
        metadata["rejected, all in"] = dg.MetadataValue.path(storage.table_path(f"{asset}.rejected"))
    if entry.notes:
        metadata["notes"] = "\n".join(entry.notes)
    path = metadata.pop("folder", storage.folder / next(iter(entry.files)))
    return metadata | {"reused": reused, "path": dg.MetadataValue.path(path)}


def _column_sources(asset: str, entry: CacheEntry, storage: Storage) -> dict[str, list[tuple[str, str]]]:
    """Each column's sources, as (asset, column): from lineage.toml, or else the latest input with that column."""
    inputs = storage.entries(name for name in reversed(STAGE_OF) if name in entry.upstream)
    read = [(name, column) for name, other in inputs.items() for column in other.metadata[_SCHEMA]]
    listed = _lineage().get(asset, {})
    sources = {
        column: [source for source in read if ".".join(source) in listed[column]]
        if column in listed
        else [source for source in read if source[1] == column][:1]
        for column in entry.metadata[_SCHEMA]
    }
    return {column: found for column, found in sources.items() if found}


@cache
def _lineage() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("lineage.toml").read_text(encoding="utf-8"))


def check_result(check: CheckResult) -> dg.AssetCheckResult:
    advice = {} if check.passed else {"what it means": _IF_BLOCKING if check.blocking else _IF_WARNING}
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=check.passed,
        severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
        # It may quote the corpus, and as Markdown it could have the browser fetch an image.
        description=check.figures.replace("![", "! ["),
        metadata={"figures": check.figures, **advice},
    )


def as_code_block(text: str) -> str:
    """Markdown in which no text can close the fence, and so turn into links or images."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


@contextmanager
def reporting(context: dg.AssetExecutionContext | dg.OpExecutionContext) -> Iterator[None]:
    """Sends progress to the run's log, and turns a user's mistake into a failure with no traceback."""
    last = time.monotonic()

    def log(label: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LOGS:
            context.log.info(f"{label}: {done:,} of {total:,}")
            last = time.monotonic()

    try:
        with nullcontext() if progress.is_heard() else progress.listening(log):
            yield
    except (UserError, OSError) as error:
        message = user_message(error)
        raise dg.Failure(message, metadata={USER_ERROR: message}, allow_retries=False) from None
