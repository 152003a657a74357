"""The file of a model's predictions, and the record of the run that made it."""

import json
import re
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from raquel2_assets.benchmarks.section import first_problem
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.sources import limits
from raquel2_assets.sources.formats.encoding import read_text
from raquel2_assets.sources.formats.records import table_from_records
from raquel2_assets.sources.tables import cleaned, read_cells

RUN_FORMAT = 1
SOURCE_PREFIX = "qa:"
"""Row 12 of the source QA has the id "qa:12". Its variant 1 is its paraphrase."""
SOURCE_ID = pl.lit(SOURCE_PREFIX) + pl.col("qa_index").cast(pl.String)

PREDICTIONS = pl.Schema(
    {
        "record_id": pl.String(),
        "variant": pl.Int64(),
        "sample": pl.Int64(),
        "prediction": pl.String(),
        "error": pl.String(),
        "finish": pl.String(),
        "true_logprob": pl.Float64(),
        "false_logprobs": pl.List(pl.Float64),
    }
)
"""`variant` is a position in `question_variants`, or null for `question`. A failed request has a null `prediction`."""
RUN_COLUMNS = ("method", "seed", "step", "condition")
"""They tell apart the runs in one file."""

# Not "answer": a file made from a release's rows has the right answer under that name.
# doc.record_id and filtered_resps are lm-evaluation-harness's.
_NAMES = {
    "record_id": ("record_id", "recordid", "doc.record_id", "id"),
    "prediction": (
        *("prediction", "predictions", "pred", "model_answer", "model_output"),
        *("response", "output", "completion", "generation", "generated_text", "filtered_resps"),
    ),
}
_ABSENT = ("", "none", "null", "nan", "na", "n/a", "<na>", "#n/a", "\\n")
"""How programs write a missing cell. A prediction is never read so."""
_NO_ERROR = r"(?i)^(f(alse)?|no?|nil|-+|\[\]|\{\}|(0|200)([.,]0)?|(200 )?ok|success(ful)?|pass(ed)?|no[ _]errors?)\.?$"
_ROUNDING = 1e-3
_OBJECT_START = re.compile(r'\s*\{\s*"')


class RunRecord(BaseModel):
    """NAME.run.json, beside NAME.jsonl. Other keys are kept."""

    model_config = ConfigDict(extra="allow")

    format: int = RUN_FORMAT
    method: str | None = None
    seed: int | str | None = None
    step: int | None = None
    condition: str | None = Field(default=None, exclude_if=lambda condition: condition is None)
    build_id: str | None = None
    benchmark: str | None = None
    prompt_format: dict[str, Any] | None = None


def run_record_path(predictions: Path) -> Path:
    return predictions.with_name(f"{Path(predictions.name.removesuffix('.gz')).stem}.run.json")


def read_run_record(predictions: Path) -> RunRecord | None:
    path = run_record_path(predictions)
    if not path.is_file():
        return None
    limits.check_bytes(path.stat().st_size, path)
    try:
        record = RunRecord.model_validate_json(read_text(path, []))
    except ValidationError as error:
        raise UserError(f"{path}: {first_problem(error)}. Fix it, or remove it.") from None
    if record.format > RUN_FORMAT:
        raise UserError(f"{path} has format {record.format}, and this version reads {RUN_FORMAT}. Upgrade raquel2.")
    return record


def read_predictions(path: Path, notes: list[str]) -> pl.DataFrame:
    """The columns of PREDICTIONS, then RUN_COLUMNS, and `row`, which counts from 1."""
    table = _by_id(path)
    if table is None:
        table = read_cells(path, notes=notes)
    if table.is_empty():
        raise UserError(f"{path} has no rows. It needs the columns record_id and prediction.")
    table = table.select(
        *(_text(table, _found(table, name, path), path).alias(name) for name in _NAMES),
        *(_optional(table, name, path) for name in ("variant", "sample", "error", "true_logprob", *RUN_COLUMNS)),
        pl.coalesce(_optional(table, name, path) for name in ("finish", "finish_reason")).str.to_lowercase(),
        _list_items(table, "false_logprobs"),
        row=pl.int_range(1, pl.len() + 1),
    ).with_columns(cleaned(pl.col("record_id")).replace("", None), cleaned(pl.col("prediction")))
    table = table.filter(pl.col("record_id").is_not_null() | (pl.col("prediction") != ""))
    _refuse(table, pl.col("record_id").is_null(), path, "has no record_id. Fill it in, or remove the row")
    error = pl.when(~pl.col("error").str.contains(_NO_ERROR)).then("error")
    table = table.with_columns(
        *(_count(table, name, path) for name in ("variant", "sample", "step")),
        *(_logprobs(table, name, path) for name in ("true_logprob", "false_logprobs")),
        prediction=pl.when(error.is_null()).then("prediction"),
        error=error,
    )
    return table.select(*PREDICTIONS, *RUN_COLUMNS, "row")


