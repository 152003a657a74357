"""The questions of one run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.evaluation.inference.contrasts import Contrast, Contrasts
from raquel2_assets.evaluation.inference.settings import InferenceSettings
from raquel2_assets.evaluation.predictions import SOURCE_ID, SOURCE_PREFIX
from raquel2_assets.evaluation.scoring.benchmark import BenchmarkTables, read_benchmarks
from raquel2_assets.evaluation.scoring.matching import in_part
from raquel2_assets.hashing import stable_hash
from raquel2_assets.llm.prompt_format import RECALL, PromptFormat
from raquel2_assets.llm.request import Request


class EvalQuestion(NamedTuple):
    record_id: str
    variant: int | None
    text: str
    contrasts: tuple[Contrast, ...] = ()
    affected: bool = False
    start: str = ""
    """The first words of the answer, which the model continues."""

    def form(self, base: PromptFormat, start: str) -> PromptFormat:
        """A source row is answered at once, even by a model that otherwise recalls its facts first."""
        trained = None if self.record_id.startswith(SOURCE_PREFIX) else base.answer_start
        return base.starting(" ".join(filter(None, (trained, start))))

    def to_rank(self, base: PromptFormat) -> list[list[Request]]:
        """For each contrast, the true value and then its distractors. A recall can only state a fact."""
        return [
            [Request.to_score(self.form(base, own.lead), self.text, value) for value in (own.true, *own.distractors)]
            for own in self.contrasts
            if own.is_stated or base.answer_start != RECALL
        ]


def only_benchmark(release: Path, name: str | None) -> BenchmarkTables:
    """As scoring reads it, so a release in the published set's columns can be asked too."""
    first, *others = read_benchmarks(release, name)
    if others:
        names = ", ".join(benchmark.name for benchmark in (first, *others))
        raise UserError(f"{release} holds {names}. Name one with --benchmark.")
    return first


def select_questions(benchmark: BenchmarkTables, settings: InferenceSettings) -> list[EvalQuestion]:
    records, contrasts = in_part(benchmark, settings.part), Contrasts(benchmark)
    known = set(records["query_type"])
    if unknown := [family for family in settings.families if family not in known]:
        raise UserError(f"{benchmark.name} has no family '{unknown[0]}'. {suggestion(unknown[0], known)}")
    if settings.families:
        records = records.filter(pl.col("query_type").is_in(settings.families))
    questions = [
        EvalQuestion(row["record_id"], variant, text, contrasts.of(row), row["classification"] == "affected")
        for row in _subset(records, "classification", settings)
        for variant, text in _wordings(row, settings.variants)
    ]
    if settings.source_qa:
        questions += _source_questions(benchmark, settings)
    if not questions:
        raise UserError(f"{benchmark.name} has no records to ask. Build it from a larger source.")
    return questions


def _wordings(record: dict[str, Any], every: bool) -> list[tuple[int | None, str]]:
    variants = record.get("question_variants") if every else None
    return list(enumerate(variants)) if variants else [(None, record["question"])]


def _source_questions(benchmark: BenchmarkTables, settings: InferenceSettings) -> Iterator[EvalQuestion]:
    if benchmark.source_qa is None or "question" not in benchmark.source_qa.columns:
        raise UserError(f"{benchmark.name} comes without its source's questions. Leave out --source-qa.")
    rows = benchmark.source_qa.with_columns(record_id=SOURCE_ID)
    for row in _subset(rows, "split", settings):
        for variant, text in enumerate((row["question"], row["paraphrased_question"])):
            if text:
                yield EvalQuestion(row["record_id"], variant, text)


def _subset(table: pl.DataFrame, side: str, settings: InferenceSettings) -> Iterator[dict[str, Any]]:
    """A seeded sample, stratified by the column `side`. A larger limit gives a superset of a smaller one."""
    if settings.limit:
        keys = [stable_hash("asked", settings.subset_seed, record_id) for record_id in table["record_id"]]
        turn = pl.col("sort_key").rank("ordinal").over(side)
        sampled = table.with_columns(sort_key=pl.Series(keys, dtype=pl.UInt64)).sort(turn, side).head(settings.limit)
        table = table.filter(pl.col("record_id").is_in(sampled["record_id"].implode()))
    return table.iter_rows(named=True)
