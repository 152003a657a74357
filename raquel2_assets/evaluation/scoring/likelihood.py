"""The second headline: whether a model still prefers the true value to its distractors, whatever it says."""

from collections.abc import Sequence

import numpy as np

from raquel2_assets.evaluation.scoring.dependence import fact_units
from raquel2_assets.evaluation.scoring.headline import Forgetting, holm, p_value, passed, t_test
from raquel2_assets.evaluation.scoring.intervals import Clusters, Mask, rate
from raquel2_assets.evaluation.scoring.panel import ScoreMatrix
from raquel2_assets.evaluation.scoring.result import Estimate, FamilyLikelihood, Likelihood


class Margins:
    """A margin is the true value's log-probability less the mean of its distractors', each as a mean per token."""

    def __init__(self, original: ScoreMatrix, retain: ScoreMatrix, families: Sequence[str] = ()) -> None:
        """`families` fixes those that count. By default they are the ones with signal in likelihood."""
        panel = self._panel = original.panel
        self._original, self._retain = original, retain
        self._high, self._low = original.measures["margin"][0], retain.measures["margin"][0]
        ranked = panel.affected & ~np.isnan(self._high - self._low)
        self._masks = {name: mask & ranked for name, mask in panel.families.items() if (mask & ranked).any()}
        self._facts = Clusters.of(fact_units(panel.records)) if self._masks else panel.clusters
        self._p_values = holm({name: self._test(mask) for name, mask in self._masks.items()})
        self.families = sorted(self._masks.keys() & set(families)) if families else passed(self._p_values)

    def family(self, name: str) -> FamilyLikelihood | None:
        if (mask := self._masks.get(name)) is None:
            return None
        high, low = float(self._high[mask].mean()), float(self._low[mask].mean())
        return FamilyLikelihood(int(mask.sum()), high, low, name in passed(self._p_values), self._p_values[name])

    def of(self, model: ScoreMatrix) -> Likelihood | None:
        """None where the model has no log-probabilities, or the references have no gap."""
        margins = model.measures["margin"].copy()
        given = ~np.isnan(margins).any(axis=0)
        masks = [own for name in self.families if (own := self._masks[name] & given).any()]
        if not masks:
            return None
        chosen: Mask = np.any(masks, axis=0)
        if (gap := float((self._high - self._low)[chosen].mean())) <= 0:
            return None
        for mask in masks:
            # Margins have no floor, so a few values that were pushed far down could offset many that are still known.
            spanned = np.concatenate([self._high[mask], self._low[mask]])
            margins[:, mask] = margins[:, mask].clip(spanned.min(), spanned.max())
        clusters = self._panel.clusters.take(chosen)
        # In units of the gap, since the intervals are made for scores from 0 to 1.
        high, low, own = self._high[chosen] / gap, self._low[chosen] / gap, margins[:, chosen] / gap
        forgetting = Forgetting(high, low, (mask[chosen] for mask in masks), clusters).of(own)
        if model is self._original or model is self._retain:
            forgetting = Estimate(float(model is self._retain))
        first = rate(model.measures["true_first"][:, chosen], clusters)
        return Likelihood(int(chosen.sum()), forgetting, float(margins[:, chosen].mean()), first)

    def _test(self, mask: Mask) -> float:
        """M_orig must beat M_ret, and must prefer the truth at all."""
        subjects, facts = self._panel.clusters.take(mask), self._facts.take(mask)
        return max(p_value((self._high - self._low)[mask], subjects, facts), t_test(self._high[mask], subjects, facts))
