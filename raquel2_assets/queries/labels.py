"""Labels: each template runs once on each database, for all of its arguments together."""

from pathlib import Path

import duckdb
import polars as pl

from raquel2_assets.facts.databases import open_database
from raquel2_assets.progress import track
from raquel2_assets.queries.schema import CANDIDATES, LABELS
from raquel2_assets.queries.slices import record_stated_in, slices
from raquel2_assets.queries.sql import correlated, parameters_of

# A result is the JSON text of its sorted rows. Its fingerprint and the record's id are SHA-256 prefixes.
_RESULTS = """
SELECT place, '[' || string_agg(cells, ',' ORDER BY cells) || ']' AS result, count(*) AS row_count
FROM (SELECT given.place, json_array({columns})::VARCHAR AS cells FROM given, LATERAL ({query}) AS found({columns}))
GROUP BY place
"""
_LABELS = """
SELECT
    left(sha256(sql_query || chr(31) || aligned), 16) AS record_id,
    CASE WHEN aligned = "null" THEN 'unaffected' ELSE 'affected' END AS classification,
    left(sha256(aligned), 16) AS aligned_fingerprint,
    left(sha256("null"), 16) AS null_fingerprint
FROM results
"""


def label_candidates(
    queries: pl.DataFrame, templates: pl.DataFrame, facts: pl.DataFrame, aligned: Path, null: Path
) -> pl.DataFrame:
    """The CANDIDATES with their LABELS, row for row."""
    kinds = templates.unique("template_name", maintain_order=True)
    by_template = (
        queries.select("template_name", "arguments").with_row_index("place").partition_by("template_name", as_dict=True)
    )
    found: dict[Path, list[pl.DataFrame]] = {aligned: [], null: []}
    with open_database(aligned) as aligned_connection, open_database(null) as null_connection:
        for name, sql, styles in track(
            kinds.select("template_name", "sql", "answer_styles").iter_rows(), "Labelling", kinds.height
        ):
            arguments = [pl.col("arguments").list.get(at).alias(key) for at, key in enumerate(parameters_of(sql))]
            given = by_template[name,].select("place", *arguments).to_arrow()
            columns = ", ".join(f"cell{at}" for at in range(len(styles)))
            batch = _RESULTS.format(query=correlated(sql, "given"), columns=columns)
            for path, connection in ((aligned, aligned_connection), (null, null_connection)):
                connection.register("given", given)
                found[path].append(connection.sql(batch).pl())

    before, after = (_in_order(found[path], queries.height) for path in (aligned, null))
    with duckdb.connect() as connection:
        results = {"sql_query": queries["sql_query"], "aligned": before["result"], "null": after["result"]}
        connection.register("results", pl.DataFrame(results).to_arrow())
        labels = connection.sql(_LABELS).pl()
    return queries.with_columns(
        *labels,
        *slices(queries["causal_fact_ids"], facts),
        record_stated_in(facts),
        answer_values=before["result"],
        null_answer_values=after["result"],
        aligned_row_count=before["row_count"],
        null_row_count=after["row_count"],
    ).select(*LABELS, *CANDIDATES)


def _in_order(results: list[pl.DataFrame], count: int) -> pl.DataFrame:
    """A query that gave no row is absent from its batch."""
    places = pl.select(place=pl.int_range(count, dtype=pl.UInt32))
    joined = places.join(pl.concat(results), on="place", how="left", maintain_order="left")
    return joined.select(pl.col("result").fill_null("[]"), pl.col("row_count").fill_null(0))
