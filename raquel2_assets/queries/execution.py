"""Running queries one at a time, as a user would. It shares no SQL with labelling, so it can check it."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb

from raquel2_assets.facts.databases import open_database

Result = list[list[object]]

TIME_LIMIT_SECONDS = 30.0
_MOST_ROWS = 10_000
_QUERIES_A_TASK = 100


def run_each(database: Path, queries: Sequence[str]) -> Iterator[Result | str]:
    """Each query's sorted rows, or the error that it met, in order and on all cores."""
    running: dict[duckdb.DuckDBPyConnection, float] = {}
    finished = threading.Event()

    def run(chunk: Sequence[str]) -> list[Result | str]:
        with connection.cursor() as cursor:
            results = []
            for query in chunk:
                running[cursor] = time.monotonic()
                results.append([] if finished.is_set() else _run(cursor, query))
            del running[cursor]
            return results

    def watch() -> None:
        while not finished.wait(TIME_LIMIT_SECONDS / 10):
            for cursor, started in list(running.items()):
                if time.monotonic() - started > TIME_LIMIT_SECONDS:
                    cursor.interrupt()

    chunks = (queries[start : start + _QUERIES_A_TASK] for start in range(0, len(queries), _QUERIES_A_TASK))
    # DuckDB releases the interpreter while it plans and runs, so threads use every core.
    with open_database(database, threads=1) as connection, ThreadPoolExecutor(_cores() + 1) as pool:
        pool.submit(watch)
        try:
            for results in pool.map(run, chunks):
                yield from results
        finally:
            finished.set()


def _run(cursor: duckdb.DuckDBPyConnection, query: str) -> Result | str:
    try:
        statements = cursor.extract_statements(query)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            return "it is not a single SELECT"
        rows = cursor.execute(statements[0]).fetchmany(_MOST_ROWS + 1)
    except duckdb.InterruptException:
        return f"it ran for more than {TIME_LIMIT_SECONDS:g} seconds"
    except duckdb.Error as error:
        return str(error).partition("\n")[0]
    return f"it gives more than {_MOST_ROWS:,} rows" if len(rows) > _MOST_ROWS else in_order([*map(list, rows)])


def in_order(rows: Result) -> Result:
    return sorted(rows, key=repr)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
