"""Parquet, and the Arrow files that `datasets` saves."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.records import table_from_records
from raquel2_assets.sources.names import column_key

_BATCH_ROWS = 1024


def read_parquet(path: Path) -> pl.DataFrame:
    try:
        with pq.ParquetFile(path) as file:
            about = file.metadata
            limits.check_shape(about.num_rows, about.num_columns, path)
            sizes = [about.row_group(n).total_byte_size for n in range(about.num_row_groups)]
            limits.check_bytes(sum(sizes), path)
            # A value is stored once however often it repeats, so each row may unpack to the size of its whole group.
            batch_rows = min(_BATCH_ROWS, 1 + limits.MAX_FILE_BYTES // max([1, *sizes]))
            return _table(file.iter_batches(batch_rows), file.schema_arrow, path)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UserError(f"{path} is not a readable Parquet file ({error}). Export it again.") from None


def read_arrow(path: Path) -> pl.DataFrame:
    try:
        with pa.memory_map(str(path)) as file:
            batches = pa.ipc.open_stream(file)
            return _table(batches, batches.schema, path)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UserError(f"{path} is not a readable Arrow file ({error}). Save it again.") from None


def _table(batches: Iterable[Any], schema: pa.Schema, where: object) -> pl.DataFrame:
    def records() -> Iterable[object]:
        size = 0
        for batch in batches:
            size += batch.nbytes
            limits.check_bytes(size, where)
            yield from batch.to_pylist()

    table = table_from_records(((f"row {number}", record) for number, record in enumerate(records())), where)
    return table.with_columns(
        pl.col(column).replace({str(number): str(name) for number, name in enumerate(names)})
        for column, names in _class_labels(schema).items()
        if table.schema.get(column) == pl.String
    )


def _class_labels(schema: pa.Schema) -> dict[str, list[str]]:
    """`datasets` stores a ClassLabel as a number, and its names in the file's metadata."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"].items()
        labels = {name: kind for name, kind in features if isinstance(kind, dict) and kind.get("_type") == "ClassLabel"}
        return {column_key(name): list(kind["names"]) for name, kind in labels.items()}
    except (TypeError, LookupError, AttributeError):
        return {}
