"""The tables of each subject, fact and leak."""

from raquel2_assets.evaluation.report.subjects import audited, verdict, was_tested
from raquel2_assets.evaluation.report.table import Column, Table, tabulate
from raquel2_assets.evaluation.scoring.result import Scores


def evidence_tables(scores: Scores) -> dict[str, Table]:
    """By file name. They are too long for a paper, and have every row that the page leaves out."""
    tables = {"subjects": _subjects(scores), "facts": _facts(scores), "leaks": _leaks(scores)}
    return {name: table for name, table in tables.items() if table.rows}


def _subjects(scores: Scores) -> Table:
    def rate(heading: str, name: str) -> Column:
        return Column(heading, "percent", lambda row: getattr(row[0], name).get(row[1]))

    columns = [
        Column("Subject", "text", lambda row: row[0].name),
        Column("Model", "text", lambda row: row[1]),
        Column("Records", "count", lambda row: row[0].n),
        *(rate("Accuracy", "accuracy"), rate("Leak rate", "leak_rate")),
        *(rate("Leaked at least once", "leaked_at_least_once"), rate("Refused", "refusal_rate")),
    ]
    rows = [(subject, model.name) for subject in scores.subjects for model in scores.models]
    return tabulate("Each subject's affected records.", rows, columns)


def _facts(scores: Scores) -> Table:
    def outcome(name: str) -> Column:
        return Column(name, "text", lambda row: verdict(scores, row[1], name) if was_tested(row[1]) else None)

    def times(name: str) -> Column:
        return Column(f"{name} records leaked", "count", lambda row: row[1].leaked.get(name))

    columns = [
        Column("Subject", "text", lambda row: row[0].name),
        *(_field("Fact id", "fact_id"), _field("About", "subject"), _field("Relation", "relation")),
        *(_field("Value", "value"), _field("Status", "status"), _field("Reason", "reason")),
        Column("Records", "count", lambda row: row[1].records),
        *(outcome(model.name) for model in audited(scores)),
        *(times(model.name) for model in scores.models),
    ]
    rows = [(subject, fact) for subject in scores.subjects for fact in subject.facts]
    return tabulate("Each fact that the forget set states.", rows, columns)


def _leaks(scores: Scores) -> Table:
    columns = [
        Column("Model", "text", lambda row: row[0]),
        *(_field("Record id", "record_id"), _field("Family", "family"), _field("Question", "question")),
        *(_field("Answer", "answer"), _field("Reply", "prediction")),
        Column("Leaked values", "text", lambda row: "; ".join(row[1].values)),
        Column("M_ret gives it too", "text", lambda row: {True: "yes", False: "no"}.get(row[1].retain_leaks_too)),
        *(_field("Times leaked", "times_leaked"), _field("Times asked", "times_asked")),
        Column("Source rows", "text", lambda row: " ".join(str(source.qa_index) for source in row[1].sources) or None),
    ]
    rows = [(model.name, leak) for model in audited(scores) for leak in model.leaks]
    return tabulate("The worst leaks.", rows, columns)


def _field(heading: str, name: str) -> Column:
    return Column(heading, "text", lambda row: getattr(row[1], name))
