"""How messages and notes point at rows."""

import polars as pl

from raquel2_assets.plurals import counted

_SPANS_SHOWN = 8


def row_label(where: object, position: int, question: str | None) -> str:
    """A row in a message. Its question finds it in any format, where a number alone may not."""
    return f"{where}, row {position} (counting from 0{f': {question[:60]!r}' if question else ''})"


def listed_rows(rows: pl.Series, unit: str = "row") -> str:
    """How many rows are marked, and which: "5 rows (0-3, 17)"."""
    runs = rows.rle().struct.unnest().with_columns(end=pl.col("len").cum_sum()).filter("value")
    spans = [
        f"{end - length}" if length == 1 else f"{end - length}-{end - 1}"
        for length, end in runs.select("len", "end").head(_SPANS_SHOWN).iter_rows()
    ]
    count, more = int(rows.sum()), ", ..." if runs.height > _SPANS_SHOWN else ""
    return counted(count, unit) + (f" ({', '.join(spans)}{more})" if count else "")
