"""Running queries one at a time, as a user would. It shares no SQL with labelling, so it can check it."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import duckdb

from raquel2_assets.facts.databases import open_database

Result = list[list[object]]

TIME_LIMIT_SECONDS = 10.0
"""For one query. All of them together get this, and SECONDS_A_QUERY for each. Ours take milliseconds."""
SECONDS_A_QUERY = 0.05
NOT_RUN = "it was not run, as the queries before it took too long"

# Both times grow by their own length for each so many bytes of the database.
_BYTES_A_DOUBLING = 10 * 10**6
_MOST_ROWS = 10_000
_MOST_CHARACTERS = 10**6
_QUERIES_A_TASK = 100
_SECONDS_BETWEEN_LOOKS = 0.05
_LONGEST_LAP_SECONDS = 1.0
_WEIGHT_OF_WAITING = 0.1
# Inside a SELECT, it is table functions that name files, run other SQL and change settings, and our queries need none.
_OBJECTIONS = """
SELECT CASE
    WHEN tree ->> 'error_type' = 'parser' THEN 'it is not SQL: ' || (tree ->> 'error_message')
    WHEN json_array_length(tree, 'statements') IS DISTINCT FROM 1 THEN 'it is not a single SELECT'
    WHEN contains(tree, '"type":"TABLE_FUNCTION"') THEN 'it calls a table function'
END
FROM (SELECT json_serialize_sql(unnest($1::VARCHAR[]), skip_null := true, skip_empty := true) AS tree)
"""


def run_each(database: Path, queries: Sequence[str]) -> Iterator[Result | str]:
    """Each query's sorted rows, or the problem that it met, in order and on all cores.

    A stranger's queries need `release.resource_limits` around this, since DuckDB cannot stop every query.
    """
    scale = 1 + database.stat().st_size // _BYTES_A_DOUBLING
    each_limit = TIME_LIMIT_SECONDS * scale
    total_limit = each_limit + SECONDS_A_QUERY * scale * len(queries)
    running: dict[duckdb.DuckDBPyConnection, float] = {}
    finished, out_of_time, elapsed = threading.Event(), threading.Event(), 0.0

    def run(chunk: Sequence[str]) -> list[Result | str]:
        if out_of_time.is_set():
            return [NOT_RUN] * len(chunk)
        with connection.cursor() as cursor:
            results: list[Result | str] = []
            for query, (objection,) in zip(chunk, cursor.execute(_OBJECTIONS, [list(chunk)]).fetchall(), strict=True):
                running[cursor] = elapsed
                try:
                    results.append(objection or (NOT_RUN if out_of_time.is_set() else _run(cursor, query)))
                except duckdb.InterruptException:
                    results.append(f"it ran for more than {each_limit:g} seconds")
                finally:
                    del running[cursor]
            return results

    def watch() -> None:
        nonlocal elapsed
        laps = work_laps(time.process_time)
        while not finished.wait(_SECONDS_BETWEEN_LOOKS):
            elapsed += next(laps)
            slow = [cursor for cursor, started in list(running.items()) if elapsed - started > each_limit]
            if slow or elapsed > total_limit:
                out_of_time.set()
            for cursor in slow:
                with suppress(duckdb.ConnectionException):
                    cursor.interrupt()

    chunks = (queries[start : start + _QUERIES_A_TASK] for start in range(0, len(queries), _QUERIES_A_TASK))
    # DuckDB releases the interpreter while it plans and runs, so threads use every core.
    with open_database(database, threads=1) as connection, ThreadPoolExecutor(_cores() + 1) as pool:
        pool.submit(watch)
        try:
            for results in pool.map(run, chunks):
                yield from results
        finally:
            out_of_time.set()
            finished.set()


def work_laps(cpu_seconds: Callable[[], float]) -> Iterator[float]:
    """The seconds that count against a limit, since the lap before. Take a lap several times a second.

    Time without a core counts little, or sound work would fail on a busy machine; but it counts, or work that only
    sleeps would never end. A long gap means that we were suspended.
    """
    wall, cpu = time.monotonic(), cpu_seconds()
    while True:
        passed, used = time.monotonic() - wall, cpu_seconds() - cpu
        wall, cpu = wall + passed, cpu + used
        yield min(max(used, passed * _WEIGHT_OF_WAITING), passed, _LONGEST_LAP_SECONDS)


def _run(cursor: duckdb.DuckDBPyConnection, query: str) -> Result | str:
    try:
        rows = cursor.execute(query).fetchmany(_MOST_ROWS + 1)
    except duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        return str(error).partition("\n")[0][:300]
    if len(rows) > _MOST_ROWS or len(repr(rows)) > _MOST_CHARACTERS:
        return f"it gives more than {_MOST_ROWS:,} rows or {_MOST_CHARACTERS:,} characters"
    return in_order([*map(list, rows)])


def in_order(rows: Result) -> Result:
    return sorted(rows, key=repr)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
