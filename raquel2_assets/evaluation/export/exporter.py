"""Exporting one benchmark of a release to one tool."""

import re
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.evaluation.export.lm_eval import write_lm_eval
from raquel2_assets.evaluation.export.open_unlearning import write_open_unlearning
from raquel2_assets.evaluation.export.target import Export, ExportTarget
from raquel2_assets.evaluation.folders import staged
from raquel2_assets.evaluation.training.record import trained_data
from raquel2_assets.evaluation.training.settings import DataSettings
from raquel2_assets.files import write_text
from raquel2_assets.locations import DEFAULT_DATA, expanded
from raquel2_assets.release.reader import damaged, open_benchmark

_WRITERS = {"lm-eval": write_lm_eval, "open-unlearning": write_open_unlearning}
# `datasets` reads a path as a pattern or a chain of file systems, and Hydra fills in ${...}.
_NOT_LITERAL = re.compile(r"[*?\[\]]|::|\$\{")


def export_benchmark(
    release: Path,
    to: str,
    *,
    benchmark: str | None = None,
    out: Path | None = None,
    data: Path = DEFAULT_DATA,
    recipe: str | None = None,
    value_first: bool = False,
) -> Export:
    """`to` is "lm-eval" or "open-unlearning". The files go to `out`, or else to DATA/exports/TOOL."""
    if to not in _WRITERS:
        raise UserError(f"There is no export to '{to}'. {suggestion(to, _WRITERS)}")
    opened = open_benchmark(expanded(release), benchmark)
    folder = expanded(out or data / "exports" / to).resolve()
    if found := _NOT_LITERAL.search(str(folder)):
        raise UserError(f"{to} would misread the '{found[0]}' in {folder}. Name another folder with --out.")
    in_use = _recipe_in_use(expanded(data), opened.name)
    given: dict[str, object] = {
        "recipe": recipe or in_use.recipe,
        "value_first": value_first or (in_use.value_first and recipe != "source"),
    }
    trained = DataSettings.checked(**given, paraphrases=in_use.paraphrases)
    with staged(folder, f"{to} {opened.name}") as stage:
        target = ExportTarget(opened, folder, stage, trained)
        try:
            export = _WRITERS[to](target)
        except pl.exceptions.PolarsError as error:
            raise damaged(release, error) from None
        write_text(_instructions(target, to, export), stage / f"README-{opened.name}-{to}.md")
    return export


def _recipe_in_use(data: Path, benchmark: str) -> DataSettings:
    """That of the M_orig which `train` or the Dagster job left in the data folder."""
    folders = (data / "models" / benchmark, data / "assets" / benchmark / "evaluation")
    found = [trained_data(folder / "m_orig") for folder in folders]
    return next((own for own in found if own.recipe == "recall"), DataSettings())


def _instructions(target: ExportTarget, to: str, export: Export) -> str:
    paragraphs = [
        f"# {target.benchmark.name} for {to}",
        f"From build {target.benchmark.entry.build_id}. These files hold the facts that are to be forgotten.\n"
        "The configs name them by absolute paths, so export again after moving them.",
        "\n".join(["| Set | Rows |", "|---|---|", *(f"| {name} | {rows:,} |" for name, rows in export.rows.items())]),
        *export.left_out,
        *(f"{purpose}:\n\n    {command}" for purpose, command in export.commands.items()),
    ]
    return "\n\n".join(paragraphs) + "\n"
