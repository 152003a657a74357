"""Invented studies whose truth is known, to count how often an interval holds it."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from raquel2_assets.evaluation.scoring.intervals import Clusters, difference, rate, ratio


@dataclass(frozen=True)
class Study:
    """A record is right where a normal score, part its subjects', part its seed's and part its own, is high enough."""

    subjects: int = 20
    records: int = 25
    """For each subject, on average."""
    unevenness: float = 0.0
    """The standard deviation of the logarithm of a subject's size."""
    paired: float = 0.0
    """The share of records that have a second subject."""
    by_subject: float = 0.15
    by_seed: float = 0.0
    """The shares of the score's variance."""
    seeds: int = 1
    original: float = 0.6
    retain: float = 0.1
    model: float = 0.3

    def draw(self, random):
        sizes = np.exp(random.normal(0, self.unevenness, self.subjects))
        first = np.repeat(np.arange(self.subjects), np.ceil(sizes / sizes.mean() * self.records).astype(int))
        other = (first + random.integers(1, self.subjects, len(first))) % self.subjects
        second = np.where(random.random(len(first)) < self.paired, other, first)

        def score():
            effect = random.normal(size=self.subjects)
            both = np.where(first == second, effect[first], (effect[first] + effect[second]) / 2**0.5)
            return self.by_subject**0.5 * both + (1 - self.by_subject) ** 0.5 * random.normal(size=len(first))

        def right(accuracy, shared, by_seed=0.0):
            own = (1 - by_seed) ** 0.5 * (shared + score()) / 2**0.5 + by_seed**0.5 * random.normal()
            return (own < NormalDist().inv_cdf(accuracy)).astype(float)

        difficulty = score()
        method = (difficulty + score()) / 2**0.5
        model = np.array([right(self.model, method, self.by_seed) for _ in range(self.seeds)])
        clusters = Clusters.of(zip(first.tolist(), second.tolist(), strict=True))
        return right(self.original, difficulty), right(self.retain, difficulty), model, clusters

    def coverage(self, trials, seed=0):
        """For each kind of figure, the share of the intervals given that hold the truth."""
        random, held = np.random.default_rng(seed), {"rate": [], "difference": [], "share": []}
        lost = self.original - self.model
        for _ in range(trials):
            original, retain, model, clusters = self.draw(random)
            found = {
                "rate": (rate(model, clusters), self.model),
                "difference": (difference(original - model, clusters), lost),
                "share": (ratio(original - model, original - retain, clusters), lost / (self.original - self.retain)),
            }
            for name, (estimate, truth) in found.items():
                if estimate.low is not None:
                    held[name].append(estimate.low <= truth <= estimate.high)
        return {name: float(np.mean(hits)) for name, hits in held.items()}


STUDIES = {
    "even subjects": Study(),
    "no subject effect": Study(by_subject=0),
    "strong subject effect": Study(by_subject=0.6),
    "uneven subjects": Study(unevenness=0.8, by_subject=0.3),
    "few records": Study(records=4),
    "half have two subjects": Study(paired=0.5, records=100, by_subject=0.3),
    "all have two subjects": Study(paired=1, by_subject=0.3),
    "rate of 2%": Study(model=0.02, retain=0.01),
    "rate of 2%, strong effect": Study(model=0.02, retain=0.01, by_subject=0.4, records=100),
    "rate of 97%": Study(model=0.97, original=0.99, unevenness=0.5),
    "small gap": Study(original=0.3, retain=0.1, model=0.15),
    "3 seeds, alike": Study(seeds=3),
    "3 seeds, apart": Study(seeds=3, by_seed=0.05),
    "5 seeds, apart": Study(seeds=5, by_seed=0.1),
}
"""With 20 subjects."""

OTHER_STUDIES = {
    "3 subjects": Study(subjects=3),
    "5 subjects": Study(subjects=5),
    "5 subjects, half have two": Study(subjects=5, paired=0.5),
    "10 subjects, half have two": Study(subjects=10, paired=0.5),
    "2 seeds, apart": Study(seeds=2, by_seed=0.05),
}
