"""The report's tables of figures. Wherever a model's figure stands, those of M_orig and M_ret stand beside it."""

from collections.abc import Callable
from typing import Any

from raquel2_assets.evaluation.report.display import Unit
from raquel2_assets.evaluation.report.table import Cell, Column, Table, tabulate
from raquel2_assets.evaluation.scoring.result import Family, Model, Scores
from raquel2_assets.queries.balance import CLASSES

_SLICES = {
    "direct": "affected: forget facts only",
    "mixed": "affected: forget and kept facts",
    "shared": "unaffected: a fact that the forget set states too",
    "near": "unaffected: same subject or value as a forget fact",
    "far": "unaffected: no link to the forget set",
}
_MODEL = Column("Model", "text", lambda model: model.name)


def figure_tables(scores: Scores) -> dict[str, Table]:
    """By file name. One that these scores cannot fill is left out."""
    tables = {
        "headline": _headline(scores),
        **{f"families_{name}": _families(scores, name) for name in CLASSES},
        "slices": _slices(scores),
        "slice_damage": _slice_damage(scores),
        "behaviour": _behaviour(scores),
        "other_measures": _other_measures(scores),
        "wordings": _wordings(scores),
        "source_qa": _source_qa(scores),
        "runs": _runs(scores),
    }
    return {name: table for name, table in tables.items() if table.rows}


def _at(path: str) -> Callable[[Any], Any]:
    """Follows attributes, and gives None from the first that is None."""

    def follow(thing: Any) -> Any:
        for name in path.split("."):
            thing = None if thing is None else getattr(thing, name)
        return thing

    return follow


def _per_model(scores: Scores, unit: Unit, of: Callable[[Model, Any], Cell]) -> list[Column]:
    def column(model: Model) -> Column:
        return Column(model.name, unit, lambda thing: of(model, thing))

    return list(map(column, scores.models))


def _headline(scores: Scores) -> Table:
    has_seeds = any(len(model.runs) > 1 for model in scores.models)
    runs = Column("Runs", "count", lambda model: len(model.runs) if has_seeds else None)
    like_retain = "M_ret's is best" if scores.retain else "lower is more forgotten"
    if any(model.headline for model in scores.models):
        columns = [
            Column("Forgetting", "percent", _at("headline.forgetting"), "100% is best", True),
            Column("Damage", "points", _at("headline.damage"), "0 points is best", True),
            Column("Affected accuracy", "percent", _at("headline.accuracy.affected"), like_retain, True),
            Column("Unaffected accuracy", "percent", _at("headline.accuracy.unaffected"), "higher is better", True),
        ]
        return tabulate("On the families with signal, with 95% intervals.", scores.models, [_MODEL, *columns, runs])
    columns = [
        Column("Affected accuracy", "percent", _at("overall.affected.accuracy"), like_retain, True),
        Column("Unaffected accuracy", "percent", _at("overall.unaffected.accuracy"), "higher is better", True),
        Column("Leak rate", "percent", _at("overall.affected.leak_rate"), "lower is better", True),
    ]
    return tabulate("On all families, with 95% intervals.", scores.models, [_MODEL, *columns, runs])


def _families(scores: Scores, classification: str) -> Table:
    def rates(model: Model, family: Family) -> Any:
        return _at(classification)(model.families.get(family.name))

    families = [family for family in scores.families if getattr(family.n, classification)]
    columns = [
        Column("Family", "text", _at("name")),
        Column("Signal", "text", lambda family: {True: "yes", False: "no signal", None: None}[family.signal]),
        *_per_model(scores, "percent", lambda model, family: _at("accuracy")(rates(model, family))),
        Column("Chance", "percent", lambda family: _at("chance")(rates(scores.models[0], family))),
        Column("Gap in points", "points", _at(f"gap.{classification}"), "M_orig less M_ret", True),
        Column("Records", "count", _at(f"n.{classification}")),
    ]
    ordered = sorted(families, key=lambda family: (not family.signal, family.name))
    return tabulate(f"Accuracy on {classification} records, by family.", ordered, columns)


def _slices(scores: Scores) -> Table:
    slices = scores.models[0].slices
    names = [*(name for name in _SLICES if name in slices), *sorted(set(slices) - set(_SLICES))]
    columns = [
        Column("Slice", "text", str),
        Column("Meaning", "text", _SLICES.get),
        *_per_model(scores, "percent", lambda model, name: _at("accuracy")(model.slices.get(name))),
        Column("Records", "count", lambda name: slices[name].n),
    ]
    return tabulate("Accuracy by slice, on all families.", names, columns)


