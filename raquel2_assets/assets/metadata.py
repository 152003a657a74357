"""What the UI shows of an asset."""

import re
from typing import Any

import dagster as dg
import polars as pl

from raquel2_assets.assets.history import RUN
from raquel2_assets.assets.lineage import SCHEMA, column_sources
from raquel2_assets.assets.step import Made, Step
from raquel2_assets.assets.storage import Receipt, Storage
from raquel2_assets.checks.check import CheckResult

LOCATION = "raquel2_assets.definitions"
"""Dagster names a code location after its module."""

_PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = 8
_LONGEST_CELL = 200
_MOST_REASONS = 15
_TABLES = ("preview", "rejected, by reason", "rejected, for example")
_IF_WARNING = (
    "A warning on quality. The labels are right and the release is built; its card gives this figure. "
    "A small corpus falls short of several such checks."
)
_IF_BLOCKING = (
    "Nothing is built on this asset, and the release stays as it was. "
    "The metadata of this asset and of those before it says what was rejected, and why."
)


def describe(made: Made) -> dict[str, Any]:
    """As plain JSON, so that a reused asset can show it again."""
    described = {
        "dagster/row_count": made.table.height,
        # A struct's fields would take the page's whole width.
        SCHEMA: {name: re.sub(r"\({.*}\)", "", str(kind)) for name, kind in made.table.schema.items()},
        "preview": _first_rows(made.table, _PREVIEW_ROWS),
        **made.metadata,
    }
    if made.rejected is not None:
        described["rejected"] = made.rejected.height
        if made.rejected.height:
            reasons = made.rejected.group_by("reason").agg(rows=pl.len()).sort(["rows", "reason"], descending=True)
            described["rejected, by reason"] = _first_rows(reasons, _MOST_REASONS)
            described["rejected, for example"] = _first_rows(made.rejected, _PREVIEW_ROWS)
    return described


def _first_rows(table: pl.DataFrame, count: int) -> list[dict[str, str]]:
    rows = table[:count, :_PREVIEW_COLUMNS].iter_rows(named=True)
    return [{name: "" if cell is None else str(cell)[:_LONGEST_CELL] for name, cell in row.items()} for row in rows]


def shown(step: Step, receipt: Receipt, storage: Storage, reused: bool) -> dict[str, Any]:
    """A table rather than Markdown, in which a corpus's text could turn into links and images."""
    metadata, sources = dict(receipt.metadata), column_sources(step, receipt, storage)
    origins = {column: "From " + ", ".join(f"`{a}.{c}`" for a, c in found) for column, found in sources.items()}
    columns = [dg.TableColumn(name, kind, origins.get(name)) for name, kind in metadata[SCHEMA].items()]
    metadata[SCHEMA] = dg.TableSchema(columns)
    metadata["dagster/column_lineage"] = dg.TableColumnLineage(
        {
            column: [dg.TableColumnDep(dg.AssetKey([storage.benchmark, asset]), name) for asset, name in found]
            for column, found in sources.items()
        }
    )
    metadata[RUN] = dg.MetadataValue.dagster_run(metadata[RUN])
    for label in _TABLES:
        if rows := metadata.pop(label, None):
            schema = dg.TableSchema.from_name_type_dict(dict.fromkeys(rows[0], "string"))
            metadata[label] = dg.MetadataValue.table([dg.TableRecord(row) for row in rows], schema)
    if metadata.get("rejected"):
        metadata["rejected, all in"] = dg.MetadataValue.path(storage.table_path(f"{step.name}.rejected"))
    notes = {"notes": "\n".join(receipt.notes)} if receipt.notes else {}
    path = dg.MetadataValue.path(metadata.pop("folder", storage.folder / next(iter(receipt.files))))
    return {"path": path, "reused": reused, **notes, **metadata}


def way_on(benchmark: str) -> str:
    """Markdown, for the end of an asset's description."""
    return (
        "To run with other settings, Shift-click Materialize, and add `source`, `model`, `endpoints`, `forget` or "
        "`seed` below `data`.\n\n"
        f"To trace a `record_id`, a `fact_id` or a QA row (`qa:12`), launch the job "
        f"[explain](/locations/{LOCATION}/jobs/explain/playground), "
        f"or run `raquel2 explain RELEASE ID --benchmark {benchmark}`."
    )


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
