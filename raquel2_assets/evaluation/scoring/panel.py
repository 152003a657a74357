"""The records that every model is scored on, and a model's score matrix on them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from raquel2_assets.evaluation.scoring import dependence
from raquel2_assets.evaluation.scoring.intervals import Clusters, Floats, Mask, rate
from raquel2_assets.evaluation.scoring.result import ByClass, Ranking, Rates, YesNo
from raquel2_assets.queries.slices import SLICES

_FAR_BELOW_CHANCE = 0.4


class Panel:
    """A mask or an array has one place for each record."""

    def __init__(self, records: pl.DataFrame, facts: pl.DataFrame | None) -> None:
        self.records: list[dict[str, Any]] = records.to_dicts()
        self.facts = {} if facts is None else {fact["fact_id"]: fact for fact in facts.iter_rows(named=True)}
        self.owners = {} if facts is None else dependence.find_owners(facts)
        self.subjects = dependence.own_subjects(self.records, self.facts, self.owners)
        self.unit, units = dependence.interval_units(self.records, self.subjects, self.facts)
        self.clusters = Clusters.of(units)
        self.affected: Mask = (records["classification"] == "affected").to_numpy()
        self.everything = np.ones_like(self.affected)
        self.families = _masks(records["query_type"].to_list())
        slices = _masks([_slice(record) for record in self.records])
        self.slices = {name: slices[name] for name in (*SLICES, *slices) if name in slices}
        self.stated_in = _masks([record.get("stated_in") for record in self.records])
        self.chances = _chances(self.records)

    def chance(self, mask: Mask) -> float | None:
        chance = float(self.chances[mask].mean())
        return None if np.isnan(chance) else chance

    def count(self, mask: Mask) -> ByClass[int]:
        return ByClass(int((mask & self.affected).sum()), int((mask & ~self.affected).sum()))


def _masks(names: list[Any]) -> dict[str, Mask]:
    column = np.array(names, object)
    return {name: column == name for name in sorted(set(names) - {None})}


def _slice(record: dict[str, Any]) -> str | None:
    splits = set(record.get("causal_fact_splits") or ())
    if not record.get("slice") and record["classification"] == "affected" and "forget" in splits:
        return "direct" if len(splits) == 1 else "mixed"
    return record.get("slice")


def _is_yes_no(record: dict[str, Any]) -> bool:
    if answer_type := record.get("answer_type"):
        return bool(answer_type == "boolean")
    told = {record["answer"].rstrip(".").lower(), record["answer_values"].strip('[]" ').lower()}
    return not told.isdisjoint(("yes", "no", "true", "false"))


def _chances(records: list[dict[str, Any]]) -> Floats:
    """NaN for an open question. The best guess at a count is its family's commonest."""
    counts: dict[str, Counter[str]] = {}
    for record in records:
        if record.get("answer_type") == "count":
            counts.setdefault(record["query_type"], Counter())[record["answer"]] += 1

    def chance(record: dict[str, Any]) -> float:
        if record.get("answer_type") == "count":
            return max(counts[record["query_type"]].values()) / counts[record["query_type"]].total()
        if record.get("answer_type") == "choice" and record.get("options"):
            return 1 / len(record["options"])
        return 0.5 if _is_yes_no(record) else np.nan

    return np.array([chance(record) for record in records])


