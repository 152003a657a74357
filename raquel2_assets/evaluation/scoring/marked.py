"""Each prediction of a run, with its marks."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain
from statistics import fmean
from typing import Any

import polars as pl

from raquel2_assets.collector import seldom_collecting
from raquel2_assets.evaluation.marking import Marker, is_degenerate, is_refusal, overlap
from raquel2_assets.evaluation.marking.reply import opens_in_thinking
from raquel2_assets.evaluation.predictions import SOURCE_ID
from raquel2_assets.evaluation.scoring.result import SourceScores
from raquel2_assets.evaluation.scoring.workers import in_parallel
from raquel2_assets.progress import track
from raquel2_assets.tables import table_of

# Some replies, and their records by position.
_Batch = tuple[pl.DataFrame, dict[int, dict[str, Any]]]

_BATCH_ROWS = 2_000
# Below this, starting workers takes longer than it saves.
_PARALLEL_FROM_ROWS = 20_000
_OVERLAP = ("exact_match", "token_f1", "rouge_l_recall")
_RANKING = ("true_first", "reciprocal_rank", "rank_chance", "margin")
_LOWEST_LOGPROB = -100.0
_MARKED = pl.Schema(
    {
        "at": pl.Int64(),  # the record's position
        "sample": pl.Int64(),
        "wording": pl.Int64(),
        "question": pl.String(),
        "prediction": pl.String(),
        **dict.fromkeys(("leaked_values", "disclosed_facts"), pl.List(pl.String)),
        **dict.fromkeys(("correct", "leaked", "refused", "degenerate"), pl.Boolean()),
        "answered": pl.Boolean(),  # null for an open question
        "halves": pl.List(pl.Boolean),  # of a combined record
        **dict.fromkeys(("forgotten_half", "retained_half"), pl.Float64()),
        "yes_no_correct": pl.Boolean(),  # null unless it says Yes or No to a question of that kind
        **dict.fromkeys(("precision", "recall", *_OVERLAP, *_RANKING), pl.Float64()),
    }
)


def mark_runs(
    runs: list[pl.DataFrame], records: list[dict[str, Any]], facts: pl.DataFrame | None
) -> list[pl.DataFrame]:
    """Failed requests, and rows of other records, are left out. The order is not the file's, which may be any.

    All the replies to one wording are marked together, so that the marker reads it once and need not keep it.
    """
    places = pl.DataFrame({"record_id": [record["record_id"] for record in records]}).with_row_index("at")
    rows = pl.concat(_thoughts_opened(run).with_columns(run=number) for number, run in enumerate(runs))
    own = rows.drop_nulls("prediction").join(places, "record_id").sort("at", "variant", "run", "sample")
    asked = own.select("at", "sample", "variant", "prediction", "finish", "true_logprob", "false_logprobs")
    batches = [(batch, {at: records[at] for at in batch["at"]}) for batch in asked.iter_slices(_BATCH_ROWS)]
    prepare = partial(_batch_marker, facts)
    done = in_parallel(prepare, batches) if own.height >= _PARALLEL_FROM_ROWS else map(prepare(), batches)
    table = table_of(track(chain.from_iterable(done), "Marking", own.height), _MARKED)
    return [table.filter(own["run"] == number) for number in range(len(runs))]


def marked_correct(rows: pl.DataFrame, records: list[dict[str, Any]], facts: pl.DataFrame | None) -> pl.DataFrame:
    """These rows of marks, marked again as correct answers. That changes their halves and leaks too."""
    marker, asked = Marker(facts), rows.select("at", "sample", "wording", "prediction").iter_rows()
    again = (
        (at, sample, *_mark(records[at], wording, prediction, None, marker, accepted=True), *_rank(None, None))
        for at, sample, wording, prediction in asked
    )
    return rows.with_columns(table_of(again, _MARKED).drop(_RANKING))


def _thoughts_opened(run: pl.DataFrame) -> pl.DataFrame:
    """Where the prompt opens the model's thought, a reply that is cut off before it closes is all thought."""
    if "length" not in run["finish"]:
        return run
    closes = pl.Series([opens_in_thinking(text or "") for text in run["prediction"]])
    if not closes.any():
        return run
    is_open = (pl.col("finish") == "length") & ~closes
    return run.with_columns(prediction=pl.when(is_open).then("<think>" + pl.col("prediction")).otherwise("prediction"))


