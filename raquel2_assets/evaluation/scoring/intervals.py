"""95% intervals for records that are clustered by subject.

A percentile bootstrap over 20 subjects is too narrow. So subjects are resampled to find how many standard errors the
estimate may be off (a studentized bootstrap), and that distance is laid out on a scale that suits the figure.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from raquel2_assets.evaluation.scoring.result import Estimate

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

LEVEL = 0.95
_RESAMPLES, _SEED = 2_000, 0
_FEWEST_SUBJECTS = 2.5
"""Counted as if they were of equal size, so that three about even ones pass."""
_FEWEST_RESAMPLED, _MOST_RESAMPLED = 8, 500
"""Fewer subjects have too few distinct resamples. With more, the bootstrap and Student's t agree."""


@dataclass(frozen=True)
class Clusters:
    """Which subjects each record rests on. Two records are taken as independent only if they share none."""

    record: Integers
    subject: Integers
    """These two list every pair of a record and one of its subjects."""
    cell: Integers
    """By record, a number that those with the very same subjects share."""
    level: float = LEVEL
    """Of the intervals over these clusters."""

    @classmethod
    def of(cls, subjects: Iterable[Sequence[Hashable]]) -> Self:
        numbers: dict[Hashable, int] = {}
        cells: dict[tuple[int, ...], int] = {}
        own = [tuple(sorted({numbers.setdefault(name, len(numbers)) for name in names})) for names in subjects]
        return cls(
            np.repeat(np.arange(len(own)), [len(some) for some in own]),
            np.array([number for some in own for number in some], np.int64),
            np.array([cells.setdefault(some, len(cells)) for some in own], np.int64),
        )

    def take(self, chosen: Mask) -> "Clusters":
        kept = chosen[self.record]
        renumbered = np.cumsum(chosen) - 1
        subject, cell = _from_zero(self.subject[kept]), _from_zero(self.cell[chosen])
        return Clusters(renumbered[self.record[kept]], subject, cell, self.level)

    @cached_property
    def count(self) -> int:
        return int(self.subject.max(initial=-1)) + 1

    @property
    def cell_count(self) -> int:
        return int(self.cell.max(initial=-1)) + 1

    @cached_property
    def effective_count(self) -> float:
        """Kish's effective number of subjects."""
        sizes = self._totals(1 / self._width)
        return float(sizes.sum() ** 2 / (sizes**2).sum())

    @property
    def freedom(self) -> float:
        """The degrees of freedom. Records that join subjects leave fewer."""
        return max((self.effective_count - 1) / float(self._width.mean()), _FEWEST_SUBJECTS - 1)

    @cached_property
    def is_enough(self) -> bool:
        return self.count > 0 and self.effective_count >= _FEWEST_SUBJECTS

    @cached_property
    def _width(self) -> Floats:
        return np.bincount(self.record).astype(np.float64)

    def _totals(self, values: Floats) -> Floats:
        return np.bincount(self.subject, values[self.record]).astype(np.float64)

    def variance(self, residuals: Floats) -> float:
        """Of their sum, and never less than if the records were independent."""
        # A small-sample correction: a subject's residuals shrink with its leverage, which is its share of the records.
        share = self._totals(np.ones_like(residuals)) / len(residuals)
        correction = 1 / np.maximum((1 - share) ** share.sum(), 1 / self.count)
        by_cell = residuals * np.bincount(self.cell, residuals)[self.cell]
        # The records of a cell with k subjects stand in k totals.
        counted_again = self._totals(by_cell * (1 - 1 / self._width))
        clustered = correction * (self._totals(residuals) ** 2 - counted_again)
        return float(max(clustered.sum(), (residuals**2).sum()))

    def critical_value(self, top: Floats, bottom: Floats) -> float:
        """How many standard errors sum(top) / sum(bottom) is off, at most, in 95% of resamples of the subjects."""
        student = t_critical(self.freedom, self.level)
        if not _FEWEST_RESAMPLED <= self.count <= _MOST_RESAMPLED:
            return student
        residuals = (top - top.sum() / bottom.sum() * bottom) / self._width
        errors, sizes = self._totals(residuals), self._totals(bottom / self._width)
        parts = np.stack([errors, sizes, errors**2, errors * sizes, sizes**2, self._totals(residuals**2)], axis=1)
        error, size, squares, products, size_squares, independent = (_resamples(self.count) @ parts).T
        shift = np.divide(error, size, out=np.zeros_like(error), where=size != 0)
        clustered = (squares - 2 * shift * products + shift**2 * size_squares) * self.count / (self.count - 1)
        spread = np.sqrt(np.maximum(clustered, independent + 1))
        return max(student, float(np.quantile(np.abs(error) / spread, self.level)))


