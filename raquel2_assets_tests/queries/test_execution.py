from itertools import islice
from types import SimpleNamespace

import duckdb
import pytest

from raquel2_assets.facts.databases import open_database
from raquel2_assets.queries import execution
from raquel2_assets.queries.execution import NOT_RUN, run_each, work_laps

ENDLESS = "WITH RECURSIVE up(step) AS (SELECT 1::HUGEINT UNION ALL SELECT step + 1 FROM up) SELECT max(step) FROM up"


def test_results_come_in_the_order_of_their_queries(whole_town):
    assert list(run_each(whole_town.databases[0], [f"SELECT {at}" for at in range(250)])) == [
        [[at]] for at in range(250)
    ]


@pytest.mark.parametrize(
    ("sql", "problem"),
    [
        ("DELETE FROM facts", "not a single SELECT"),
        ("SELECT 1; SELECT 2", "not a single SELECT"),
        ("SET memory_limit = '100GB'", "not a single SELECT"),
        ("PRAGMA version", "not a single SELECT"),
        ("", "not a single SELECT"),
        ("SELEC", "not SQL"),
        ("SELECT (SELECT 1 FROM enable_logging())", "table function"),
        ("SELECT unnest(range(20000))", "more than 10,000 rows"),
        ("SELECT repeat('x', 2000000)", "1,000,000 characters"),
        ("SELECT nothing FROM facts", "nothing"),
    ],
)
def test_a_query_that_is_not_a_small_select_gives_its_problem(whole_town, sql, problem):
    found, following = run_each(whole_town.databases[0], [sql, """SELECT '"type":"TABLE_FUNCTION"'"""])
    assert problem in found
    assert following == [['"type":"TABLE_FUNCTION"']]


def test_a_query_reads_no_file(whole_town, tmp_path):
    (tmp_path / "private.csv").write_text("private")
    (result,) = run_each(whole_town.databases[0], [f"SELECT * FROM '{tmp_path}/private.csv'"])
    assert "Permission Error" in result


@pytest.mark.parametrize(
    "sql",
    [
        "FROM read_text('FOLDER/private.txt')",
        "COPY facts TO 'FOLDER/out.csv'",
        "ATTACH 'FOLDER/new.duckdb'",
        "LOAD 'FOLDER/private.txt'",
        "SET temp_directory = 'FOLDER'",
        "SET memory_limit = '100GB'",
        "DELETE FROM facts",
    ],
)
def test_the_connection_is_sealed_whatever_gets_past_the_parser(whole_town, tmp_path, sql):
    (tmp_path / "private.txt").write_text("private")
    with open_database(whole_town.databases[0]) as connection:
        with pytest.raises(duckdb.Error, match=r"disabled|locked|read-only"):
            connection.execute(sql.replace("FOLDER", str(tmp_path))).fetchall()
        assert connection.execute("SELECT current_setting('temp_directory')").fetchall() == [("",)]
    assert [path.name for path in tmp_path.iterdir()] == ["private.txt"]


def test_a_query_that_does_not_end_is_stopped_and_is_the_last(whole_town, monkeypatch):
    monkeypatch.setattr(execution, "TIME_LIMIT_SECONDS", 0.2)
    assert (
        list(run_each(whole_town.databases[0], [ENDLESS] * 50)) == ["it ran for more than 0.2 seconds"] + [NOT_RUN] * 49
    )


def test_time_without_a_core_counts_a_tenth_and_a_suspension_a_second(monkeypatch):
    # Working, working on four cores, waiting for a core, and suspended.
    walls, cpus = iter([0, 0, 0.5, 1, 1.5, 3600]), iter([0, 0, 0.5, 2.5, 2.5, 2.5])
    monkeypatch.setattr(execution, "time", SimpleNamespace(monotonic=walls.__next__))
    assert list(islice(work_laps(cpus.__next__), 5)) == [0, 0.5, 0.5, 0.05, 1]


def test_many_slow_queries_run_out_of_time_together(whole_town, monkeypatch):
    monkeypatch.setattr(execution, "TIME_LIMIT_SECONDS", 0.1)
    monkeypatch.setattr(execution, "SECONDS_A_QUERY", 0.0)
    results = list(run_each(whole_town.databases[0], ["SELECT sleep_ms(100)"] * 100))
    assert results[-1] == NOT_RUN