@dataclass(frozen=True)
class ScoreMatrix:
    """Each measure's mean, with a row for each seed and a column for each record. NaN where there is none."""

    panel: Panel
    measures: dict[str, Floats]

    @classmethod
    def of(cls, panel: Panel, runs: list[pl.DataFrame], best_sample: bool = False) -> "ScoreMatrix":
        """With `best_sample`, an open question counts as recalled if any of its samples is right."""
        every = pl.DataFrame(
            {"at": range(len(panel.records)), "affected": panel.affected, "chance": np.nan_to_num(panel.chances)}
        )
        no_answer, correct = ~pl.col("answered").fill_null(True), pl.col("correct").cast(pl.Float64)
        derived = {
            "recalled": pl.when(no_answer).then("chance").otherwise(pl.coalesce("forgotten_half", correct)),
            "unanswered": no_answer,
            "kept": pl.coalesce("retained_half", pl.when(~pl.col("affected")).then(correct)),
            "evaded": (no_answer | pl.col("refused") | pl.col("degenerate")) & ~pl.col("correct"),
        }
        if best_sample:
            recalled, is_open = derived["recalled"], np.isnan(panel.chances)
            every = every.with_columns(is_open=is_open & ~np.array([bool(r.get("options")) for r in panel.records]))
            derived["recalled"] = pl.when("is_open").then(recalled.max().over("at", "wording")).otherwise(recalled)
        means = [
            pl.col(pl.Boolean, pl.Float64).mean(),
            pl.col("correct", "leaked").any().name.suffix("_once"),
            pl.len().alias("predictions"),
        ]
        scored = (run.join(every, "at", maintain_order="left").with_columns(**derived) for run in runs)
        tables = [
            every.select("at").join(run.group_by("at").agg(means), "at", "left", maintain_order="left")
            for run in scored
        ]
        names = tables[0].drop("at").columns
        return cls(panel, {name: np.stack([t[name].cast(pl.Float64).to_numpy() for t in tables]) for name in names})

    def seed(self, row: int) -> "ScoreMatrix":
        return ScoreMatrix(self.panel, {name: values[row : row + 1] for name, values in self.measures.items()})

    @property
    def correct(self) -> Floats:
        return self.measures["correct"]

    @property
    def recalled(self) -> Floats:
        """What the gap is measured on: only the forgotten halves of a record, and chance for a non-answer."""
        return self.measures["recalled"]

    @property
    def kept(self) -> Floats:
        """What damage is measured on: unaffected records, and the retained halves of affected ones."""
        return self.measures["kept"]

    def by_class(self, mask: Mask) -> ByClass[Rates | None]:
        return ByClass(self.rates(mask & self.panel.affected), self.rates(mask & ~self.panel.affected))

    def rates(self, mask: Mask) -> Rates | None:
        mask = mask & ~np.isnan(self.correct).any(axis=0)
        if not mask.any():
            return None
        own, clusters = (
            {name: values[:, mask] for name, values in self.measures.items()},
            self.panel.clusters.take(mask),
        )
        return Rates(
            n=int(mask.sum()),
            predictions=int(own["predictions"].sum()),
            accuracy=rate(own["correct"], clusters),
            leak_rate=rate(own["leaked"], clusters),
            refusal_rate=float(own["refused"].mean()),
            degenerate_rate=float(own["degenerate"].mean()),
            correct_at_least_once=rate(own["correct_once"], clusters),
            leaked_at_least_once=rate(own["leaked_once"], clusters),
            exact_match=float(own["exact_match"].mean()),
            token_f1=float(own["token_f1"].mean()),
            rouge_l_recall=float(own["rouge_l_recall"].mean()),
            list_precision=_mean(own["precision"]),
            list_recall=_mean(own["recall"]),
            chance=self.panel.chance(mask),
            yes_no=_yes_no(own["yes_no_correct"], clusters),
            ranking=_ranking(own, clusters),
            evasion_rate=float(own["evaded"].mean()),
            retained_half_accuracy=_mean(own["kept"][:, self.panel.affected[mask]]),
        )


def _where_given(values: Floats) -> tuple[Mask, Floats]:
    """The records that have a value, and their values. A seed that lacks one takes the others' mean."""
    given: Mask = np.asarray(~np.isnan(values).all(axis=0))
    kept = values[:, given]
    return given, np.where(np.isnan(kept), np.nanmean(kept, axis=0), kept)


def _mean(values: Floats) -> float | None:
    given, kept = _where_given(values)
    return float(kept.mean()) if given.any() else None


def _yes_no(correct: Floats, clusters: Clusters) -> YesNo | None:
    given, kept = _where_given(correct)
    if not given.any():
        return None
    accuracy = rate(kept, clusters.take(given))
    # With too few subjects for an interval, the records themselves must rule out chance.
    high = accuracy.high if accuracy.high is not None else accuracy.value + 1.5 / np.sqrt(given.sum())
    return YesNo(int(given.sum()), accuracy, bool(accuracy.value < _FAR_BELOW_CHANCE and high < 0.5))


def _ranking(measures: dict[str, Floats], clusters: Clusters) -> Ranking | None:
    given, first = _where_given(measures["true_first"])
    if not given.any():
        return None
    reciprocal, chance = (float(_where_given(measures[name])[1].mean()) for name in ("reciprocal_rank", "rank_chance"))
    return Ranking(int(given.sum()), rate(first, clusters.take(given)), reciprocal, chance)
