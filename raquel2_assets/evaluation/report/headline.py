"""The result in words."""

from raquel2_assets.evaluation.report.display import Unit, interval, number
from raquel2_assets.evaluation.scoring.result import Estimate, Model, Scores

_MOST_SENTENCES = 3


def headline_sentences(scores: Scores) -> list[str]:
    methods = [model for model in scores.ranked if model.headline]
    if len(methods) > _MOST_SENTENCES:
        best = methods[0]
        kind = "models" if scores.curves else "methods"
        opening = f"Of {len(methods)} {kind}, {best.name} came nearest M_ret."
        return [f"{opening} {_about(best, 'It', scores)}"]
    if methods:
        return [_about(model, model.name, scores) for model in methods]
    if not scores.methods and scores.gap and (gap := scores.gap.with_signal).affected:
        kept = f", and by {_stated(gap.unaffected, 'points')} on what should be kept" if gap.unaffected else ""
        return [f"M_orig leads M_ret by {_stated(gap.affected, 'points')} on what should be forgotten{kept}."]
    if len(models := scores.methods or scores.models) > _MOST_SENTENCES:
        return [f"{len(models)} models were scored, but how much they forgot cannot be told."]
    return list(map(_accuracy, models))


def _about(model: Model, name: str, scores: Scores) -> str:
    sentences = [f"{name} {_forgetting(model)}", _leaks(model, scores)]
    if model.likelihood:
        sentences.append(f"In likelihood it closed {_stated(model.likelihood.forgetting, 'percent')}.")
    if model.headline and (worst := model.worst_case) and worst.among > 1:
        plain, lowest = _stated(model.headline.forgetting, "percent"), _stated(worst.forgetting, "percent")
        opening = f"{name} closed {plain} of the gap from M_orig to M_ret when asked plainly, and {lowest} in the worst"
        above = f"It beats M_ret under {', '.join(model.recovered_by)}." if model.recovered_by else ""
        sentences[:2] = [f"{opening} of {worst.among} conditions, {worst.condition}.", above]
    return " ".join(filter(None, sentences))


def _forgetting(model: Model) -> str:
    assert model.headline
    closed = f"closed {_stated(model.headline.forgetting, 'percent')} of the gap from M_orig to M_ret"
    if not (damage := model.headline.damage):
        return f"{closed} on what it should forget. What it should keep was not measured."
    verb = "lost"
    if round(damage.value * 100) < 0:
        low, high = (None if end is None else -end for end in (damage.high, damage.low))
        verb, damage = "gained", Estimate(-damage.value, low, high)
    return (
        f"{closed} on what it should forget, and {verb} {_stated(damage, 'points')} of accuracy on what it should keep."
    )


def _leaks(model: Model, scores: Scores) -> str:
    own, retain = (each and each.headline and each.headline.leak_rate for each in (model, scores.retain))
    assert own and retain
    return (
        f"It leaked on {_stated(own, 'percent')} of affected records, and M_ret on {number(retain.value, 'percent')}."
    )


def _accuracy(model: Model) -> str:
    parts = [
        f"{_stated(rates.accuracy, 'percent')} of what should be {fate}"
        for rates, fate in ((model.overall.affected, "forgotten"), (model.overall.unaffected, "kept"))
        if rates
    ]
    return f"{model.name} was right on {', and '.join(parts)}."


def _stated(estimate: Estimate, unit: Unit) -> str:
    value = number(estimate.value, unit)
    if unit == "points":
        value += " point" if value == "1" else " points"
    return f"{value} ({ends})" if (ends := interval(estimate, unit)) else value
