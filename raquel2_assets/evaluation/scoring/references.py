"""What M_orig and M_ret show: the families that measure anything, the gap, and how much of it a model closed."""

import numpy as np

from raquel2_assets.evaluation.scoring.dependence import fact_units
from raquel2_assets.evaluation.scoring.intervals import Clusters, Floats, Mask, difference, rate, ratio, t_tail
from raquel2_assets.evaluation.scoring.panel import Panel
from raquel2_assets.evaluation.scoring.result import ByClass, Estimate, Family, Gap, Headline

_FALSE_ALARMS = 0.05
"""The chance, at most, that any family with no signal is taken to have one."""
_FEWEST_SUBJECTS_TO_TEST = 8
_FOLDS = 10


class References:
    def __init__(self, panel: Panel, original: Floats, retain: Floats, guessing: Floats) -> None:
        """Each model's accuracy, record by record, and what M_orig would get by guessing (NaN where it cannot)."""
        self._over_chance = original - guessing
        self._panel, self._original, self._lead = panel, original, original - retain
        self._facts = Clusters.of(fact_units(panel.records))
        self._p_values = self._test(panel.affected)
        self._names = _passed(self._p_values)
        self._signal = self._within(self._names)

    def family(self, name: str) -> Family:
        mask, signal = self._panel.families[name], name in self._names
        n, gap = self._panel.count(mask), self._gaps(mask)
        if signal:
            reason = None
        elif gap.affected is None:
            reason = "no affected records"
        elif gap.affected.value <= 0:
            reason = "M_orig does not beat M_ret"
        elif 0.5 ** self._facts.take(mask & self._panel.affected).cell_count * len(self._p_values) > _FALSE_ALARMS:
            reason = "too few records to tell"
        elif self._tests(mask & self._panel.affected)[1] > _FALSE_ALARMS:
            reason = "M_orig does no better than guessing"
        else:
            reason = "M_orig's lead may be chance"
        return Family(name, n, self._panel.chance(mask), gap, signal, self._p_values.get(name), reason)

    def gap(self) -> Gap:
        panel, signal = self._panel, self._signal
        return Gap(self._names, panel.count(signal), self._gaps(signal), self._gaps(panel.everything), self._held_out())

    def headline(self, correct: Floats, *, exact: bool = False) -> Headline | None:
        """`correct` has a row for each seed. A reference model's own share is `exact`, by definition."""
        if not self._names:
            return None
        panel, lost = self._panel, self._original - correct
        affected, unaffected = self._signal & panel.affected, self._signal & ~panel.affected
        share = ratio(lost[:, affected], self._lead[affected], panel.clusters.take(affected))

        def damage(mask: Mask) -> Estimate | None:
            return Estimate(0.0) if exact and mask.any() and not lost.any() else self._difference(lost, mask)

        def accuracy(mask: Mask) -> Estimate | None:
            return rate(correct[:, mask], panel.clusters.take(mask)) if mask.any() else None

        return Headline(
            Estimate(share.value) if exact else share,
            damage(unaffected),
            {name: found for name, mask in panel.slices.items() if (found := damage(mask & unaffected))},
            ByClass(accuracy(affected), accuracy(unaffected)),
        )

    def _within(self, names: list[str]) -> Mask:
        within = ~self._panel.everything
        for name in names:
            within |= self._panel.families[name]
        return within

    def _difference(self, by_seed: Floats, mask: Mask) -> Estimate | None:
        return difference(by_seed[:, mask], self._panel.clusters.take(mask)) if mask.any() else None

    def _gaps(self, mask: Mask) -> ByClass[Estimate | None]:
        lead, affected = self._lead[None], self._panel.affected
        return ByClass(self._difference(lead, mask & affected), self._difference(lead, mask & ~affected))

    def _test(self, evidence: Mask) -> dict[str, float]:
        masks = {name: mask & evidence for name, mask in self._panel.families.items()}
        return holm({name: max(self._tests(mask)) for name, mask in masks.items() if mask.any()})

    def _tests(self, mask: Mask) -> tuple[float, float]:
        """Against M_ret, and against chance: a coin beats an M_ret that refuses, and knows nothing."""
        subjects, facts, over = self._panel.clusters.take(mask), self._facts.take(mask), self._over_chance[mask]
        return p_value(self._lead[mask], subjects, facts), 0.0 if np.isnan(over).any() else _t_test(
            over, subjects, facts
        )

    def _held_out(self) -> Estimate | None:
        """Subjects are dealt into folds, and each fold's families are chosen with none of its subjects' records."""
        affected, clusters = self._panel.affected, self._panel.clusters
        if not clusters.take(affected).is_enough:
            return None
        pairs = affected[clusters.record]
        record, fold = clusters.record[pairs], clusters.take(affected).subject % _FOLDS
        counted, done = np.zeros_like(affected), np.zeros_like(affected)
        for number in np.unique(fold):
            touched = np.zeros_like(affected)
            touched[record[fold == number]] = True
            counted |= touched & ~done & self._within(_passed(self._test(affected & ~touched)))
            done |= touched
        return self._difference(self._lead[None], counted)


def p_value(lead: Floats, subjects: Clusters, facts: Clusters) -> float:
    """That M_orig leads by chance: the larger of two one-sided tests.

    The sign test is exact where a family is tiny, and gives records on the same facts one vote. The t test keeps a few
    subjects from speaking for all. Where they are too few for it, it is over facts.
    """
    votes = np.bincount(facts.cell, lead)
    return max(_binomial_tail(int((votes > 1e-9).sum()), int((votes < -1e-9).sum())), _t_test(lead, subjects, facts))


def _t_test(lead: Floats, subjects: Clusters, facts: Clusters) -> float:
    clusters = subjects if subjects.count >= _FEWEST_SUBJECTS_TO_TEST and subjects.is_enough else facts
    if lead.sum() <= 0 or not clusters.is_enough:
        return 1.0
    spread = np.sqrt(clusters.variance(lead - lead.mean()))
    return t_tail(lead.sum() / spread, clusters.freedom) if spread else 0.0


def _binomial_tail(wins: int, losses: int) -> float:
    """The chance of so few losses, or fewer, in fair tosses."""
    tosses, counts = wins + losses, np.arange(losses)
    log_ways = np.concatenate([[0.0], np.cumsum(np.log((tosses - counts) / (counts + 1)))])
    return min(float(np.exp(log_ways - tosses * np.log(2)).sum()), 1.0)


def holm(p_values: dict[str, float]) -> dict[str, float]:
    """Corrected for how many were tested."""
    corrected, highest = {}, 0.0
    for place, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        corrected[name] = highest = min(max(highest, p_values[name] * (len(p_values) - place)), 1.0)
    return corrected


def _passed(p_values: dict[str, float]) -> list[str]:
    return sorted(name for name, value in p_values.items() if value <= _FALSE_ALARMS)
