"""Between Polars tables and Python values."""

from collections.abc import Iterable, Sequence
from itertools import islice

import polars as pl
import pyarrow as pa

_ROWS_AT_ONCE = 20_000


def table_of(rows: Iterable[Sequence[object]], schema: pl.Schema) -> pl.DataFrame:
    """In pieces, to keep few rows as Python objects; and through PyArrow, which reads nested lists far faster."""
    empty, remaining = pl.DataFrame(schema=schema), iter(rows)
    arrow_schema, pieces = empty.to_arrow().schema, [empty]
    while piece := list(islice(remaining, _ROWS_AT_ONCE)):
        columns = zip(zip(*piece, strict=True), arrow_schema.types, strict=True)
        pieces.append(pl.DataFrame(pa.table([pa.array(cells, kind) for cells, kind in columns], schema=arrow_schema)))
    return pl.concat(pieces)


def counts_of(column: pl.Series) -> dict[str, int]:
    """How often each value stands in the column, in the order of the values."""
    return dict(column.value_counts().sort(column.name).iter_rows())
