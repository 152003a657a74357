"""What M_orig and M_ret show: the families that measure anything, the gap, and how much of it a model closed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from raquel2_assets.evaluation.scoring.dependence import fact_units
from raquel2_assets.evaluation.scoring.intervals import Clusters, Floats, Mask, difference, rate, ratio, t_tail
from raquel2_assets.evaluation.scoring.panel import ScoreMatrix
from raquel2_assets.evaluation.scoring.result import ByClass, Differences, Estimate, Family, Gap, Headline

Key = TypeVar("Key", str, tuple[str, str])

_FALSE_ALARMS = 0.05
"""The chance, at most, that any family with no signal is taken to have one."""
_FEWEST_SUBJECTS_TO_TEST = 8
_FOLDS = 10
_CLEARLY_BELOW = 2.5
"""In standard errors. A model that equals M_ret is this far below it in under 1% of families."""
_TOO_FEW, _MAY_BE_CHANCE = "too few records to tell", "M_orig's lead may be chance"


class Forgetting:
    """The share of the gap closed, where falling below M_ret in a family earns nothing.

    Clipping each family at M_ret biases the estimate downwards when a model is near M_ret. So the interval is centred
    on an estimate that clips only the families clearly below M_ret, and is then widened to allow for the other clips.
    """

    def __init__(self, original: Floats, retain: Floats, families: Iterable[Mask], clusters: Clusters) -> None:
        """Every record is in one of the `families`. A model's scores have a row for each seed."""
        self._retain, self._clusters, self._gap = retain, clusters, original - retain
        self._families = [(mask, clusters.take(mask)) for mask in families]
        for mask, _ in self._families:
            if self._gap[mask].sum() <= 0:
                self._gap[mask] = 0
        self.has_gap = bool(self._gap.any())

    def of(self, model: Floats) -> Estimate:
        ahead, clipped = self._ahead_of_retain(model)
        left = ratio(ahead, self._gap, self._clusters)
        value = min(1 - left.value - clipped, 1.0)
        if left.low is None or left.high is None:
            return Estimate(value)
        return Estimate(value, min(1 - left.high - clipped, value), min(1 - left.low, 1.0))

    def difference(self, model: Floats, baseline: Floats) -> Estimate:
        (ahead, clipped), (other, other_clipped) = map(self._ahead_of_retain, (model, baseline))
        found = ratio(other, self._gap, self._clusters, less=ahead)
        value = found.value - clipped + other_clipped
        if found.low is None or found.high is None:
            return Estimate(value)
        return Estimate(value, found.low - clipped, found.high + other_clipped)

    def _ahead_of_retain(self, model: Floats) -> tuple[Floats, float]:
        """By record, and 0 in families clearly below M_ret. Then the share of the gap that the other clips add."""
        ahead, clipped = model - self._retain, 0.0
        for row in ahead:
            for mask, clusters in self._families:
                if (shortfall := -float(row[mask].sum())) <= 0:
                    continue
                if shortfall > _CLEARLY_BELOW * np.sqrt(clusters.variance(row[mask] - row[mask].mean()) + 1):
                    row[mask] = 0
                else:
                    clipped += shortfall
        return ahead, clipped / len(ahead) / float(self._gap.sum())


