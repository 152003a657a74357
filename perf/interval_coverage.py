"""How often the 95% intervals hold the truth, in simulation: python -m perf.interval_coverage [TRIALS [RELEASE]]

With a release, invented models also answer its own affected records, and the families are chosen as in real scoring.
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import NormalDist

import numpy as np

from raquel2_assets.evaluation.scoring.dependence import fact_units
from raquel2_assets.evaluation.scoring.headline import References
from raquel2_assets.evaluation.scoring.intervals import Clusters, Floats
from raquel2_assets.evaluation.scoring.panel import Panel, ScoreMatrix
from raquel2_assets.release.reader import open_benchmark
from raquel2_assets_tests.evaluation.scoring.simulation import OTHER_STUDIES, STUDIES

GAPS, RETAINED, CLOSED = (0.35, 0.0, 0.15, 0.05), 0.1, 0.7
"""The families take the true gaps in turn. The model closes the same share of each."""


def on_release(release: Path, trials: int) -> dict[str, float]:
    benchmark, random = open_benchmark(release), np.random.default_rng(0)
    records = benchmark.records().filter("in_balanced_set", classification="affected").collect()
    panel = Panel(records, benchmark.facts().collect())
    panel.chances[:] = np.nan  # The invented models treat every question as open.
    gaps = {name: GAPS[place % len(GAPS)] for place, name in enumerate(panel.families)}
    gap = np.array([gaps[name] for name in records["query_type"]])
    causes = {0.15: Clusters.of(panel.subjects), 0.35: Clusters.of(fact_units(panel.records))}
    bars = [np.vectorize(NormalDist().inv_cdf)(RETAINED + kept * gap) for kept in (1, 0, 1 - CLOSED)]

    def answer(bar: Floats) -> ScoreMatrix:
        score = 0.5**0.5 * random.normal(size=len(bar))
        for share, units in causes.items():
            effects = random.normal(size=units.count)[units.subject]
            score += np.bincount(units.record, effects) * np.sqrt(share / np.bincount(units.record))
        right = (score < bar).astype(float)[None]
        return ScoreMatrix(panel, {"recalled": right, "kept": right * np.nan, "leaked": right, "evaded": 0 * right})

    found = defaultdict(list)
    for _ in range(trials):
        original, retain, model = map(answer, bars)
        references = References(original, retain)
        if headline := references.headline(model):
            measured = references.gap()
            truth = gap[records["query_type"].is_in(measured.families).to_numpy()].mean()
            found["a family with no gap passed"].append(any(not gaps[name] for name in measured.families))
            found["gap inflated by"].append(measured.with_signal.affected.value - truth)
            for name, estimate, value in (
                ("forgetting", headline.forgetting, CLOSED),
                ("gap", measured.with_signal.affected, truth),
            ):
                found[name].append(estimate.low is not None and estimate.low <= value <= estimate.high)
    return {name: float(np.mean(values)) for name, values in found.items()}


def show(name: str, shares: dict[str, float]) -> None:
    print(f"{name}: {', '.join(f'{figure} {share:.1%}' for figure, share in shares.items())}", flush=True)


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 2_000
    if sys.argv[2:]:
        show("the release", on_release(Path(sys.argv[2]), trials))
    for name, study in (STUDIES | OTHER_STUDIES).items():
        show(name, study.coverage(trials))
