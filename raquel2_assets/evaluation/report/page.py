"""The HTML page. It has no script, and loads nothing."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from raquel2_assets.evaluation.report import display
from raquel2_assets.evaluation.report.headline import headline_sentences
from raquel2_assets.evaluation.report.plot import Plot
from raquel2_assets.evaluation.report.subjects import subject_pages, suspects
from raquel2_assets.evaluation.report.table import Table
from raquel2_assets.evaluation.scoring.result import Scores
from raquel2_assets.plurals import counted

LIMITS = {"subjects": 1000, "facts": 200, "leaks": 5, "sources": 3}
"""The most that the page shows: of subjects, of facts and leaks for each, and of source rows for a leak."""

_TEMPLATES = Path(__file__).with_name("templates")
# Within HTML an SVG needs no prologue, metadata or namespaces.
_FOR_A_FILE = re.compile(r"\A.*?(?=<svg)|<metadata>.*?</metadata>", re.S)
_NAMESPACE = re.compile(r' xmlns(:\w+)?="[^"]*"(?=[^<>]*>)')


def render_page(scores: Scores, tables: Mapping[str, Table], plot: Plot | None) -> str:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"number": display.number, "counted": counted, "settings": _settings}
    environment.globals |= {
        "scores": scores,
        "limits": LIMITS,
        "suspects": suspects(scores),
        "excerpt": display.excerpt,
        "excerpt_around": display.excerpt_around,
        "interval": display.interval,
        "zip": zip,
    }
    page = environment.get_template("page.html.jinja").render(
        sentences=headline_sentences(scores),
        tables=tables,
        plot=plot,
        svg=plot and Markup(_NAMESPACE.sub("", _FOR_A_FILE.sub("", plot.svg))),
        pages=subject_pages(scores),
    )
    return display.printable(page)


def _settings(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A run's record, one value a line."""
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _settings(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