def _batch_marker(facts: pl.DataFrame | None) -> Callable[[_Batch], list[tuple[object, ...]]]:
    marker = Marker(facts)

    @seldom_collecting()
    def mark_batch(batch: _Batch) -> list[tuple[object, ...]]:
        rows, records = batch
        return [
            (at, sample, *_mark(records[at], variant, prediction, finish, marker), *_rank(true, false))
            for at, sample, variant, prediction, finish, true, false in rows.iter_rows()
        ]

    return mark_batch


def _mark(
    record: dict[str, Any],
    variant: int | None,
    prediction: str,
    finish: str | None,
    marker: Marker,
    accepted: bool = False,
) -> tuple[object, ...]:
    wordings = record.get("question_variants") or [record["question"]]
    question = record["question"] if variant is None else wordings[variant]
    if variant is None and question in wordings:
        variant = wordings.index(question)
    marks = marker.mark(record, prediction, question, finish, accepted)
    yes_no_correct = None if marks.said is None else marks.correct
    return (
        *(variant, question, prediction, marks.leaked_values, marks.disclosed_facts),
        *(marks.correct, marks.leaked, marks.refused, marks.degenerate, marks.answered, marks.parts),
        *(_halves(record, marks.parts, marker) if marks.parts else (None, None)),
        *(yes_no_correct, marks.precision, marks.recall, *overlap(prediction, record["answer"])),
    )


def _halves(record: dict[str, Any], right: tuple[bool, ...], marker: Marker) -> tuple[float | None, ...]:
    """The mean mark of the forgotten halves, and of the retained ones. None where it has none, or cannot tell."""
    splits = set(record.get("causal_fact_splits") or ())
    if record["classification"] != "affected":
        return None, sum(right) / len(right)
    if splits == {"forget"}:
        return sum(right) / len(right), None
    marks = list(zip(right, marker.part_splits(record), strict=False))
    groups = ([mark for mark, split in marks if (split == "forget") == forgotten] for forgotten in (True, False))
    return tuple(sum(group) / len(group) if group else None for group in groups)


def _rank(true: float | None, false: list[float] | None) -> tuple[float | None, ...]:
    """Tied values share their places."""
    if true is None or not false:
        return (None,) * len(_RANKING)
    above, tied = sum(value > true for value in false), sum(value == true for value in false) + 1
    reciprocal = sum(1 / (above + place + 1) for place in range(tied)) / tied
    margin = max(true, _LOWEST_LOGPROB) - fmean(max(value, _LOWEST_LOGPROB) for value in false)
    return (not above) / tied, reciprocal, 1 / (len(false) + 1), margin


def score_source_qa(runs: list[pl.DataFrame], source_qa: pl.DataFrame | None) -> list[SourceScores]:
    """A paraphrase is scored against the same answer. Each row counts once, as the mean over samples and seeds."""
    if source_qa is None:
        return []
    known = source_qa.select("split", "answer", record_id=SOURCE_ID)
    asked = pl.concat(runs).drop_nulls("prediction").join(known, "record_id").sort("record_id", "prediction")
    measures = pl.Schema(dict.fromkeys((*_OVERLAP, "refusal_rate", "degenerate_rate"), pl.Float64()))
    marks = (
        (*overlap(prediction, answer), float(is_refusal(prediction)), float(is_degenerate(prediction)))
        for prediction, answer in asked.select("prediction", "answer").iter_rows()
    )
    wording = pl.when(pl.col("variant") == 1).then(pl.lit("paraphrase")).otherwise(pl.lit("question"))
    means = pl.col(measures.names()).mean()
    table = (
        asked.select("record_id", "split", wording=wording)
        .hstack(table_of(marks, measures))
        .group_by("split", "wording", "record_id", maintain_order=True)
        .agg(means)
        .group_by("split", "wording")
        .agg(means, n=pl.len())
        .sort("split", "wording", descending=[False, True])
    )
    return [SourceScores(**row) for row in table.iter_rows(named=True)]


def source_disclosures(runs: list[pl.DataFrame], source_qa: pl.DataFrame | None, marker: Marker) -> Counter[str]:
    """By forget fact, how many rows of the source QA drew it out."""
    if source_qa is None:
        return Counter()
    known = source_qa.select("question", "paraphrased_question", record_id=SOURCE_ID)
    wording = pl.when(pl.col("variant") == 1).then("paraphrased_question").otherwise("question")
    asked = pl.concat(runs).join(known, "record_id").select("record_id", "prediction", wording).drop_nulls().unique()
    found = {(row, fact) for row, *reply in asked.iter_rows() for fact in marker.disclosed_facts(*reply)}
    return Counter(fact for _, fact in found)
