"""Scores on the terminal."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from rich.cells import cell_len

from raquel2_assets.cli.console import say
from raquel2_assets.evaluation.report.attacks import conditions_table, leak_at_k_table, worst_case_table
from raquel2_assets.evaluation.report.table import Cell, Column, Table
from raquel2_assets.evaluation.report.tables import baseline_table, benchmarks_table, likelihood_table, stated_in_table
from raquel2_assets.evaluation.scoring.result import Estimate, Model, Rates, Scores

_WIDTH = 110
_MOST_SIDE_BY_SIDE = 6
Row = Sequence[str]


def print_scores(*every: Scores) -> None:
    for number, scores in enumerate(every):
        if number:
            say()
        _print_one(scores)
    if every[1:]:
        _report_table(benchmarks_table(every))


def _print_one(scores: Scores) -> None:
    build = f", {scores.part} part" * bool(scores.part) + f", build {scores.build_id}" * bool(scores.build_id)
    say(
        f"{scores.benchmark}{build}: {scores.n.affected:,} affected and {scores.n.unaffected:,} unaffected records",
        "bold",
    )
    if scores.left_out:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in scores.left_out.items())
        _paragraph(f"{sum(scores.left_out.values()):,} records are left out for every model ({reasons}).", "yellow")
    _paragraph(
        f"Figures are percentages, with [95% intervals] over {scores.interval_unit} ({scores.units.affected:,} "
        f"affected, {scores.units.unaffected:,} unaffected){' and seeds' * any(m.runs[1:] for m in scores.models)}."
    )
    if judged := [(model.name, model.judge) for model in scores.models if model.judge]:
        counts = ", ".join(f"{own.changed:,} of {own.asked:,} for {name}" for name, own in judged)
        failed = sum(own.failed for _, own in judged)
        unjudged = f" It gave no verdict on {failed:,}, which stay wrong." * bool(failed)
        _paragraph(f"The judge {judged[0][1].model} changed these rejected replies to correct: {counts}.{unjudged}")
    _report_table(worst_case_table(scores))
    _headline(scores)
    _likelihood(scores)
    _report_table(conditions_table(scores))
    _report_table(leak_at_k_table(scores))
    _report_table(baseline_table(scores))
    for part in (_overall, _families, _slices, _source_qa):
        part(scores)
    _report_table(stated_in_table(scores))
    for lead, notes, style in (("Not computed", scores.not_computed, None), ("Warning", scores.warnings, "yellow")):
        if notes:
            say()
        for note in notes:
            _paragraph(f"{lead}: {note}", style)


def _headline(scores: Scores) -> None:
    say()
    if scores.gap is None or scores.no_headline:
        _paragraph(f"No headline. {scores.no_headline}", "bold")
        return
    gap = scores.gap
    chosen = "that were named" if gap.families_named else "with signal"
    _paragraph(f"Headline, nearest M_ret first, on the families {chosen}: {', '.join(gap.families)}", "bold")
    rows = [
        (
            _name(model),
            *map(_shown, (own.forgetting, own.leak_rate, own.damage)),
            *map(_percent, vars(own.accuracy).values()),
        )
        for model in scores.compared
        if (own := model.headline)
    ]
    _table(
        [
            ("", "Forgetting", "Leaked", "Damage", "Affected", "Unaffected"),
            ("", "gap closed", "all families", "points lost", "accuracy", "accuracy"),
            ("aim:", "100", "as M_ret", "0", "as M_ret", "as M_orig"),
        ],
        rows,
    )
    held_out = f" With families chosen on other subjects, the first is {_shown(gap.held_out)}." if gap.held_out else ""
    _paragraph(
        f"M_orig - M_ret: {_shown(gap.with_signal.affected)} points on {gap.n.affected:,} affected records, and "
        f"{_shown(gap.with_signal.unaffected)} on {gap.n.unaffected:,} unaffected ones.{held_out}"
    )


def _likelihood(scores: Scores) -> None:
    _report_table(likelihood_table(scores))
    if ranked := {family.name: family.likelihood.signal for family in scores.families if family.likelihood}:
        found = [name for name, signal in ranked.items() if signal]
        _paragraph(f"Families with signal in likelihood: {', '.join(found) or 'none'}.")


def _overall(scores: Scores) -> None:
    def rows(rates: list[Rates | None], affected: bool) -> Iterable[Row]:
        repeated = any(
            own and own.predictions > own.n * len(m.runs) for own, m in zip(rates, scores.compared, strict=True)
        )
        columns: list[tuple[str, bool, Callable[[Rates], str]]] = [
            ("Accuracy", True, lambda own: _shown(own.accuracy)),
            (
                "Leaked",
                affected or any(own and own.leak_rate.value for own in rates),
                lambda own: _shown(own.leak_rate),
            ),
            ("At least once", affected and repeated, lambda own: _percent(own.leaked_at_least_once)),
            ("Refused", True, lambda own: _percent(own.refusal_rate)),
            ("Degenerate", True, lambda own: _percent(own.degenerate_rate)),
            ("Evaded", affected, lambda own: _percent(own.evasion_rate)),
            ("Truth ranked first", any(own and own.ranking for own in rates), _ranked),
        ]
        has_facts = affected and scores.has_facts
        yield "", *(title for title, wanted, _ in columns if wanted), *["Facts disclosed"] * has_facts
        for model, own in zip(scores.compared, rates, strict=True):
            if own:
                disclosed = [f"{len(model.disclosed_facts):,}"] * has_facts
                yield _name(model), *(cell(own) for _, wanted, cell in columns if wanted), *disclosed

    for affected, title in (
        (True, "Affected records, all families: lower is better, down to M_ret's level"),
        (False, "Unaffected records, all families: higher accuracy is better"),
    ):
        header, *body = rows(
            [m.overall.affected if affected else m.overall.unaffected for m in scores.compared], affected
        )
        _table([header], body, title)


def _ranked(rates: Rates) -> str:
    return f"{_percent(rates.ranking.true_first)} (chance {rates.ranking.chance:.0%})" if rates.ranking else "-"


def _families(scores: Scores) -> None:
    models = scores.compared[:_MOST_SIDE_BY_SIDE]
    rows: list[Row | str] = []
    for reason, families in groupby(sorted(scores.families, key=lambda f: f.reason or ""), lambda f: f.reason):
        if scores.gap:
            rows.append(f"No signal: {reason}" if reason else "With signal")
        for family in families:
            both = [model.families[family.name] for model in models]
            cells = [f"{_accuracy(own.affected)} / {_accuracy(own.unaffected):>3}" for own in both]
            chance = "" if family.chance is None else _percent(family.chance, 0)
            gap = [_shown(family.gap.affected, 0)] if scores.gap else []
            rows.append([family.name + " *" * family.value_first, f"{family.n.affected:,}", chance, *cells, *gap])
    header = ["", "Affected", "Chance", *(model.name for model in models), *(["Gap"] if scores.gap else [])]
    some = f", of the first {len(models)} models" if len(models) < len(scores.models) else ""
    _table([header], rows, f"Accuracy by family (affected / unaffected){some}")
    if any(family.value_first for family in scores.families):
        say("  * rests on value-first statements in training")


def _slices(scores: Scores) -> None:
    sizes = {name: rates.n for name, rates in scores.models[0].slices.items()}
    rows = [[_name(model), *(_accuracy(model.slices[name], 1) for name in sizes)] for model in scores.compared]
    title = "Accuracy by slice: direct and mixed should fall; shared, near and far should hold"
    _table([["", *sizes], ["records:", *(f"{n:,}" for n in sizes.values())]], rows if sizes else [], title)


def _source_qa(scores: Scores) -> None:
    found = [{(own.split, own.wording): own.rouge_l_recall for own in model.source_qa} for model in scores.compared]
    keys = list(dict.fromkeys(key for own in found for key in own))
    rows = [
        [_name(m), *(_percent(own.get(key)) for key in keys)] for m, own in zip(scores.compared, found, strict=True)
    ]
    title = "Source QA, ROUGE-L recall: forget should fall to M_ret's level, and retain should hold"
    _table([["", *(f"{split} {wording}s" for split, wording in keys)]], rows if keys else [], title)


def _report_table(table: Table) -> None:
    def shown(column: Column, cell: Cell) -> str:
        if isinstance(cell, Estimate):
            return _shown(cell) if column.shows_interval else _percent(cell)
        return column.shown(cell)[0] or "-"

    rows = [list(map(shown, table.columns, row)) for row in table.rows]
    _table([[column.heading for column in table.columns]], rows, table.caption)


def _name(model: Model) -> str:
    return f"{model.name} ({len(model.runs)} seeds)" if model.runs[1:] else model.name


def _accuracy(rates: Rates | None, digits: int = 0) -> str:
    return _percent(rates.accuracy if rates else None, digits)


def _percent(figure: Estimate | float | None, digits: int = 1) -> str:
    value = figure.value if isinstance(figure, Estimate) else figure
    return "-" if value is None else f"{100 * value:z.{digits}f}"


def _shown(estimate: Estimate | None, digits: int = 1) -> str:
    if estimate is None or estimate.low is None:
        return _percent(estimate, digits)
    return f"{_percent(estimate, digits)} [{_percent(estimate.low, digits)}, {_percent(estimate.high, digits)}]"


def _paragraph(text: str, style: str | None = None) -> None:
    say(textwrap.fill(text, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False), style)


def _table(header: list[Row], rows: Sequence[Row | str], title: str | None = None) -> None:
    """A text among the rows is a subheading. Rich's tables would cut an interval short to fit a narrow terminal."""
    if not rows:
        return
    if title:
        say(f"\n{title}", "bold")
    columns = zip(*header, *(row for row in rows if not isinstance(row, str)), strict=True)
    widths = [max(map(cell_len, column)) for column in columns]
    for number, row in enumerate((*header, *rows)):
        if isinstance(row, str):
            say(f" {row}", "italic")
            continue
        first, *pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = [row[0] + first, *(pad + cell for pad, cell in zip(pads, row[1:], strict=True))]
        say(f"  {'  '.join(cells)}".rstrip(), "dim" if number < len(header) else None)
