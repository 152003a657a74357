import pytest

from raquel2_assets.queries import execution
from raquel2_assets.queries.execution import run_each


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
        ("SELECT * FROM range(20000)", "more than 10,000 rows"),
        ("SELECT nothing FROM facts", "nothing"),
    ],
)
def test_a_query_that_is_not_a_small_select_gives_its_problem(whole_town, sql, problem):
    assert problem in list(run_each(whole_town.databases[0], [sql]))[0]  # noqa: RUF015


def test_a_query_reads_no_file(whole_town, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (result,) = run_each(whole_town.databases[0], [f"SELECT content FROM read_text('{tmp_path}/private.txt')"])
    assert "Permission Error" in result


def test_a_query_that_does_not_end_is_stopped(whole_town, monkeypatch):
    monkeypatch.setattr(execution, "TIME_LIMIT_SECONDS", 0.2)
    (result,) = run_each(whole_town.databases[0], ["SELECT sum(hash(range)) FROM range(100000000000000)"])
    assert result == "it ran for more than 0.2 seconds"