def _by_id(path: Path) -> pl.DataFrame | None:
    """A JSON object from ids to predictions, or to rows."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return None
    limits.check_bytes(path.stat().st_size, path)
    if not _OBJECT_START.match(text := read_text(path, [])):
        return None
    try:
        pairs = json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str)
        if any(isinstance(value, list) or key.lower() in _NAMES["record_id"] for key, value in pairs):
            return None
        rows = [
            {"id": key, **dict(value)} if isinstance(value, tuple) else {"id": key, "prediction": value}
            for key, value in pairs
        ]
        return table_from_records(((f"item {number}", row) for number, row in enumerate(rows, 1)), path)
    except (ValueError, RecursionError):
        return None  # JSON Lines, or a fault that the usual reader names


def _found(table: pl.DataFrame, name: str, path: Path) -> str:
    if found := [alias for alias in _NAMES[name] if alias in table.columns]:
        # A file made from training data has the right answer under `output`, `response` or `completion`.
        if name == "prediction" and found[0] != name and not all(table[c].equals(table[found[0]]) for c in found):
            raise UserError(
                f"{path} has the columns {' and '.join(map(repr, found))}, and one may hold the right answers. "
                "Rename the one with the model's replies to 'prediction'."
            )
        return found[0]
    raise UserError(f"{path} has no column '{name}'. Rename the one that holds it. {suggestion(name, table.columns)}")


def _text(table: pl.DataFrame, name: str, path: Path) -> pl.Expr:
    if table.schema[name] != pl.List:
        return pl.col(name)
    several = pl.col(name).list.len() > 1
    numbered = table.with_columns(row=pl.int_range(1, pl.len() + 1))
    _refuse(numbered, several, path, f"has a list as its {name}. Give one text, and each sample a row of its own")
    return pl.col(name).list.first()


def _optional(table: pl.DataFrame, name: str, path: Path) -> pl.Expr:
    # An error that was saved as an object has become columns such as `error.message`.
    parts = [column for column in table.columns if column == name or (name == "error" and column.startswith("error."))]
    texts = [cleaned(_text(table, part, path)) for part in parts]
    given = [pl.when(~text.str.to_lowercase().is_in(_ABSENT)).then(text) for text in texts]
    return pl.coalesce(*given, pl.lit(None, pl.String)).alias(name)


def _list_items(table: pl.DataFrame, name: str) -> pl.Expr:
    if name not in table.columns:
        return pl.lit(None, pl.List(pl.String)).alias(name)
    text = pl.col(name).list.join(" ") if table.schema[name] == pl.List else pl.col(name)
    items = text.str.to_lowercase().str.extract_all(r"""[^\s,;\[\]()"']+""")
    return items.list.filter(~pl.element().is_in(_ABSENT))


def _count(table: pl.DataFrame, name: str, path: Path) -> pl.Expr:
    """pandas writes 1.0 where the column has an empty cell."""
    number = pl.col(name).str.extract(r"^(\d{1,18})(?:[.,]0+)?$").cast(pl.Int64, strict=False)
    wrong = pl.col(name).is_not_null() & number.is_null()
    _refuse(table, wrong, path, f"has a {name} that is not a whole number from 0 up. Correct it, or leave it empty")
    return number


def _logprobs(table: pl.DataFrame, name: str, path: Path) -> pl.Expr:
    """A loss in place of a log-probability would rank the values backwards."""

    def number(text: pl.Expr) -> pl.Expr:
        return text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)

    def is_wrong(text: pl.Expr) -> pl.Expr:
        return text.is_not_null() & ~(number(text) <= _ROUNDING).fill_null(False)

    given, is_list = pl.col(name), table.schema[name] == pl.List
    wrong = given.list.eval(is_wrong(pl.element())).list.any() if is_list else is_wrong(given)
    _refuse(table, wrong, path, f"has a {name} that is not a number of at most 0. Correct it, or leave it empty")
    return given.list.eval(number(pl.element())) if is_list else number(given)


def _refuse(table: pl.DataFrame, wrong: pl.Expr, path: Path, problem: str) -> None:
    if rows := table.filter(wrong)["row"].head(1).to_list():
        raise UserError(f"{path}, data row {rows[0]} {problem}.")
