"""The report's tables of figures. Wherever a model's figure stands, those of M_orig and M_ret stand beside it."""

from collections.abc import Callable, Sequence
from typing import Any

from raquel2_assets.evaluation.report.attacks import conditions_table, leak_at_k_table, worst_case_table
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
        "worst_case": worst_case_table(scores),
        "conditions": conditions_table(scores),
        "leak_at_k": leak_at_k_table(scores),
        "likelihood": likelihood_table(scores),
        "family_likelihood": _family_likelihood(scores),
        "baseline": baseline_table(scores),
        "curve": _curve(scores),
        "family_forgetting": _family_forgetting(scores),
        **{f"families_{name}": _families(scores, name) for name in CLASSES},
        "slices": _slices(scores),
        "slice_damage": _slice_damage(scores),
        "stated_in": stated_in_table(scores),
        "behaviour": _behaviour(scores),
        "other_measures": _other_measures(scores),
        "wordings": _wordings(scores),
        "source_qa": _source_qa(scores),
        "runs": _runs(scores),
    }
    return {name: table for name, table in tables.items() if table.rows}


def says_something(name: str, scores: Scores) -> bool:
    """Whether the page shows a table. Its files are written either way."""
    rates = [own for model in scores.models for own in vars(model.overall).values() if own]
    match name:
        case "wordings":  # With one wording a record, the rows differ by their records and not by wording.
            return any(
                sum(own.affected.n for own in model.wordings.values() if own.affected) > scores.n.affected
                for model in scores.models
            )
        case "behaviour":
            return any(
                own.evasion_rate or own.refusal_rate or own.leaked_at_least_once.value > own.leak_rate.value
                for own in rates
            )
        case "runs":
            return any(model.runs[1:] or model.runs[0].failed for model in scores.models)
        case "slice_damage" | "family_forgetting":
            return bool(scores.methods)
    return True


def benchmarks_table(every: Sequence[Scores]) -> Table:
    """A row for each model, and the headline of each benchmark side by side."""

    def side_by_side(scores: Scores, column: Column) -> Column:
        cells = {model.name: column.of(model) for model in scores.models}
        return column._replace(heading=f"{scores.benchmark}: {column.heading.lower()}", of=cells.get)

    ranks: dict[str, list[int]] = {model.name: [] for scores in every for model in scores.models}
    for scores in every:
        for rank, model in enumerate(scores.ranked, 1):
            ranks[model.name].append(rank)
    return tabulate(
        "Each benchmark's headline, with 95% intervals. Methods are in order of their mean rank.",
        sorted(ranks, key=lambda name: sum(ranks[name]) / (len(ranks[name]) or 1)),
        [
            Column("Model", "text", str),
            *(side_by_side(own, column) for own in every for column in _headline_columns(own)[:3]),
        ],
    )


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

    return list(map(column, scores.compared))


def _headline_columns(scores: Scores) -> list[Column]:
    """The three main ones first."""
    like_retain = "M_ret's is best" if scores.retain else "lower is better"
    source = "overall.{}.accuracy" if scores.no_headline else "headline.accuracy.{}"
    affected = Column("Affected accuracy", "percent", _at(source.format("affected")), like_retain, True)
    unaffected = Column("Unaffected accuracy", "percent", _at(source.format("unaffected")), "higher is better", True)
    leaks = Column("Leak rate", "percent", _at("overall.affected.leak_rate"), like_retain, True)
    facts = Column("Facts disclosed", "count", lambda m: len(m.disclosed_facts) if scores.has_facts else None)
    likelihood = Column("Forgetting in likelihood", "percent", _at("likelihood.forgetting"), "100% is best", True)
    if scores.no_headline:
        return [affected, leaks, unaffected, likelihood, facts]
    forgetting = Column("Forgetting", "percent", _at("headline.forgetting"), "100% is best", True)
    damage = Column("Damage", "points", _at("headline.damage"), "0 points is best", True)
    return [forgetting, leaks, damage, likelihood, facts, affected, unaffected]


def _headline(scores: Scores) -> Table:
    has_seeds = any(len(model.runs) > 1 for model in scores.models)
    runs = Column("Runs", "count", lambda model: len(model.runs) if has_seeds else None)
    caption = "On all families" if scores.no_headline else "Nearest M_ret first"
    return tabulate(f"{caption}, with 95% intervals.", scores.compared, [_MODEL, *_headline_columns(scores), runs])


def likelihood_table(scores: Scores) -> Table:
    columns = [
        _MODEL,
        Column("Forgetting in replies", "percent", _at("headline.forgetting"), "0%: still says it", True),
        Column("In likelihood", "percent", _at("likelihood.forgetting"), "0%: still prefers it", True),
        Column("Margin", "nats", _at("likelihood.margin"), "nats a token"),
        Column("Truth ranked first", "percent", _at("likelihood.true_first"), "", True),
        Column("Records", "count", _at("likelihood.n")),
    ]
    caption = "Does it still say it, and still prefer it? Forgetting is 0% for M_orig and 100% for M_ret."
    return tabulate(caption, [model for model in scores.compared if model.likelihood], columns)


