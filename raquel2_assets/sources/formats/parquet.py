"""Parquet, and the Arrow tables that the hub gives."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from raquel2_assets.errors import UserError
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.records import table_from_records

# Small, since a few stored bytes can unpack to a long value in every row.
BATCH_ROWS = 256


def read_parquet(path: Path) -> pl.DataFrame:
    try:
        with pq.ParquetFile(path) as file:
            about = file.metadata
            limits.check_shape(about.num_rows, about.num_columns, path)
            limits.check_bytes(sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)), path)
            return table_from_arrow(file.iter_batches(BATCH_ROWS), path)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise UserError(f"{path} is not a readable Parquet file ({error}). Export it again.") from None


def table_from_arrow(batches: Iterable[Any], where: object) -> pl.DataFrame:
    def records() -> Iterable[object]:
        size = 0
        for batch in batches:
            size += batch.nbytes
            limits.check_bytes(size, where)
            yield from batch.to_pylist()

    return table_from_records(((f"row {number}", record) for number, record in enumerate(records())), where)
