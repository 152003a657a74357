"""Writing the report's folder."""

from pathlib import Path

from raquel2_assets.evaluation.folders import staged
from raquel2_assets.evaluation.report.evidence import evidence_tables
from raquel2_assets.evaluation.report.page import render_page
from raquel2_assets.evaluation.report.plot import draw_plot
from raquel2_assets.evaluation.report.table_files import as_csv, as_latex
from raquel2_assets.evaluation.report.tables import figure_tables
from raquel2_assets.evaluation.scoring.result import Scores
from raquel2_assets.files import as_private_as
from raquel2_assets.locations import expanded

_PAGE = "report.html"


def write_report(scores: Scores, folder: Path) -> Path:
    """Returns the page, which needs none of the other files. The same scores give the same bytes."""
    folder = expanded(folder)
    tables, plot = figure_tables(scores), draw_plot(scores)
    files = {_PAGE: render_page(scores, tables, plot).encode()}
    files |= {f"{name}.csv": as_csv(table) for name, table in (tables | evidence_tables(scores)).items()}
    files |= {f"{name}.tex": as_latex(table).encode() for name, table in tables.items()}
    if plot:
        files |= {"plot.svg": plot.svg.encode(), "plot.pdf": plot.pdf}
    with as_private_as(*scores.sources), staged(folder, "report") as stage:
        for name, content in files.items():
            (stage / name).write_bytes(content)
    return folder / _PAGE
