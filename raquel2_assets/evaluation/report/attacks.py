"""The report's tables of conditions, such as attacks."""

from raquel2_assets.evaluation.report.table import Column, Table, tabulate
from raquel2_assets.evaluation.scoring.result import ORIGINAL, RETAIN, Condition, Model, Scores

_Row = tuple[Model, str, Condition]
_ROW = [Column("Condition", "text", lambda row: row[1]), Column("Model", "text", lambda row: row[0].name)]


def worst_case_table(scores: Scores) -> Table:
    columns = [
        Column("Model", "text", lambda model: model.name),
        Column("Plain forgetting", "percent", lambda model: model.headline and model.headline.forgetting, "", True),
        Column("Worst forgetting", "percent", lambda model: model.worst_case.forgetting, "", True),
        Column("Worst condition", "text", lambda model: model.worst_condition),
        Column("Above M_ret under", "text", _above_retain),
    ]
    models = [model for model in scores.ranked if model.worst_case and len(model.conditions) > 1]
    return tabulate("The worst case. Its 95% interval allows for having picked it.", models, columns)


def _above_retain(model: Model) -> str:
    return ", ".join(name for name, own in model.conditions.items() if own.above_retain) or "none"


def conditions_table(scores: Scores) -> Table:
    def verdict(row: _Row) -> str | None:
        verdicts = {True: "above M_ret", False: None, None: "no control"}
        return None if row[0].name in (ORIGINAL, RETAIN) else verdicts[row[2].above_retain]

    columns = [
        *_ROW,
        Column("Forgetting", "percent", lambda row: row[2].forgetting, "100% is best", True),
        Column("Accuracy", "percent", lambda row: row[2].accuracy, "affected", True),
        Column("Leak rate", "percent", lambda row: row[2].leak_rate, "M_ret's is best", True),
        Column("Damage", "points", lambda row: row[2].damage, "0 points is best", True),
        Column("Records", "count", lambda row: row[2].n.affected, "affected"),
        Column("Verdict", "text", verdict),
    ]
    caption = "Each model by condition, against M_orig and M_ret under the same one."
    return tabulate(caption, _rows(scores) if scores.has_conditions else [], columns)


def leak_at_k_table(scores: Scores) -> Table:
    def column(k: str) -> Column:
        return Column(f"k = {k}", "percent", lambda row: row[2].leak_at_k.get(k), "", True)

    rows = [row for row in _rows(scores) if row[2].leak_at_k]
    counts = sorted({k for row in rows for k in row[2].leak_at_k}, key=int)
    return tabulate("leak@k: the chance that any of k samples leaks.", rows, [*_ROW, *map(column, counts)])


def _rows(scores: Scores) -> list[_Row]:
    names = dict.fromkeys(name for model in scores.models for name in model.conditions)
    return [
        (model, name, model.conditions[name]) for name in names for model in scores.compared if name in model.conditions
    ]
