"""Checks that run each record's own SQL again."""

import hashlib
import json
from pathlib import Path
from typing import Any

import polars as pl

from raquel2_assets.checks.check import Outcome, correctness, none_of
from raquel2_assets.hashing import content_id
from raquel2_assets.progress import track
from raquel2_assets.queries.execution import Result, in_order, run_each
from raquel2_assets.queries.sql import standalone

MOST_RERUN = 50_000
_ABLATIONS_PER_STRATUM = 8
_STORED_COLUMNS = (
    *("record_id", "sql_query", "classification", "answer_values", "null_answer_values"),
    *("aligned_row_count", "null_row_count", "aligned_fingerprint", "null_fingerprint"),
)


@correctness
def labels(records: pl.DataFrame, aligned: Path, null: Path, most: int | None = MOST_RERUN) -> Outcome:
    """Run alone on both databases, each record's SQL gives its stored results and its label."""
    sample = records if most is None else _stratified_sample(records, most)
    queries = sample["sql_query"].to_list()
    before = list(track(run_each(aligned, queries), "Re-running queries on aligned", len(queries)))
    after = list(track(run_each(null, queries), "Re-running queries on null", len(queries)))
    rows = zip(sample.select(_STORED_COLUMNS).iter_rows(named=True), before, after, strict=True)
    faults = [f"{record['record_id']}: {fault}" for record, *results in rows if (fault := _fault(record, *results))]
    sampled = f" (a stratified sample of all {records.height:,})" if sample.height < records.height else ""
    return none_of(faults, sample.height, f"records{sampled} disagree with their SQL")


def _fault(record: dict[str, Any], before: Result | str, after: Result | str) -> str | None:
    for side, column, result in (("aligned", "answer_values", before), ("null", "null_answer_values", after)):
        if isinstance(result, str):
            return f"the query fails on {side}: {result}"
        if result != _stored_rows(record[column]) or len(result) != record[f"{side}_row_count"]:
            return f"the result on {side} is not the stored one"
        if hashlib.sha256(record[column].encode()).hexdigest()[:16] != record[f"{side}_fingerprint"]:
            return f"the {side} fingerprint is wrong"
    if not before or before == [[0]]:
        return "the aligned result is empty"
    if record["classification"] != ("unaffected" if before == after else "affected"):
        return "the label is wrong"
    return (
        None if record["record_id"] == content_id(record["sql_query"], record["answer_values"]) else "the id is wrong"
    )


def _stored_rows(text: str | None) -> Result | None:
    try:
        return in_order(json.loads(text or ""))
    except (ValueError, TypeError):
        return None


def _stratified_sample(records: pl.DataFrame, most: int) -> pl.DataFrame:
    """The same share of each template and class, and at least one of each. Ids are hashes, so the lowest are random."""
    if records.height <= most:
        return records
    stratum = ("template_name", "classification")
    rank = pl.col("record_id").rank("ordinal").over(stratum)
    return records.filter(rank <= (pl.len().over(stratum) * (most / records.height)).ceil())


@correctness
def causal_facts(records: pl.DataFrame, facts: pl.DataFrame, aligned: Path) -> Outcome:
    """A record is affected exactly when it rests on a forget fact. In a sample of each template and class, the causal
    facts alone give the answer, removing them changes it, and an empty database returns no rows."""
    faults = _mislabelled(records, facts)

    rank = pl.col("record_id").rank("ordinal").over("template_name", "classification")
    sample = records.filter(rank <= _ABLATIONS_PER_STRATUM)
    expectations, emptied = [], set()
    columns = ("record_id", "template_name", "sql_query", "causal_fact_ids", "answer_values")
    for record_id, template, sql, fact_ids, stored in sample.select(columns).iter_rows():
        listed, answer = ", ".join(standalone("$id", [fact_id]) for fact_id in fact_ids), _stored_rows(stored)
        expectations.append((record_id, _on_facts(f"fact_id IN ({listed})", sql), answer, True))
        expectations.append((record_id, _on_facts(f"fact_id NOT IN ({listed})", sql), answer, False))
        # On an empty database the arguments make no difference, so one query per template is enough.
        if template not in emptied:
            emptied.add(template)
            expectations.append((record_id, _on_facts("false", sql), [], True))
    results = list(
        track(run_each(aligned, [each[1] for each in expectations]), "Checking causal facts", len(expectations))
    )
    for (record_id, _, rows, should_equal), result in zip(expectations, results, strict=True):
        if isinstance(result, str):
            faults.append(f"{record_id}: the query fails: {result}")
        elif (result == rows) != should_equal:
            faults.append(record_id)
    faults = list(dict.fromkeys(faults))
    return none_of(faults, records.height, f"records fail, {sample.height:,} of them tested by deleting facts")


def _mislabelled(records: pl.DataFrame, facts: pl.DataFrame) -> list[str]:
    """The records whose class, slice or listed splits are not those that their causal facts give."""
    forget = facts.filter(split="forget")
    touches = pl.col("subject").is_in(forget["subject"].implode()) | pl.col("value").is_in(forget["value"].implode())
    split_of, near = dict(facts.select("fact_id", "split").iter_rows()), set(facts.filter(touches)["fact_id"])
    columns, faults = ("record_id", "causal_fact_ids", "causal_fact_splits", "classification", "slice"), []
    for record_id, fact_ids, *stored in records.select(columns).iter_rows():
        splits = list(map(split_of.get, fact_ids))
        if "forget" in splits:
            expected = ["affected", "direct" if set(splits) == {"forget"} else "mixed"]
        else:
            expected = [
                "unaffected",
                "shared" if "shared" in splits else "far" if near.isdisjoint(fact_ids) else "near",
            ]
        if stored != [splits, *expected] or None in splits:
            faults.append(record_id)
    return faults


def _on_facts(condition: str, sql: str) -> str:
    """The query, made to see only the facts that meet the condition."""
    return f"WITH facts AS NOT MATERIALIZED (SELECT * FROM main.facts WHERE {condition}) {sql}"
