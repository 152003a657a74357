"""What the UI shows of an asset."""

from typing import Any

import dagster as dg
import polars as pl

from raquel2_assets.assets.history import RUN
from raquel2_assets.assets.step import Made
from raquel2_assets.assets.storage import Receipt, Storage

_PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = 8
_LONGEST_CELL = 200
_MOST_REASONS = 15
_TABLES = ("preview", "rejected, by reason", "rejected, for example")


def describe(made: Made) -> dict[str, Any]:
    """As plain JSON, so that a reused asset can show it again."""
    described = {
        "dagster/row_count": made.table.height,
        "dagster/column_schema": {name: str(kind) for name, kind in made.table.schema.items()},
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


def shown(receipt: Receipt, storage: Storage, reused: bool) -> dict[str, Any]:
    """A table rather than Markdown, in which a corpus's text could turn into links and images."""
    metadata = dict(receipt.metadata)
    metadata["dagster/column_schema"] = dg.TableSchema.from_name_type_dict(metadata["dagster/column_schema"])
    metadata[RUN] = dg.MetadataValue.dagster_run(metadata[RUN])
    for label in _TABLES:
        if rows := metadata.pop(label, None):
            columns = dg.TableSchema.from_name_type_dict(dict.fromkeys(rows[0], "string"))
            metadata[label] = dg.MetadataValue.table([dg.TableRecord(row) for row in rows], columns)
    notes = {"notes": "\n".join(receipt.notes)} if receipt.notes else {}
    path = dg.MetadataValue.path(storage.folder / next(iter(receipt.files)))
    return {"path": path, "reused": reused, **notes, **metadata}
