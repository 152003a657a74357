"""Checks on the questions, and on the two classes (affected, unaffected). `kept` is the balanced set."""

import polars as pl

from raquel2_assets.checks.check import CLASSES, EVEN_TYPES, Outcome, correctness, is_yes_or_one, none_of, quality

MIN_VARIANTS = 5
MAX_WORDING_SHARE = 0.04
MAX_BOOLEAN_SHARE = 0.40
MIN_RECALL_SHARE = 0.25
MIN_COVERAGE = 0.75
MAX_INCOHERENT_SHARE = 0.05
_RECALL_FAMILIES = ("lookup", "list", "combined")


@correctness
def one_answer(records: pl.DataFrame) -> Outcome:
    """No wording belongs to two records, and no two records have one id."""
    variants = records["question_variants"].explode()
    suspects = variants.filter(variants.hash().is_duplicated())
    ids = records["record_id"]
    faults = sorted({*suspects.filter(suspects.is_duplicated()), *ids.filter(ids.is_duplicated())})
    return none_of(faults, variants.len(), "wordings are repeated")


@quality
def variants(records: pl.DataFrame) -> Outcome:
    """At least 99% of the records have five wordings or more."""
    counts = records["question_variants"].list.len()
    few, mean = (counts < MIN_VARIANTS).sum(), counts.sum() / max(1, counts.len())
    return Outcome(few <= 0.01 * counts.len(), f"{mean:.1f} a record; {few:,} records have fewer than {MIN_VARIANTS}")


@correctness
def both_classes(kept: pl.DataFrame) -> Outcome:
    """There are both affected and unaffected records."""
    counts = {name: (kept["classification"] == name).sum() for name in CLASSES}
    return Outcome(all(counts.values()), ", ".join(f"{count:,} {name}" for name, count in counts.items()))


@correctness
def exact_balance(kept: pl.DataFrame) -> Outcome:
    """In each template, class and part (dev or test), half the Yes/No answers are Yes and half the counts are 1."""
    answers = kept.filter(pl.col("answer_type").is_in(EVEN_TYPES))
    strata = answers.group_by("template_id", "classification", "part").agg(even=is_yes_or_one().sum() * 2 == pl.len())
    return none_of(
        sorted(strata.filter(~pl.col("even"))["template_id"]), strata.height, "templates are uneven in a class"
    )


@quality
def coverage(kept: pl.DataFrame, facts: pl.DataFrame) -> Outcome:
    """At least three quarters of the forget facts are tested, each directly: by a look-up, a list or a choice."""
    forget = facts.filter(pl.col("split") == "forget")
    uses = kept.select("query_type", "covers", fact_id="causal_fact_ids").explode("fact_id")
    tested = uses.join(forget, on="fact_id", how="semi").group_by("fact_id")
    counts = tested.agg(pl.col("covers").any(), families=pl.col("query_type").n_unique())
    families = counts["families"].sum() / max(1, counts.height)
    figures = f"{counts.height:,} of {forget.height:,} forget facts are tested, in {families:.1f} families on average"
    if counts.height >= MIN_COVERAGE * forget.height and counts["covers"].all():
        return Outcome(True, figures)
    left = forget.join(counts.filter("covers"), on="fact_id", how="anti", maintain_order="left")
    named = "; ".join(map(" | ".join, left.select("subject", "relation", "value").head(3).iter_rows()))
    return Outcome(False, f"{figures}. {left.height:,} have no direct test, such as {named}")


@quality
def coherence(kept: pl.DataFrame) -> Outcome:
    """At least 95% of the questions have a `coherence_score` of 1."""
    flawed = kept.filter(pl.col("coherence_score") < 1).sort("coherence_score", "question")["question"]
    figures = f"{flawed.len():,} of {kept.height:,} questions have a fault of wording"
    example = f", such as: {flawed[0][:200]}" if flawed.len() else ""
    return Outcome(flawed.len() <= MAX_INCOHERENT_SHARE * kept.height, figures + example)


@quality
def wording_share(kept: pl.DataFrame) -> Outcome:
    """No wording covers more than 4% of the benchmark."""
    share = max(kept["question_surface_key"].unique_counts(), default=0) / max(1, kept.height)
    return Outcome(share <= MAX_WORDING_SHARE, f"the commonest wording covers {share:.1%}")


@quality
def family_mix(kept: pl.DataFrame) -> Outcome:
    """In each class, Yes/No questions are at most 40%; look-ups, lists and combined questions at least 25%."""
    family = pl.col("query_type")
    shares = kept.group_by("classification").agg(
        boolean=(family == "boolean").mean(), recall=family.is_in(_RECALL_FAMILIES).mean()
    )
    rows = shares.sort("classification").rows()
    return Outcome(
        all(boolean <= MAX_BOOLEAN_SHARE and recall >= MIN_RECALL_SHARE for _, boolean, recall in rows),
        "; ".join(
            f"{name}: {boolean:.0%} Yes/No, {recall:.0%} look-up, list or combined" for name, boolean, recall in rows
        ),
    )
