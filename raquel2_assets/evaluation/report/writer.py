"""The report's folder. Its page has no script, and loads nothing."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from raquel2_assets.evaluation.folders import staged
from raquel2_assets.evaluation.report import display
from raquel2_assets.evaluation.report.evidence import evidence_tables
from raquel2_assets.evaluation.report.headline import headline_sentences
from raquel2_assets.evaluation.report.plot import Plot, draw_curve, draw_plot
from raquel2_assets.evaluation.report.subjects import audited, subject_pages
from raquel2_assets.evaluation.report.table import Table, as_csv, as_latex
from raquel2_assets.evaluation.report.tables import benchmarks_table, figure_tables, says_something
from raquel2_assets.evaluation.scoring.result import Scores
from raquel2_assets.files import as_private_as
from raquel2_assets.locations import expanded
from raquel2_assets.plurals import counted

LIMITS = {"subjects": 1000, "facts": 200, "leaks": 5, "sources": 3}
"""The most that the page shows: of subjects, of facts and leaks for each, and of source rows for a leak."""

_PAGE = "report.html"
_TEMPLATES = Path(__file__).with_name("templates")
# Within HTML an SVG needs no prologue, metadata or namespaces.
_FOR_A_FILE = re.compile(r"\A.*?(?=<svg)|<metadata>.*?</metadata>", re.S)
_NAMESPACE = re.compile(r' xmlns(:\w+)?="[^"]*"(?=[^<>]*>)')


def write_report(scores: Scores | Sequence[Scores], folder: Path) -> Path:
    """Returns the page. Each of several benchmarks gets a folder in it. The same scores give the same bytes."""
    folder, every = expanded(folder), [scores] if isinstance(scores, Scores) else scores
    files = _several(every) if every[1:] else _one(every[0])
    with as_private_as(*(path for own in every for path in own.sources)), staged(folder, "report") as stage:
        for name, content in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_bytes(content)
    return folder / _PAGE


def _one(scores: Scores) -> dict[str, bytes]:
    tables = figure_tables(scores)
    drawn = {"plot": draw_plot(scores), "curve": draw_curve(scores, tables["curve"]) if scores.curves else None}
    plots = {name: plot for name, plot in drawn.items() if plot}
    page = _render(
        "page.html.jinja",
        scores=scores,
        audited=audited(scores),
        sentences=headline_sentences(scores),
        tables={name: table for name, table in tables.items() if says_something(name, scores)},
        plots=plots,
        pages=subject_pages(scores),
    )
    files = {_PAGE: page, **_table_files(tables)}
    files |= {f"{name}.csv": as_csv(table) for name, table in evidence_tables(scores).items()}
    for name, plot in plots.items():
        files |= {f"{name}.svg": plot.svg.encode(), f"{name}.pdf": plot.pdf}
    return files


def _several(every: Sequence[Scores]) -> dict[str, bytes]:
    table, folders = benchmarks_table(every), dict[str, Scores]()
    for scores in every:
        name = re.sub(r"[^\w-]+", "-", scores.benchmark)
        folders[f"{name}-{len(folders) + 1}" if name in folders else name] = scores
    files = {
        _PAGE: _render("benchmarks.html.jinja", table=table, folders=folders),
        **_table_files({"benchmarks": table}),
    }
    return files | {f"{folder}/{name}": file for folder, own in folders.items() for name, file in _one(own).items()}


def _table_files(tables: Mapping[str, Table]) -> dict[str, bytes]:
    files = {f"{name}.csv": as_csv(table) for name, table in tables.items()}
    return files | {f"{name}.tex": as_latex(table).encode() for name, table in tables.items()}


def _render(template: str, **values: Any) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"number": display.number, "counted": counted, "settings": _settings, "svg": _inline_svg}
    environment.globals |= {"excerpt": display.excerpt, "excerpt_around": display.excerpt_around, "zip": zip}
    environment.globals |= {"limits": LIMITS, **values}
    return display.printable(environment.get_template(template).render()).encode()


def _inline_svg(plot: Plot) -> Markup:
    return Markup(_NAMESPACE.sub("", _FOR_A_FILE.sub("", plot.svg)))


def _settings(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A run's record, one value a line."""
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _settings(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