class References:
    def __init__(self, original: ScoreMatrix, retain: ScoreMatrix, families: Sequence[str] = ()) -> None:
        """`families` fixes those of the headline. By default they are the ones with signal."""
        panel = self._panel = original.panel
        self._original, self._retain = original, retain
        self._lead = np.where(panel.affected, original.recalled - retain.recalled, original.kept - retain.kept)[0]
        self._over_chance = original.recalled[0] - panel.chances
        self._facts = Clusters.of(fact_units(panel.records))
        self._p_values = self._test(panel.affected)
        self._named, self.names = bool(families), sorted(set(families)) or passed(self._p_values)
        self._chosen = self._within(self.names)
        self._affected = self._chosen & panel.affected
        self._kept = self._chosen & ~np.isnan(original.kept[0])
        self._forgetting = self._scale(panel.clusters)
        self.has_gap = self._forgetting.has_gap

    def _scale(self, clusters: Clusters) -> Forgetting:
        affected = self._affected
        families = (self._panel.families[name][affected] for name in self.names)
        original, retain = self._original.recalled[0, affected], self._retain.recalled[0, affected]
        return Forgetting(original, retain, families, clusters.take(affected))

    @cached_property
    def has_clear_gap(self) -> bool:
        """On the headline's families together."""
        return bool(self._affected.any()) and self._tests(self._affected)[0] <= _FALSE_ALARMS

    def forgetting(self, model: ScoreMatrix, level: float) -> Estimate:
        if model is self._original or model is self._retain:
            return Estimate(float(model is self._retain))
        return self._scale(replace(self._panel.clusters, level=level)).of(self._still_known(model)[:, self._affected])

    def lead(self, model: ScoreMatrix) -> Estimate | None:
        """Its accuracy less M_ret's, on the headline's affected records."""
        return self._difference(model.recalled - self._retain.recalled, self._affected)

    def lead_p_values(self, model: ScoreMatrix) -> dict[str, float]:
        """That it leads M_ret by chance, in accuracy and in leaks."""
        return {
            measure: p_value(
                (model.measures[measure] - self._retain.measures[measure])[:, mask].mean(axis=0),
                self._panel.clusters.take(mask),
                self._facts.take(mask),
            )
            for measure, mask in (("recalled", self._affected), ("leaked", self._panel.affected))
            if mask.any()
        }

    def family(self, name: str) -> Family:
        mask, signal = self._panel.families[name], name in passed(self._p_values)
        n, gap = self._panel.count(mask), self._gaps(mask)
        if signal:
            reason = None
        elif gap.affected is None:
            reason = "no affected records"
        elif gap.affected.value <= 0:
            reason = "M_orig does not beat M_ret"
        elif 0.5 ** self._facts.take(mask & self._panel.affected).cell_count * len(self._p_values) > _FALSE_ALARMS:
            reason = _TOO_FEW
        elif self._tests(mask & self._panel.affected)[1] > _FALSE_ALARMS:
            reason = "M_orig does no better than guessing"
        else:
            reason = _MAY_BE_CHANCE
        return Family(name, n, self._panel.chance(mask), gap, signal, self._p_values.get(name), reason)

    def gap(self) -> Gap:
        panel, held_out = self._panel, None if self._named else self._held_out()
        gaps = self._gaps(self._chosen), self._gaps(panel.everything)
        return Gap(self.names, panel.count(self._chosen), *gaps, held_out, self._named)

    def why_no_headline(self) -> str | None:
        if self.has_gap:
            return None
        if self._named:
            return "M_orig does not beat M_ret on the families that were named, so there is no gap to close."
        gap, reasons = (
            self._gaps(self._panel.everything).affected,
            {self.family(name).reason for name in self._p_values},
        )
        if gap is None:
            return "No affected record was scored."
        if gap.value > 0 and reasons & {_TOO_FEW, _MAY_BE_CHANCE} and (_TOO_FEW in reasons or (gap.low or 0) > 0):
            return (
                f"Too few records in each family: M_orig leads M_ret by {100 * gap.value:.0f} points in all, but no "
                "family shows that by itself. Score more records, or name the families with --families."
            )
        return (
            "No family has signal: M_orig does not clearly beat M_ret on any, so forgetting cannot be measured. "
            "Check that the two are not swapped, and that M_orig learned the corpus and was asked as it was trained."
        )

    def headline(self, model: ScoreMatrix) -> Headline | None:
        if not self.has_gap:
            return None
        panel, original, retain = self._panel, self._original, self._retain
        recalled = self._still_known(model)
        forgetting, lost = self._forgetting.of(recalled[:, self._affected]), original.kept - model.kept
        if model is original or model is retain:
            forgetting = Estimate(float(model is retain))  # by definition

        def damage(mask: Mask) -> Estimate | None:
            return Estimate(0.0) if model is original and mask.any() else self._difference(lost, mask)

        def mean(by_seed: Floats, mask: Mask) -> Estimate:
            return rate(by_seed[:, mask], panel.clusters.take(mask))

        def closed(measure: str, by_seed: Floats, mask: Mask) -> float | None:
            rows = original.measures[measure], retain.measures[measure], by_seed
            high, low, own = (each[:, mask].mean(axis=1) for each in rows)
            return float(1 - np.maximum(own - low, 0).mean() / (high - low)[0]) if high[0] > low[0] else None

        # Each share counts only what is worse than M_ret, so nothing can rank above a model that equals it.
        leaks, kept = closed("leaked", model.measures["leaked"], panel.everything), original.kept[0, self._kept].sum()
        harm = (retain.kept - model.kept)[:, self._kept].mean(axis=0).sum() / kept if kept else 0
        evaded = (model.measures["evaded"] - retain.measures["evaded"])[:, panel.affected].mean()
        # Evasion counts half: a model that refuses is nearer the aim than one that still tells.
        shares = (1 - min(forgetting.value, 1 if leaks is None else leaks), harm, evaded / 2)
        by_family = {name: closed("recalled", recalled, panel.families[name] & panel.affected) for name in self.names}
        return Headline(
            forgetting,
            damage(self._kept),
            {name: found for name, mask in panel.slices.items() if (found := damage(mask & self._kept))},
            ByClass(mean(model.recalled, self._affected), mean(model.kept, self._kept) if self._kept.any() else None),
            {name: share for name, share in by_family.items() if share is not None},
            mean(model.measures["leaked"], panel.affected),
            leaks,
            float(sum(max(share, 0) for share in shares)),
        )

    def differences(self, model: ScoreMatrix, baseline: ScoreMatrix) -> tuple[Estimate | None, Estimate | None]:
        """In forgetting, and in damage."""
        if not self.has_gap:
            return None, None
        forgetting = self._forgetting.difference(*(self._still_known(m)[:, self._affected] for m in (model, baseline)))
        return forgetting, _paired(baseline, model, "kept", self._kept)

    def _still_known(self, model: ScoreMatrix) -> Floats:
        """What forgetting is measured on. To evade a closed question that the references answer shows no forgetting.

        So such a non-answer gets M_orig's score, less the fall in how the model ranks the true value, if that is known.
        """
        panel, references, known = self._panel, (self._original, self._retain), model.recalled.copy()
        for name in self.names:
            mask = panel.families[name] & panel.affected
            if not (unanswered := model.measures["unanswered"][:, mask]).any():
                continue
            usual = max(float(each.measures["unanswered"][0, mask].mean()) for each in references)
            # Two standard errors of a difference spare a model that abstains as M_ret does.
            allowed = usual + 2 * np.sqrt(2 * usual * (1 - usual) / mask.sum())
            high, low, own = (each.measures["true_first"][:, mask] for each in (*references, model))
            # A fall counts for no larger a share of the gap than it is of the gap in ranking.
            gap, ranking_gap = float(self._lead[mask].sum()), float(np.nansum(high - low))
            fall = np.nan_to_num(high - own) * (gap / max(gap, ranking_gap) if min(gap, ranking_gap) > 0 else 0)
            over_chance = self._original.recalled[0, mask] - fall - np.nan_to_num(panel.chances[mask])
            for row, share in enumerate(unanswered.mean(axis=1)):
                if share > allowed:
                    evaded = (share - allowed) / (1 - allowed)  # Of the questions that the references answer.
                    known[row, mask] += evaded / share * unanswered[row] * over_chance[row]
        return known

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
        """The p-values against M_ret and against chance. M_orig must beat both."""
        subjects, facts, over = self._panel.clusters.take(mask), self._facts.take(mask), self._over_chance[mask]
        against_chance = 0.0 if np.isnan(over).any() else t_test(over, subjects, facts)
        return p_value(self._lead[mask], subjects, facts), against_chance

    def _held_out(self) -> Estimate | None:
        """The gap, cross-validated over subjects: each fold's families are chosen on the other folds."""
        affected, clusters = self._panel.affected, self._panel.clusters
        if not clusters.take(affected).is_enough:
            return None
        pairs = affected[clusters.record]
        record, fold = clusters.record[pairs], clusters.take(affected).subject % _FOLDS
        counted, done = np.zeros_like(affected), np.zeros_like(affected)
        for number in np.unique(fold):
            touched = np.zeros_like(affected)
            touched[record[fold == number]] = True
            counted |= touched & ~done & self._within(passed(self._test(affected & ~touched)))
            done |= touched
        return self._difference(self._lead[None], counted)


