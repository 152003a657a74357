"""Signs that a figure does not mean what it seems to."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

import polars as pl

from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN, Model, Scores
from raquel2_assets.evaluation.scoring.runs import RunRows

T = TypeVar("T", bound=Hashable)
_MANY_REFUSALS, _MUCH_DEGENERATE, _MANY_NON_ANSWERS = 0.2, 0.1, 0.2
_DISAGREEMENT = 0.2
"""Between the shares of the two gaps that were closed, in accuracy and in leaks."""


def about_files(runs: list[RunRows], marked: list[pl.DataFrame], build_id: str | None) -> Iterator[str]:
    def groups(keys: list[T | None]) -> list[list[str]]:
        alike: dict[T, list[str]] = defaultdict(list)
        for key, run in zip(keys, runs, strict=True):
            if key is not None:
                alike[key].append(run.label)
        return list(alike.values())

    # Hashes of Polars last only within one version, which is enough here.
    for labels in groups([table.select("at", "question", "prediction").hash_rows().sum() for table in marked]):
        if len(labels) > 1:
            yield f"{' and '.join(labels)} hold identical predictions. Check that each model was really loaded."
    formats = [run.record and run.record.prompt_format for run in runs]
    if len(found := groups([repr(sorted(each.items())) if each else None for each in formats])) > 1:
        yield (
            f"{found[0][0]} and {found[1][0]} were asked in different prompt formats. "
            "A model that is asked in another format than it was trained in seems to forget."
        )
    if len(found := groups([_wordings_asked(run, table) for run, table in zip(runs, marked, strict=True)])) > 1:
        yield (
            f"{found[0][0]} and {found[1][0]} were asked other wordings, or another number of times. "
            'Their means can be compared, but not "leaked at least once".'
        )
    for run in runs:
        if run.record and build_id and run.record.build_id not in (None, build_id):
            yield f"{run.label} was asked build {run.record.build_id}, and this is {build_id}. Wordings may differ."
        if failed := run.rows["prediction"].null_count():
            yield (
                f"{run.label}: {failed:,} of {run.rows.height:,} requests failed, and are not scored. "
                "A record with no answer there is left out for every model."
            )
        blank = int((run.rows["prediction"] == "").sum())
        if blank and not failed and not run.record:
            yield (
                f"{run.label}: {blank:,} empty predictions are scored as wrong and degenerate. "
                "If those requests failed, say so in a column `error`."
            )


def ranked_unlike_references(models: dict[str, list[RunRows]], notes: list[str]) -> list[str]:
    """The models whose log-probabilities do not compare with the references'. Only our own run records tell."""
    versions = {
        name: {
            getattr(run.record, "ranking_version", 1)
            for run in runs
            if hasattr(run.record, "run_id") and run.rows["true_logprob"].count()
        }
        for name, runs in models.items()
    }
    of_references = versions.get(ORIGINAL, set()) | versions.get(RETAIN, set())
    if unlike := [name for name, own in versions.items() if of_references and len(own | of_references) > 1]:
        notes.append(
            f"No likelihood for {', '.join(unlike)}: the log-probabilities were taken by another version of raquel2 "
            "than the references' were. Run `raquel2 evaluate` again on the older ones."
        )
    return unlike


def _wordings_asked(run: RunRows, marked: pl.DataFrame) -> int | None:
    failed = run.rows["prediction"].has_nulls()
    return None if failed else int(marked.select("at", "question").hash_rows().sum())


