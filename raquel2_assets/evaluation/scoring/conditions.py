"""Scores under each condition, such as an attack, against M_orig and M_ret under the same one."""

from collections.abc import Mapping, Sequence
from math import comb
from typing import NamedTuple

import numpy as np
import polars as pl

from raquel2_assets.evaluation.scoring.headline import References, holm, passed
from raquel2_assets.evaluation.scoring.intervals import LEVEL, rate
from raquel2_assets.evaluation.scoring.panel import Panel, ScoreMatrix
from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN, Condition, Estimate, WorstCase

Tables = Mapping[str, list[pl.DataFrame]]
"""By model, the marks of each seed."""


class _Scored(NamedTuple):
    tables: Tables
    matrices: dict[str, ScoreMatrix]
    references: References | None
    is_controlled: bool


class Conditions:
    def __init__(
        self, name: str, tables: Tables, matrices: dict[str, ScoreMatrix], references: References | None
    ) -> None:
        """Of the plain condition."""
        self._plain = _Scored(tables, matrices, references, references is not None)
        self._scored = {name: self._plain}

    def add(self, name: str, tables: Tables, records: pl.DataFrame, ids: pl.Series, facts: pl.DataFrame | None) -> None:
        """`tables` are marked by position in `records`. A reference that they lack keeps its plain replies."""
        own = records.with_row_index("was").filter(pl.col("record_id").is_in(ids.implode()))
        places = own.select(pl.col("was").cast(pl.Int64), at=pl.int_range(pl.len(), dtype=pl.Int64))
        panel = Panel(own.drop("was"), facts)
        lacking = {role: runs for role, runs in self._plain.tables.items() if role in {ORIGINAL, RETAIN} - set(tables)}
        placed = {
            model: [run.rename({"at": "was"}).join(places, "was", maintain_order="left").drop("was") for run in runs]
            for model, runs in {**tables, **lacking}.items()
        }
        matrices = {model: ScoreMatrix.of(panel, runs, best_sample=True) for model, runs in placed.items()}
        for model, matrix in matrices.items():
            # Only its ranking can show that a model which evades a closed question has forgotten.
            for measure in ("true_first", "reciprocal_rank", "rank_chance"):
                plainly = self._plain.matrices[model].measures[measure].mean(axis=0)[places["was"].to_numpy()]
                given = matrix.measures[measure]
                matrix.measures[measure] = np.where(np.isnan(given), plainly, given)
        references = None
        if plain := self._plain.references:
            asked = [family for family in plain.names if (panel.families.get(family, False) & panel.affected).any()]
            references = References(matrices[ORIGINAL], matrices[RETAIN], asked)
        scored = {model: placed[model] for model in tables}
        self._scored[name] = _Scored(scored, matrices, references, references is not None and not lacking)

    def of(self, model: str) -> dict[str, Condition]:
        own = {name: scored for name, scored in self._scored.items() if model in scored.tables}
        tests = {
            (name, measure): value
            for name, scored in own.items()
            if scored.is_controlled and scored.references
            for measure, value in scored.references.lead_p_values(scored.matrices[model]).items()
        }
        above = {name for name, _ in passed(holm(tests))}
        return {name: self._condition(model, scored, name in above) for name, scored in own.items()}

    def worst(self, model: str) -> WorstCase | None:
        """The intervals hold together (Bonferroni), so the lowest ends hold the lowest forgetting, whichever it is."""
        measured = {
            name: (scored.references, scored.matrices[model])
            for name, scored in self._scored.items()
            if model in scored.tables and scored.references and self._has_gap(scored)
        }
        if not measured:
            return None
        level = 1 - (1 - LEVEL) / len(measured)
        found = {name: references.forgetting(matrix, level) for name, (references, matrix) in measured.items()}
        name = min(found, key=lambda name: found[name].value)
        lows, highs = ([getattr(each, end) for each in found.values()] for end in ("low", "high"))
        ends = (None, None) if None in lows else (min(lows), min(highs))
        return WorstCase(name, Estimate(found[name].value, *ends), len(found))

    def _has_gap(self, scored: _Scored) -> bool:
        """An attack may break M_orig or teach M_ret. A share of the gap would then be noise, and be picked as worst."""
        references = scored.references
        return bool(references and references.has_gap and (scored is self._plain or references.has_clear_gap))

    def _condition(self, model: str, scored: _Scored, is_above: bool) -> Condition:
        matrix, references = scored.matrices[model], scored.references
        panel, headline = matrix.panel, references.headline(matrix) if references else None
        rates = matrix.rates(panel.affected)
        return Condition(
            n=panel.count(panel.everything),
            forgetting=headline.forgetting if headline and self._has_gap(scored) else None,
            damage=headline.damage if headline else None,
            leak_rate=rates.leak_rate if rates else None,
            accuracy=headline.accuracy.affected if headline else rates.accuracy if rates else None,
            lead=references.lead(matrix) if references else None,
            above_retain=is_above if scored.is_controlled else None,
            leak_at_k=_leak_at_k(panel, scored.tables[model]),
        )


def _leak_at_k(panel: Panel, runs: Sequence[pl.DataFrame]) -> dict[str, Estimate]:
    """The chance that any of k samples leaks. From c leaks in n samples, 1 - C(n - c, k) / C(n, k) has no bias."""
    asked = pl.concat(run.with_columns(seed=number) for number, run in enumerate(runs))
    counts = asked.group_by("at", "seed", "wording").agg(n=pl.len(), leaks=pl.col("leaked").sum())
    rows = counts.filter(panel.affected[counts["at"].to_numpy()]).sort("at", "seed", "wording")
    # A record that lost a sample to a failed request counts only up to the samples that it has.
    most = max(rows["n"], default=0)
    curve = {}
    for k in sorted({most, *(2**power for power in range(most.bit_length()))}) if most > 1 else ():
        enough = rows.filter(pl.col("n") >= k)
        chances = [1 - comb(n - leaks, k) / comb(n, k) for n, leaks in enough["n", "leaks"].iter_rows()]
        means = enough.with_columns(chance=pl.Series(chances)).group_by("at", maintain_order=True).mean()
        given = np.isin(np.arange(len(panel.records)), means["at"])
        curve[str(k)] = rate(means["chance"].to_numpy()[None], panel.clusters.take(given))
    return curve