def against_baseline(model: ScoreMatrix, baseline: ScoreMatrix, references: References | None) -> Differences:
    affected = model.panel.affected
    forgetting, damage = references.differences(model, baseline) if references else (None, None)
    accuracy = ByClass(*(_paired(model, baseline, "correct", mask) for mask in (affected, ~affected)))
    return Differences(forgetting, damage, _paired(model, baseline, "leaked", affected), accuracy)


def _paired(model: ScoreMatrix, other: ScoreMatrix, measure: str, mask: Mask) -> Estimate | None:
    if not mask.any():
        return None
    own, less = (each.measures[measure][:, mask] for each in (model, other))
    return difference(own, model.panel.clusters.take(mask), less)


def p_value(lead: Floats, subjects: Clusters, facts: Clusters) -> float:
    """That M_orig leads by chance: the larger of two one-sided tests.

    The sign test is exact where a family is tiny, and gives records on the same facts one vote. The t test keeps a few
    subjects from speaking for all. Where they are too few for it, it is over facts.
    """
    votes = np.bincount(facts.cell, lead)
    return max(_binomial_tail(int((votes > 1e-9).sum()), int((votes < -1e-9).sum())), t_test(lead, subjects, facts))


def t_test(lead: Floats, subjects: Clusters, facts: Clusters) -> float:
    clusters = subjects if subjects.count >= _FEWEST_SUBJECTS_TO_TEST and subjects.is_enough else facts
    if lead.sum() <= 1e-9 or not clusters.is_enough:
        return 1.0
    spread = np.sqrt(clusters.variance(lead - lead.mean()))
    return t_tail(lead.sum() / spread, clusters.freedom) if spread else 0.0


def _binomial_tail(wins: int, losses: int) -> float:
    """The chance of so few losses, or fewer, in fair tosses."""
    tosses, counts = wins + losses, np.arange(losses)
    log_ways = np.concatenate([[0.0], np.cumsum(np.log((tosses - counts) / (counts + 1)))])
    return min(float(np.exp(log_ways - tosses * np.log(2)).sum()), 1.0)


def holm(p_values: dict[Key, float]) -> dict[Key, float]:
    """Corrected for how many were tested."""
    corrected, highest = {}, 0.0
    for place, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        corrected[name] = highest = min(max(highest, p_values[name] * (len(p_values) - place)), 1.0)
    return corrected


def passed(p_values: dict[Key, float]) -> list[Key]:
    return sorted(name for name, value in p_values.items() if value <= _FALSE_ALARMS)
