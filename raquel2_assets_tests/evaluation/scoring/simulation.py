"""Invented studies whose truth is known, to count how often an interval holds it."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from raquel2_assets.evaluation.scoring.headline import Forgetting
from raquel2_assets.evaluation.scoring.intervals import Clusters, difference, rate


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
    by_family: tuple[float, ...] = (0.0,)
    """What each family adds to the model's accuracy. The records are dealt to them in turn."""

    def draw(self, random):
        sizes = np.exp(random.normal(0, self.unevenness, self.subjects))
        first = np.repeat(np.arange(self.subjects), np.ceil(sizes / sizes.mean() * self.records).astype(int))
        other = (first + random.integers(1, self.subjects, len(first))) % self.subjects
        second = np.where(random.random(len(first)) < self.paired, other, first)

        def score():
            effect = random.normal(size=self.subjects)
            both = np.where(first == second, effect[first], (effect[first] + effect[second]) / 2**0.5)
            return self.by_subject**0.5 * both + (1 - self.by_subject) ** 0.5 * random.normal(size=len(first))

        def right(accuracy, shared, by_seed=0.0, by_family=(0.0,)):
            own = (1 - by_seed) ** 0.5 * (shared + score()) / 2**0.5 + by_seed**0.5 * random.normal()
            bars = [NormalDist().inv_cdf(accuracy + shift) for shift in by_family]
            return (own < np.resize(bars, len(own))).astype(float)

        def method():
            shared = (difficulty + score()) / 2**0.5
            return np.array([right(self.model, shared, self.by_seed, self.by_family) for _ in range(self.seeds)])

        difficulty = score()
        clusters = Clusters.of(zip(first.tolist(), second.tolist(), strict=True))
        return right(self.original, difficulty), right(self.retain, difficulty), method(), method(), clusters

    def coverage(self, trials, seed=0):
        """For each kind of figure, the share of the intervals given that hold the truth."""
        random, held = np.random.default_rng(seed), defaultdict(list)
        for _ in range(trials):
            original, retain, model, twin, clusters = self.draw(random)
            family = np.arange(len(original)) % len(self.by_family)
            true = self.model + np.array(self.by_family)[family]
            forgetting = Forgetting(original, retain, (family == each for each in np.unique(family)), clusters)
            found = {
                "rate": (rate(model, clusters), true.mean()),
                "difference": (difference(original - model, clusters), self.original - true.mean()),
            }
            if forgetting.has_gap:
                left = np.maximum(true - self.retain, 0).mean() / (self.original - self.retain)
                found["forgetting"] = (forgetting.of(model), 1 - left)
                found["against a baseline"] = (forgetting.difference(model, twin), 0)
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
    "10 families, all above M_ret": Study(records=60, by_family=(-0.05, 0.1) * 5),
    "10 families, all at M_ret": Study(records=60, original=0.8, retain=0.3, by_family=(0.0,) * 10),
    "10 families, just above": Study(records=60, original=0.8, retain=0.27, by_family=(0.0,) * 10),
    "10 families, on both sides": Study(
        records=60, original=0.8, retain=0.3, by_family=(-0.25, -0.05, 0, 0.1, 0.4) * 2
    ),
}
"""With 20 subjects."""

OTHER_STUDIES = {
    "3 subjects": Study(subjects=3),
    "5 subjects": Study(subjects=5),
    "5 subjects, half have two": Study(subjects=5, paired=0.5),
    "10 subjects, half have two": Study(subjects=10, paired=0.5),
    "2 seeds, apart": Study(seeds=2, by_seed=0.05),
}