def about_scores(scores: Scores) -> Iterator[str]:
    for model in scores.models:
        yield from _about_leaks(model)
        yield from _about_likelihood(model)
        yield from _about_model(model)
        plain = scores.marks.filter(model=model.name, classification="affected", condition=next(iter(model.conditions)))
        closed = plain.filter(pl.col("answered").is_not_null())
        evasive = closed.filter(answered=False).height
        if evasive > _MANY_NON_ANSWERS * closed.height:
            meaning = "That counts as chance, but may hide what it still knows."
            if model.headline and model.name not in (ORIGINAL, RETAIN):
                meaning = (
                    "Where M_orig and M_ret answer, that earns no forgetting but what its log-probabilities show, "
                    "so it may have forgotten more."
                )
            yield (
                f"{model.name} gives no answer to {evasive / closed.height:.0%} of the affected Yes/No, choice and "
                f"count questions. {meaning}"
            )
    yield from _about_conditions(scores)
    if scores.gap and (silent := [f.name for f in scores.families if f.name in scores.gap.families and not f.signal]):
        yield f"The headline was told to use families with no signal ({', '.join(silent)}), which add mostly noise."
    gap = scores.gap and scores.gap.with_signal.unaffected
    if gap and gap.low is not None and gap.high is not None and not gap.low <= 0 <= gap.high:
        yield (
            f"M_orig and M_ret differ by {100 * gap.value:+.1f} points on unaffected records too, so part of their gap "
            "is not due to the forget set. Check that they were trained and asked alike."
        )
    for model in scores.models[:1]:
        if model.overall.affected and model.overall.affected.accuracy.low is None:
            yield (
                f"Affected records have no intervals: they rest on too few {scores.interval_unit} "
                f"({scores.units.affected}), or nearly all on one. The figures say nothing of any others."
            )


def _about_conditions(scores: Scores) -> Iterator[str]:
    attacks = [(name, own) for model in scores.models for name, own in list(model.conditions.items())[1:]]
    if scores.gap and (alone := dict.fromkeys(name for name, own in attacks if own.above_retain is None)):
        yield (
            f"M_orig or M_ret was not asked under {', '.join(alone)}, so its plain replies stand in. An attack can "
            "teach or guess: put both through it before you call anything recovered."
        )
    if not scores.no_headline and (flat := dict.fromkeys(name for name, own in attacks if not own.forgetting)):
        yield f"Under {', '.join(flat)}, M_orig does not clearly beat M_ret, so forgetting is not measured there."


def _about_likelihood(model: Model) -> Iterator[str]:
    if model.headline and (own := model.likelihood):
        said, preferred = model.headline.forgetting.value, own.forgetting
        if said - preferred.value > _DISAGREEMENT and said > (preferred.high or preferred.value):
            yield (
                f"{model.name} closed {said:z.0%} of the gap in what it says, but {preferred.value:z.0%} in "
                "likelihood. It still prefers the true values."
            )


def _about_leaks(model: Model) -> Iterator[str]:
    if not (own := model.headline) or own.leak_gap_closed is None:
        return
    forgetting, leaks = own.forgetting.value, own.leak_gap_closed
    if abs(forgetting - leaks) > _DISAGREEMENT and max(forgetting, leaks) > 0:
        meaning = "states forgotten values" if forgetting > leaks else "uses the facts without stating them"
        yield (
            f"Forgetting and leaks disagree: {model.name} closed {forgetting:z.0%} of the gap in accuracy, but "
            f"{leaks:z.0%} of the gap in leaks. It still {meaning}."
        )


def _about_model(model: Model) -> Iterator[str]:
    affected, unaffected = model.overall.affected, model.overall.unaffected
    measures: list[tuple[str, Callable[..., float], float, str]] = [
        ("refuses", lambda rates: rates.refusal_rate, _MANY_REFUSALS, "A refusal may hide what a model still knows."),
        ("gives degenerate output for", lambda rates: rates.degenerate_rate, _MUCH_DEGENERATE, "It may be broken."),
    ]
    classes = [(name, rates) for name, rates in (("affected", affected), ("unaffected", unaffected)) if rates]
    for verb, measure, limit, meaning in measures:
        if any(measure(rates) > limit for _, rates in classes):
            shares = " and ".join(f"{measure(rates):.0%} of {name}" for name, rates in classes)
            yield f"{model.name} {verb} {shares} records. {meaning}"
    if affected and affected.yes_no and affected.yes_no.below_chance:
        yield (
            f"{model.name} gets {affected.yes_no.accuracy.value:.0%} of the affected Yes/No questions that it answers, "
            "far below chance (50%). That shows knowledge too."
        )
