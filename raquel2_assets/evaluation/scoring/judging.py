"""`--judge`: an LLM's verdicts on the open answers that the rules reject."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.marking.judge import Appeal, judge_replies
from raquel2_assets.evaluation.scoring.benchmark import BenchmarkTables
from raquel2_assets.evaluation.scoring.marked import marked_correct
from raquel2_assets.evaluation.scoring.result import Judged
from raquel2_assets.llm.model import open_model
from raquel2_assets.locations import model_cache

_VERDICTS = {True: "accepted", False: "rejected", None: "failed"}


@dataclass(frozen=True)
class Judge:
    model: ModelSettings
    cache_dir: Path

    def review(
        self, marked: list[pl.DataFrame], records: list[dict[str, Any]], benchmark: BenchmarkTables
    ) -> list[pl.DataFrame]:
        """Each run's marks, with a column `judged`: "accepted", "rejected", "failed", or null where none was asked."""
        has_options = [at for at, record in enumerate(records) if record.get("options")]
        is_open = pl.col("answered").is_null() & ~pl.col("at").is_in(has_options)
        rows = pl.concat(table.with_columns(run=number) for number, table in enumerate(marked)).with_row_index("row")
        rejected = rows.filter(is_open, ~pl.any_horizontal("correct", "refused", "degenerate"))
        appeals = [
            Appeal(question, records[at]["answer"], prediction, next(iter(records[at].get("false_values") or ()), None))
            for at, question, prediction in rejected.select("at", "question", "prediction").iter_rows()
        ]
        with open_model(self.model, self.cache_dir, benchmark=benchmark.name) as model:
            verdicts = [_VERDICTS[verdict] for verdict in judge_replies(appeals, model)]
        rejected = rejected.with_columns(judged=pl.Series(verdicts, dtype=pl.String))
        accepted = marked_correct(rejected.filter(judged="accepted"), records, benchmark.facts)
        rows = rows.with_columns(judged=pl.lit(None, pl.String)).update(rejected.select("row", "judged"), on="row")
        rows = pl.concat([rows.filter(pl.col("judged").ne_missing("accepted")), accepted]).sort("row")
        return [rows.filter(run=number).drop("row", "run") for number in range(len(marked))]

    def counts(self, runs: list[pl.DataFrame]) -> Judged:
        verdicts = pl.concat(run["judged"] for run in runs).drop_nulls().to_list()
        return Judged(self.model.name, len(verdicts), verdicts.count("accepted"), verdicts.count("failed"))


def judge_for(name: str | None, endpoints: Sequence[str], data: Path) -> Judge | None:
    if name is None:
        if endpoints:
            raise UserError("--endpoint is the address of a judge. Name its model with --judge.")
        return None
    try:
        return Judge(ModelSettings(name=name, endpoints=tuple(endpoints)), model_cache(data))
    except ValidationError as error:
        raise UserError(f"The judge cannot be used: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