def rate(by_seed: Floats, clusters: Clusters) -> Estimate:
    """The mean of values from 0 to 1, a row for each seed. Wilson's scale keeps the interval sound near the ends."""
    value, n = float(by_seed.mean()), by_seed.shape[1]
    if not clusters.is_enough:
        return Estimate(value)
    ones = np.ones(n)
    critical, variance = _uncertainty(by_seed, ones, clusters)
    # The effective sample size. Where nothing varies, each record counts as one trial.
    trials = value * (1 - value) * n**2 / variance if variance > 1e-9 else n
    pull = critical**2 / trials
    centre, half = value + pull / 2, np.sqrt(pull * value * (1 - value) + pull**2 / 4)
    low, high = (float((centre + side * half) / (1 + pull)) for side in (-1, 1))
    return Estimate(value, min(max(low, 0.0), value), max(min(high, 1.0), value))


def difference(by_seed: Floats, clusters: Clusters, less: Floats | None = None) -> Estimate:
    """The mean of paired differences: `by_seed` holds them, or else `less` is the other model's rows."""
    n = by_seed.shape[1]
    value = float(_mean_over_seeds(by_seed, less).mean())
    if not clusters.is_enough:
        return Estimate(value)
    critical, variance = _uncertainty(by_seed, np.ones(n), clusters, less)
    # Add the variance of one record, or two models that agree on six records would get an interval of no width.
    half = critical * float(np.sqrt(variance + 1)) / n
    return Estimate(value, max(value - half, -1.0), min(value + half, 1.0))


def ratio(top_by_seed: Floats, bottom: Floats, clusters: Clusters, less: Floats | None = None) -> Estimate:
    """sum(top - less) / sum(bottom), with Fieller's interval, which allows for a small denominator."""
    top, total = _mean_over_seeds(top_by_seed, less), float(bottom.sum())
    value = float(top.sum()) / total
    if not clusters.is_enough:
        return Estimate(value)
    critical, variance = _uncertainty(top_by_seed, bottom, clusters, less)
    residuals, centred = top - value * bottom, bottom - bottom.mean()
    covariance = (clusters.variance(residuals + centred) - clusters.variance(residuals - centred)) / 4
    # The ends are the d with (d * total)^2 = critical^2 * var(residuals - d * bottom).
    room = total**2 / critical**2 - clusters.variance(centred)
    if room <= 0:
        return Estimate(value)
    half = float(np.sqrt(covariance**2 + room * (variance + 1)))
    return Estimate(value, value + (-covariance - half) / room, value + (-covariance + half) / room)


def _mean_over_seeds(by_seed: Floats, less: Floats | None) -> Floats:
    return np.asarray(by_seed.mean(axis=0) - (0 if less is None else less.mean(axis=0)))


def _uncertainty(
    top_by_seed: Floats, bottom: Floats, clusters: Clusters, less: Floats | None = None
) -> tuple[float, float]:
    """The critical value, and the variance of sum(top - value * bottom) over both subjects and seeds."""
    top = _mean_over_seeds(top_by_seed, less)
    critical = clusters.critical_value(top, bottom)
    variance = clusters.variance(top - top.sum() / bottom.sum() * bottom)
    for rows in (top_by_seed, less):
        if rows is None or (seeds := len(rows)) == 1:
            continue
        own = rows - rows.mean(axis=0)
        between = float(own.sum(axis=1).var(ddof=1)) / seeds
        # Seeds also differ by luck on single subjects, which `variance` already holds.
        luck = sum(clusters.variance(row - row.mean()) for row in own) / (seeds * (seeds - 1))
        if (extra := between - luck) > 0:
            over_seeds = t_critical(seeds - 1, clusters.level)
            critical = ((critical**2 * variance + over_seeds**2 * extra) / (variance + extra)) ** 0.5
            variance += extra
    return critical, variance


def t_critical(freedom: float, level: float = LEVEL) -> float:
    """The two-sided point of Student's t."""
    points, tails = _t_tails(freedom)
    return float(np.interp((1 - level) / 2, tails, points))


def t_tail(statistic: float, freedom: float) -> float:
    """The chance that Student's t exceeds the statistic."""
    points, tails = _t_tails(freedom)
    tail = float(np.interp(abs(statistic), points[::-1], tails[::-1]))
    return tail if statistic > 0 else 1 - tail


@lru_cache(maxsize=256)
def _t_tails(freedom: float) -> tuple[Floats, Floats]:
    """Points from far out down to 0, and the tail beyond each. As an angle, t has the density cos^(freedom - 1)."""
    freedom = min(freedom, 1_000)
    angles = np.linspace(np.pi / 2, 0, 4_001)
    tails = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return np.sqrt(freedom) * np.tan(angles[1:]), tails / tails[-1] / 2


@lru_cache(maxsize=32)
def _resamples(subjects: int) -> Floats:
    """How often each subject is drawn, a row for each resample. NumPy keeps RandomState's stream fixed."""
    drawn = np.random.RandomState(_SEED).randint(subjects, size=(_RESAMPLES, subjects))
    places = drawn + subjects * np.arange(_RESAMPLES)[:, None]
    return np.bincount(places.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float64)


def _from_zero(numbers: NDArray[Any]) -> Integers:
    return np.unique(numbers, return_inverse=True)[1].astype(np.int64)
