"""Opening a Parquet file that may be damaged, or made to exhaust memory."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from raquel2_assets.errors import UserError, first_line
from raquel2_assets.release.layout import ADDED_LATER, NULLABLE

# A table may unpack to this much, and so many times its size. Those of the built-in benchmarks grow about tenfold.
FREE_BYTES = 256 * 10**6
MOST_GROWTH = 100

_BYTES_A_VALUE = 16
_CELL = r'(?:"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"|-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null)'  # noqa: E501
_ROW = rf"\[ *{_CELL}(?: *, *{_CELL})* *\]"
_RESULT = rf"^\[ *(?:{_ROW}(?: *, *{_ROW})*)? *\]$"


def scan_table(path: Path, schema: pl.Schema) -> pl.LazyFrame:
    """The columns of `schema`. The file is read through once, so that no later query on it fails."""
    most = min(FREE_BYTES + MOST_GROWTH * path.stat().st_size, psutil.virtual_memory().total)
    too_large = UserError(
        f"{path} unpacks to more than {most // 10**6:,} MB, which is too much for a file of its size."
    )
    try:
        if _declared_bytes(path) > most:
            raise too_large
        table = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        found = table.collect_schema()
        schema = pl.Schema({name: kind for name, kind in schema.items() if name in found or name not in ADDED_LATER})
        if wrong := [name for name, kind in schema.items() if found.get(name) != kind]:
            raise _damaged(path, f"its column {wrong[0]} is missing or of another type")
        # A long text that is stored once and used in every row does not show in the file's own sizes.
        if table.select(pl.sum_horizontal(_text_bytes(schema))).collect(engine="streaming").item() > most:
            raise too_large
        faults = table.select(_faults(schema)).collect(engine="streaming").row(0, named=True)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, pa.ArrowException, OSError, ValueError) as error:
        if isinstance(error, FileNotFoundError | PermissionError):
            raise
        raise _damaged(path, first_line(error)) from None
    if fault := next((fault for fault, is_there in faults.items() if is_there), None):
        raise _damaged(path, fault)
    return table.select(schema.names())


def _damaged(path: Path, problem: str) -> UserError:
    return UserError(f"{path} is damaged: {problem}. Build the release again, or fetch it again.")


def _declared_bytes(path: Path) -> int:
    with path.open("rb") as file:
        footer = pq.read_metadata(file)
    groups = map(footer.row_group, range(footer.num_row_groups))
    columns = (group.column(at) for group in groups for at in range(group.num_columns))
    stored = sum(column.total_uncompressed_size + _BYTES_A_VALUE * column.num_values for column in columns)
    return int(max(stored, _BYTES_A_VALUE * footer.num_rows))


def _text_bytes(schema: pl.Schema) -> Iterator[pl.Expr]:
    for name, kind in schema.items():
        if kind in (pl.String, pl.List(pl.String)):
            texts = pl.col(name).explode() if kind.is_nested() else pl.col(name)
            yield texts.str.len_bytes().cast(pl.Int64).sum()


def _faults(schema: pl.Schema) -> Iterator[pl.Expr]:
    for name, kind in schema.items():
        column = pl.col(name)
        is_null = column.is_null()
        if isinstance(kind, pl.List):
            is_null |= column.list.drop_nulls().list.len() < column.list.len()
        yield (is_null.sum() > (pl.len() if name in NULLABLE else 0)).alias(f"its column {name} has empty cells")
        if name.endswith("answer_values"):
            yield (~column.str.contains(_RESULT)).any().alias(f"its column {name} is not a JSON list of rows")
