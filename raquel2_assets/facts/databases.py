"""The two DuckDB files: aligned has every fact, null lacks those that only the forget set states."""

import hashlib
from pathlib import Path
from typing import Any, Literal

import duckdb
import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.files import replacing

Side = Literal["aligned", "null"]
SIDES: tuple[Side, Side] = ("aligned", "null")
COLUMNS = ("fact_id", "subject", "relation", "value", "number", "qa_indices")

# With sorted rows, small groups let a single query skip nearly all of a large table.
_ROW_GROUP_SIZE = 4096
# A database may come from a stranger, and so may the SQL that is run on it.
_SEALED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "memory_limit": "4GB",
    "temp_directory": "",
}


def facts_of(side: Side, facts: pl.DataFrame) -> pl.DataFrame:
    kept = facts if side == "aligned" else facts.filter(pl.col("split") != "forget")
    return kept.select(COLUMNS).sort("relation", "subject", "value")


def write_database(table: pl.DataFrame, path: Path) -> None:
    # A writer locks its file against every reader, so it gets a file of its own.
    with replacing(path) as temporary, duckdb.connect(config={"threads": 1}) as connection:
        connection.register("given", table.to_arrow())
        location = str(temporary).replace("'", "''")
        connection.execute(f"ATTACH '{location}' AS written (ROW_GROUP_SIZE {_ROW_GROUP_SIZE})")
        connection.execute("CREATE TABLE written.facts AS SELECT * FROM given")
        connection.execute("DETACH written")


def open_database(path: Path, threads: int | None = None) -> duckdb.DuckDBPyConnection:
    """Read-only, with no access to other files, the network or extensions."""
    settings = _SEALED | ({"threads": threads} if threads else {})
    try:
        return duckdb.connect(str(path), read_only=True, config=settings)
    except duckdb.Error as error:
        raise UserError(f"Cannot open {path}: {error}") from None


def read_database(path: Path) -> pl.DataFrame:
    with open_database(path) as connection:
        return pl.DataFrame(
            connection.sql(f"SELECT {', '.join(COLUMNS)} FROM facts ORDER BY relation, subject, value").pl()
        )


def content_sha256(table: pl.DataFrame) -> str:
    """DuckDB does not promise the same bytes for the same rows, so a database is known by its rows."""
    return hashlib.sha256(table.write_ndjson().encode()).hexdigest()
