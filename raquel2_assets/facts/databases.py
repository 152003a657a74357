"""The two DuckDB files: aligned has every fact, null lacks those that only the forget set states."""

import hashlib
import os
from pathlib import Path
from typing import Any, Literal

import duckdb
import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.files import replacing

Side = Literal["aligned", "null"]
SIDES: tuple[Side, Side] = ("aligned", "null")
_TYPES = {
    **dict.fromkeys(("fact_id", "subject", "relation", "value"), "VARCHAR"),
    "number": "DOUBLE",
    "qa_indices": "BIGINT[]",
}
COLUMNS = tuple(_TYPES)

# With sorted rows, small groups let a single query skip nearly all of a large table.
# DuckDB's default storage version is its own, which no DuckDB 1.x opens.
_FILE_OPTIONS = "ROW_GROUP_SIZE 4096, STORAGE_VERSION 'v1.0.0'"
# A database may come from a stranger, and so may the SQL that is run on it.
_SEALED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "memory_limit": "4GB",
    "temp_directory": "",
    "lock_configuration": True,
}
# A view or a generated column is SQL in place of rows, an index may contradict its table, and a macro changes what a
# function means. So these queries call no function that the file could have defined.
_STORED_COLUMNS = """
SELECT schema_name, table_name, column_name, data_type, column_default
FROM system.main.duckdb_columns() WHERE NOT internal ORDER BY column_index
"""
_OTHER_OBJECTS = """
SELECT function_name FROM system.main.duckdb_functions() WHERE NOT internal
UNION ALL SELECT index_name FROM system.main.duckdb_indexes()
UNION ALL SELECT view_name FROM system.main.duckdb_views() WHERE NOT internal
UNION ALL SELECT type_name FROM system.main.duckdb_types() WHERE NOT internal
UNION ALL SELECT constraint_type FROM system.main.duckdb_constraints()
"""


def facts_of(side: Side, facts: pl.DataFrame) -> pl.DataFrame:
    kept = facts if side == "aligned" else facts.filter(pl.col("split") != "forget")
    return kept.select(COLUMNS).sort("relation", "subject", "value")


def write_database(table: pl.DataFrame, path: Path) -> None:
    # A writer locks its file against every reader, so it gets a file of its own.
    with replacing(path) as temporary, duckdb.connect(config={"threads": 1}) as connection:
        connection.register("given", table.to_arrow())
        location = str(temporary).replace("'", "''")
        try:
            connection.execute(f"ATTACH '{location}' AS written ({_FILE_OPTIONS})")
            connection.execute("CREATE TABLE written.facts AS SELECT * FROM given")
            # DETACH would do this too, but hides a failure.
            connection.execute("CHECKPOINT written")
            connection.execute("DETACH written")
        finally:
            log_of(temporary).unlink(missing_ok=True)


def storage_version(database: Path) -> int:
    """From the file's header. DuckDB 1.0 writes 64."""
    with database.open("rb") as file:
        return int.from_bytes(file.read(20)[12:], "little")


def log_of(database: Path) -> Path:
    """Changes that DuckDB has yet to put into the file. It applies them whenever the file is opened."""
    return database.with_name(f"{database.name}.wal")


def open_database(path: Path, threads: int | None = None) -> duckdb.DuckDBPyConnection:
    """Read-only, with no access to other files, the network or extensions."""
    # DuckDB would take a relative path such as md:name for a service, and another kind of file for an extension's.
    file = path.resolve()
    for log in (log_of(path), log_of(file)):
        if os.path.lexists(log):
            raise UserError(f"{log} holds changes to the database. Close the program that has it open, or move it.")
    with file.open("rb") as opened:
        if opened.read(12)[8:] != b"DUCK":
            raise UserError(f"{path} is not a DuckDB database.")
    try:
        return duckdb.connect(str(file), read_only=True, config=({"threads": threads} if threads else {}) | _SEALED)
    except duckdb.Error as error:
        raise UserError(f"Cannot open {path}: {error}") from None


def read_database(path: Path, foreign: bool = False) -> pl.DataFrame:
    """One that is `foreign` may have been made by anyone, and must hold the table of facts and nothing else."""
    with open_database(path) as connection:
        try:
            if foreign:
                _require_only_facts(connection, path)
            return pl.DataFrame(connection.sql("SELECT * FROM facts ORDER BY relation, subject, value").pl())
        except duckdb.Error as error:
            raise UserError(f"Cannot read {path}: {error}") from None


def _require_only_facts(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    if other := connection.execute(_OTHER_OBJECTS).fetchone():
        raise UserError(f"{path} holds a view, macro, index, type or constraint ({other[0]}), which no build writes.")
    expected = [("main", "facts", name, kind, None) for name, kind in _TYPES.items()]
    if connection.execute(_STORED_COLUMNS).fetchall() != expected:
        raise UserError(f"{path} has other tables or columns than a build writes.")


def content_sha256(table: pl.DataFrame) -> str:
    """DuckDB does not promise the same bytes for the same rows, so a database is known by its rows."""
    return hashlib.sha256(table.write_ndjson().encode()).hexdigest()