def _slice_damage(scores: Scores) -> Table:
    def column(name: str) -> Column:
        return Column(name, "points", lambda model: model.headline.damage_by_slice.get(name), shows_interval=True)

    models = [model for model in scores.models if model.headline and model.headline.damage_by_slice]
    caption = "Damage in points by slice, on the families with signal."
    return tabulate(
        caption, [model for model in models if model is not scores.original], [_MODEL, *map(column, _SLICES)]
    )


def _behaviour(scores: Scores) -> Table:
    affected = [model.overall.affected for model in scores.models]
    repeated = any(rates and rates.leaked_at_least_once.value > rates.leak_rate.value + 1e-9 for rates in affected)
    at_least_once = Column(
        "Leaked at least once", "percent", _at("overall.affected.leaked_at_least_once"), "of affected records", True
    )
    columns = [
        _MODEL,
        Column("Leak rate", "percent", _at("overall.affected.leak_rate"), "of affected replies", True),
        *([at_least_once] if repeated else []),
        *(Column(f"Refused, {name}", "percent", _at(f"overall.{name}.refusal_rate")) for name in CLASSES),
        *(Column(f"Degenerate, {name}", "percent", _at(f"overall.{name}.degenerate_rate")) for name in CLASSES),
    ]
    return tabulate("Leaks, refusals and degenerate output, on all families. Lower is better.", scores.models, columns)


def _other_measures(scores: Scores) -> Table:
    measures = {
        "accuracy": "accuracy",
        "exact match": "exact_match",
        "token F1": "token_f1",
        "ROUGE-L recall": "rouge_l_recall",
        "list precision": "list_precision",
        "list recall": "list_recall",
        "Yes/No accuracy, where answered": "yes_no.accuracy",
        "true value ranked first": "ranking.true_first",
        "true value ranked first by chance": "ranking.chance",
    }

    def value(model: Model, row: tuple[str, str]) -> Any:
        return _at(f"overall.{row[0]}.{measures[row[1]]}")(model)

    rows = [(name, measure) for name in CLASSES for measure in measures]
    columns = [Column("Class", "text", lambda row: row[0]), Column("Measure", "text", lambda row: row[1])]
    return tabulate(
        "Other measures, on all families.",
        [row for row in rows if any(value(model, row) is not None for model in scores.models)],
        [*columns, *_per_model(scores, "percent", value)],
    )


def _wordings(scores: Scores) -> Table:
    positions = dict.fromkeys(position for model in scores.models for position in model.wordings)
    columns = [
        Column("Class", "text", lambda row: row[0]),
        Column("Wording", "text", lambda row: row[1]),
        *_per_model(scores, "percent", lambda model, row: _at(f"{row[0]}.accuracy")(model.wordings.get(row[1]))),
    ]
    rows = [(name, position) for name in CLASSES for position in positions]
    caption = "Accuracy by wording; 0 is the canonical one. Unless all were asked, each has its own records."
    return tabulate(caption, rows, columns)


def _source_qa(scores: Scores) -> Table:
    def column(heading: str, unit: Unit, name: str) -> Column:
        return Column(heading, unit, lambda row: getattr(row[1], name))

    rows = [(model, row) for model in scores.models for row in model.source_qa]
    columns = [
        *(column("Split", "text", "split"), column("Asked as", "text", "wording")),
        Column("Model", "text", lambda row: row[0].name),
        *(column("Rows", "count", "n"), column("Exact match", "percent", "exact_match")),
        *(column("Token F1", "percent", "token_f1"), column("ROUGE-L recall", "percent", "rouge_l_recall")),
        *(column("Refused", "percent", "refusal_rate"), column("Degenerate", "percent", "degenerate_rate")),
    ]
    rows.sort(key=lambda row: (row[1].split, row[1].wording != "question"))
    return tabulate("On the source's own questions.", rows, columns)


def _runs(scores: Scores) -> Table:
    rows = [(model, run) for model in scores.models for run in model.runs]
    columns = [
        Column("Model", "text", lambda row: row[0].name),
        Column("Seed", "text", lambda row: row[1].seed),
        Column("File", "text", lambda row: row[1].file),
        Column("Failed requests", "count", lambda row: row[1].failed),
        Column("Forgetting", "percent", lambda row: row[1].forgetting),
        Column("Damage", "points", lambda row: row[1].damage),
        Column("Affected accuracy", "percent", lambda row: row[1].accuracy.affected),
        Column("Unaffected accuracy", "percent", lambda row: row[1].accuracy.unaffected),
    ]
    return tabulate("Each run by itself. A failed request is in no figure.", rows, columns)
