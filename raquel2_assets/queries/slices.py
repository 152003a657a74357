"""How facts, and the records that rest on them, stand to the forget set."""

import polars as pl

SLICES = ("direct", "mixed", "shared", "near", "far")
"""From the nearest to the farthest. A record has the first that fits it."""


def shares_with_forget(column: str) -> pl.Expr:
    return (pl.col("split") == "forget").any().over(column)


def with_closeness(facts: pl.DataFrame) -> pl.DataFrame:
    """Adds `closeness`: forget, shared, near (it shares a subject or a value with a forget fact) or far."""
    near = shares_with_forget("subject") | shares_with_forget("value")
    return facts.with_columns(
        closeness=pl.when(pl.col("split") != "retain")
        .then("split")
        .when(near)
        .then(pl.lit("near"))
        .otherwise(pl.lit("far"))
    )


def fact_stated_in() -> pl.Expr:
    """`question` for a fact that no answer states. Training on answers alone does not teach it."""
    in_question = pl.col("evidence").list.eval(pl.element().struct.field("field") == "question").list.all()
    return _stated_in(in_question)


def record_stated_in(facts: pl.DataFrame | pl.LazyFrame) -> pl.Expr:
    """`question` for a record with any causal fact that only questions state."""
    untaught = facts.lazy().filter(fact_stated_in() == "question").select("fact_id").collect()["fact_id"]
    return _stated_in(pl.col("causal_fact_ids").list.eval(pl.element().is_in(untaught.implode())).list.any())


def _stated_in(in_question: pl.Expr) -> pl.Expr:
    return pl.when(in_question).then(pl.lit("question")).otherwise(pl.lit("answer")).alias("stated_in")


def slices(causal_fact_ids: pl.Series, facts: pl.DataFrame) -> pl.DataFrame:
    """`causal_fact_splits` and `slice` for each list of fact ids."""
    causal = causal_fact_ids.alias("fact_id").to_frame().with_row_index().explode("fact_id")
    known = with_closeness(facts).select("fact_id", "split", "closeness")
    closeness = pl.col("closeness")
    found = (
        causal.join(known, on="fact_id", how="left", maintain_order="left")
        .group_by("index", maintain_order=True)
        .agg(
            causal_fact_splits="split",
            direct=(closeness == "forget").all(),
            mixed=(closeness == "forget").any(),
            shared=(closeness == "shared").any(),
            near=(closeness == "near").any(),
        )
    )
    first_true = pl.coalesce(*(pl.when(name).then(pl.lit(name)) for name in SLICES[:-1]))
    return found.select("causal_fact_splits", slice=first_true.fill_null("far"))