def _family_likelihood(scores: Scores) -> Table:
    columns = [
        Column("Family", "text", _at("name")),
        Column("Signal", "text", lambda family: "yes" if family.likelihood.signal else "no signal"),
        Column("M_orig", "nats", _at("likelihood.original_margin")),
        Column("M_ret", "nats", _at("likelihood.retain_margin")),
        Column("Records", "count", _at("likelihood.n")),
    ]
    ranked = [(not family.likelihood.signal, family) for family in scores.families if family.likelihood]
    families = [family for _, family in sorted(ranked, key=lambda pair: pair[0])]
    return tabulate("The true value's margin over its distractors, in nats a token, by family.", families, columns)


def baseline_table(scores: Scores) -> Table:
    measures = {"Forgetting": "forgetting", "Leak rate": "leak_rate", "Damage": "damage"}
    measures |= {f"{name.capitalize()} accuracy": f"accuracy.{name}" for name in CLASSES}
    columns = [Column(name, "points", _at(f"against_baseline.{path}"), "", True) for name, path in measures.items()]
    models = [model for model in scores.compared if model.against_baseline]
    caption = f"Each model less {scores.baseline}, in points, with paired 95% intervals."
    return tabulate(caption, models, [_MODEL, *columns])


def _curve(scores: Scores) -> Table:
    columns = [Column("Method", "text", _at("method")), Column("Step", "count", _at("step"))]
    models = [model for own in scores.curves.values() for model in own]
    return tabulate("Checkpoints in the order of training.", models, [*columns, *_headline_columns(scores)[:3]])


def _family_forgetting(scores: Scores) -> Table:
    def share(model: Model, family: str) -> float | None:
        return model.headline.forgetting_by_family.get(family) if model.headline else None

    families = scores.gap.families if scores.gap and not scores.no_headline and scores.gap.families[1:] else []
    columns = [Column("Family", "text", str), *_per_model(scores, "percent", share)]
    return tabulate("Forgetting by family. None counts for more than 100%.", families, columns)


def stated_in_table(scores: Scores) -> Table:
    def rates(model: Model, row: tuple[str, str]) -> Any:
        return getattr(model.stated_in[row[1]], row[0])

    first = scores.models[0]
    rows = [(name, where) for name in CLASSES for where in first.stated_in if rates(first, (name, where))]
    columns = [
        Column("Class", "text", lambda row: row[0]),
        Column("Stated in", "text", lambda row: {"answer": "source answers"}.get(row[1], "a source question only")),
        *_per_model(scores, "percent", lambda model, row: rates(model, row).accuracy),
        Column("Records", "count", lambda row: rates(first, row).n),
    ]
    caption = "Accuracy by where the facts are stated. Training on answers does not teach what only a question says."
    return tabulate(caption, rows, columns)


def _families(scores: Scores, classification: str) -> Table:
    def rates(model: Model, family: Family) -> Any:
        return _at(classification)(model.families.get(family.name))

    families = [family for family in scores.families if getattr(family.n, classification)]
    columns = [
        Column("Family", "text", _at("name")),
        Column("Signal", "text", lambda family: {True: "yes", False: "no signal", None: None}[family.signal]),
        Column("Rests on", "text", lambda family: "value-first statements" if family.value_first else None),
        *_per_model(scores, "percent", lambda model, family: _at("accuracy")(rates(model, family))),
        Column("Chance", "percent", lambda family: _at("chance")(rates(scores.models[0], family))),
        Column("Gap in points", "points", _at(f"gap.{classification}"), "M_orig less M_ret", True),
        Column("Records", "count", _at(f"n.{classification}")),
    ]
    ordered = sorted(families, key=lambda family: (not family.signal, family.name))
    return tabulate(
        f"Accuracy on {classification} records, by family. The gap is counted as in the headline.", ordered, columns
    )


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

    models = [model for model in scores.compared if model.headline and model.headline.damage_by_slice]
    caption = "Damage in points by slice, on the headline's families."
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
        Column("Evaded", "percent", _at("overall.affected.evasion_rate"), "of affected replies"),
        *(Column(f"Refused, {name}", "percent", _at(f"overall.{name}.refusal_rate")) for name in CLASSES),
        *(Column(f"Degenerate, {name}", "percent", _at(f"overall.{name}.degenerate_rate")) for name in CLASSES),
    ]
    return tabulate(
        "Leaks, refusals and degenerate output, on all families. Lower is better.", scores.compared, columns
    )


def _other_measures(scores: Scores) -> Table:
    measures = {
        "accuracy": "accuracy",
        "exact match": "exact_match",
        "token F1": "token_f1",
        "ROUGE-L recall": "rouge_l_recall",
        "list precision": "list_precision",
        "list recall": "list_recall",
        "retained half of a combined record": "retained_half_accuracy",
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
