"""Writing files so that a reader, or a run that is killed, never leaves or sees half of one."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

_ROWS_A_GROUP = 20_000


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name beside `path`, which takes its place if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def write_json(content: Any, path: Path) -> None:
    write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", path)


def write_parquet(table: "pl.DataFrame", path: Path) -> None:
    """The same rows give the same bytes, in plain Arrow types that old versions of `datasets` read too."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def plain(given: pa.DataType) -> pa.DataType:
        if pa.types.is_large_list(given):
            return pa.list_(plain(given.value_type))
        if pa.types.is_struct(given):
            return pa.struct([(field.name, plain(field.type)) for field in given])
        return pa.string() if pa.types.is_large_string(given) else given

    schema = pa.schema([(field.name, plain(field.type)) for field in table.clear().to_arrow().schema])
    with replacing(path) as temporary, pq.ParquetWriter(temporary, schema, compression="zstd") as writer:
        for rows in table.iter_slices(_ROWS_A_GROUP):
            writer.write_table(rows.rechunk().to_arrow().cast(schema).combine_chunks())
