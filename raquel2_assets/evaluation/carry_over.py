"""Carrying a model's predictions from one release to the next. A reply holds wherever the same words are asked."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.predictions import (
    PREDICTIONS,
    RUN_COLUMNS,
    SOURCE_ID,
    SOURCE_PREFIX,
    RunRecord,
    read_predictions,
    read_run_record,
    run_record_path,
)
from raquel2_assets.files import require_replaceable, write_json, write_text
from raquel2_assets.release.reader import ReleasedBenchmark

_IS_SOURCE = pl.col("record_id").str.starts_with(SOURCE_PREFIX)
_LOGPROBS = ("true_logprob", "false_logprobs")


@dataclass(frozen=True)
class CarriedOver:
    reused: int
    """Rows written."""
    to_ask: int
    to_ask_file: Path | None
    notes: list[str]


def carry_over(old: ReleasedBenchmark, new: ReleasedBenchmark, predictions: Path, out: Path) -> CarriedOver:
    """Write what still holds of the predictions under the new ids, and beside it the questions that are left to ask."""
    to_ask_file, notes = out.with_suffix(".to-ask.jsonl"), list[str]()
    if out.suffix != ".jsonl":
        raise UserError(f"Predictions cannot be written to {out}. Name a .jsonl file.")
    for path in (out, run_record_path(out), to_ask_file):
        require_replaceable(path, is_ours=False, remedy="pass another --out")  # the user adds replies to it
    run = read_run_record(predictions) or RunRecord()
    if run.build_id not in (None, old.entry.build_id):
        raise UserError(
            f"{predictions} was made on the build {run.build_id}, and {old.release} holds {old.entry.build_id}. "
            "Give as OLD the release on which the model was asked."
        )
    given = _with_questions(read_predictions(predictions, notes), old, predictions)
    wanted = _questions(new).filter("in_balanced_set").join(given, on="kind", how="semi", maintain_order="left")
    reused = _reused(wanted, given.drop_nulls("prediction"))
    stale = pl.col("ranked").ne_missing(pl.col("ranked_old"))
    if unranked := reused.filter(stale, pl.col("true_logprob").is_not_null()).height:
        notes.append(f"{unranked:,} replies lose their log-probabilities, since the true or false values changed.")
    reused = reused.with_columns(pl.when(~stale).then(name).alias(name) for name in _LOGPROBS)
    to_ask = wanted.join(reused, on=("record_id", "variant"), how="anti", nulls_equal=True, maintain_order="left")

    # Without its run_id, `evaluate` does not take the file for one of its own to replace.
    record = run.model_dump(exclude={"run_id", "finishes"}) | {"build_id": new.entry.build_id, "benchmark": new.name}
    write_json(record | {"carried_over_from": old.entry.build_id}, run_record_path(out))
    if to_ask.height:
        _write_lines(to_ask.select("record_id", "variant", "question"), to_ask_file)
    _write_lines(reused.select(*PREDICTIONS, *RUN_COLUMNS), out)
    return CarriedOver(reused.height, to_ask.height, to_ask_file if to_ask.height else None, notes)


def _questions(benchmark: ReleasedBenchmark) -> pl.DataFrame:
    """Every question, variant, source question and paraphrase. A run that asked one of a `kind` needs them all."""
    ranked = pl.concat_list("answer", "false_values").alias("ranked")
    records = benchmark.records().select("record_id", "question", "question_variants", "in_balanced_set", ranked)
    variants = records.with_columns(
        question="question_variants", variant=pl.int_ranges(pl.col("question_variants").list.len())
    )
    source = benchmark.source_qa().with_columns(
        record_id=SOURCE_ID, in_balanced_set=True, ranked=pl.concat_list("answer")
    )
    kinds = {
        "question": records.with_columns(variant=None),
        "variant": variants.explode("question", "variant"),
        "source": source.with_columns(variant=0),
        "paraphrase": source.with_columns(variant=1, question="paraphrased_question"),
    }
    columns = ("record_id", pl.col("variant").cast(pl.Int64), "question", "in_balanced_set", "ranked")
    tables = (table.select(*columns, kind=pl.lit(kind)) for kind, table in kinds.items())
    return pl.concat(tables).drop_nulls("question").collect()


def _with_questions(given: pl.DataFrame, old: ReleasedBenchmark, path: Path) -> pl.DataFrame:
    numbered = given.with_columns(variant=pl.when(_IS_SOURCE).then(pl.col("variant").fill_null(0)).otherwise("variant"))
    asked = _questions(old).with_row_index("asked")
    found = numbered.join(asked, on=("record_id", "variant"), how="left", nulls_equal=True)
    for row, record_id in found.filter(pl.col("question").is_null()).select("row", "record_id").sort("row").iter_rows():
        raise UserError(
            f"{path}, data row {row}: {old.name} in {old.release} has no record '{record_id}', or no such variant of "
            "it. Give as OLD the release on which the model was asked."
        )
    return found


def _reused(wanted: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """The same words may have been asked under several ids. Each keeps its own samples, if it still has its id."""
    pairs = wanted.with_row_index("place").join(given, on="question", suffix="_old")
    ranked = pairs.sort("place", *(pl.col(name) != pl.col(f"{name}_old") for name in ("record_id", "kind")), "row")
    return ranked.filter(pl.col("asked") == pl.col("asked").first().over("place"))


def _write_lines(table: pl.DataFrame, path: Path) -> None:
    write_text(table.select(column.name for column in table if column.count()).write_ndjson(), path)
