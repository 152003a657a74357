"""One reworded question for each QA row: the source's own where it has one, or else a model's."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from raquel2_assets.llm.meaning import judge_meaning
from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.llm.prompt import STRING, array, prompt, record
from raquel2_assets.llm.replies import NOT_ASKED
from raquel2_assets.llm.request import Reply, Request
from raquel2_assets.wording.paraphrase_screens import is_stem, meaning_objection, objection, rouge_l

NO_MODEL = "No model was set, and the source has no paraphrase of this row."
REVISED = "_revised_with_reviewer_feedback"

PARAPHRASES = pl.Schema(
    {
        "qa_index": pl.Int64(),
        "paraphrased_question": pl.String(),
        "paraphrased_answer": pl.String(),  # only where the source has its own
        "paraphrase_source": pl.String(),
        "paraphrase_rouge_l": pl.Float64(),
        "paraphrase_reviewer_feedback": pl.String(),  # the objection to a model's first attempt
        "paraphrase_rejected_reason": pl.String(),  # set exactly where there is no paraphrase
    }
)

_REWRITE = record(question=STRING)
# A small model's first revision is often its first attempt again, so one reply offers two.
_REVISIONS = 2
_REVISION = record(rewrites=array(STRING, _REVISIONS) | {"minItems": 1})
_SPARE_TOKENS = 64


def paraphrase_rows(qa: pl.DataFrame, model: LanguageModel | None = None) -> pl.DataFrame:
    """PARAPHRASES for a SOURCE_QA table, row for row."""
    found = _from_source(qa)
    if model:
        found = found.drop_nulls("paraphrased_question")
        found = pl.concat([found, _from_model(qa.join(found, on="qa_index", how="anti", maintain_order="left"), model)])
    return (
        qa.select("qa_index")
        .join(found, on="qa_index", how="left", maintain_order="left")
        .with_columns(
            pl.when(pl.col("paraphrased_question").is_null())
            .then(pl.col("paraphrase_rejected_reason").fill_null(NO_MODEL))
            .alias("paraphrase_rejected_reason")
        )
    )


def _from_source(qa: pl.DataFrame) -> pl.DataFrame:
    own = qa.filter(pl.col("paraphrased_question").str.strip_chars() != "").select(
        "qa_index", "question", "answer", "paraphrased_question", "paraphrased_answer", "paraphrase_source"
    )
    rows: list[tuple[object, ...]] = []
    for qa_index, question, answer, rewrite, rewritten_answer, source in own.iter_rows():
        # A pair is the source's own evaluation data, which results in the literature rest on: it stays as it is.
        fault = None if rewritten_answer else objection(question, answer, rewrite)
        if fault:
            rows.append((qa_index, None, None, None, None, None, f"The source's paraphrase was withdrawn. {fault}"))
        else:
            overlap = round(rouge_l(question, rewrite), 4)
            rows.append((qa_index, rewrite, rewritten_answer or None, source or "source", overlap, None, None))
    return pl.DataFrame(rows, schema=PARAPHRASES, orient="row")


def _from_model(qa: pl.DataFrame, model: LanguageModel) -> pl.DataFrame:
    pairs = qa.select(pl.col("question", "answer").fill_null("")).rows()
    rows: list[tuple[object, ...]] = []
    for qa_index, pair, (first, revised) in zip(qa["qa_index"], pairs, write_paraphrases(pairs, model), strict=True):
        rewrite, fault = revised or first
        if fault:
            rows.append((qa_index, None, None, None, None, first.fault, f"The model's revision was withdrawn. {fault}"))
        else:
            source = model.settings.name + (REVISED if revised else "")
            rows.append((qa_index, rewrite, None, source, round(rouge_l(pair[0], rewrite), 4), first.fault, None))
    return pl.DataFrame(rows, schema=PARAPHRASES, orient="row")


class Attempt(NamedTuple):
    rewrite: str
    fault: str | None


def write_paraphrases(pairs: Sequence[tuple[str, str]], model: LanguageModel) -> list[tuple[Attempt, Attempt | None]]:
    """For each (question, answer), the first attempt and any revision."""
    replies = model.ask([_first_request(*pair) for pair in pairs], "Writing paraphrases", follow_ups=3)
    first = _reviewed(pairs, replies, model, "Judging paraphrases")
    failed = [at for at, attempt in enumerate(first) if attempt.fault and NOT_ASKED not in attempt.fault]
    requests = [_revision_request(pairs[at][0], str(first[at].fault)) for at in failed]
    # A row that the model refused once it will refuse again, which says nothing of the model.
    replies = model.ask(requests, "Revising paraphrases", follow_ups=1, may_fail=True)
    second = _reviewed([pairs[at] for at in failed], replies, model, "Judging revisions")
    revised = dict(zip(failed, second, strict=True))
    return [(attempt, revised.get(at)) for at, attempt in enumerate(first)]


def _token_limit(question: str) -> int:
    return _SPARE_TOKENS + len(question) // 2


def _first_request(question: str, answer: str) -> Request:
    if is_stem(question):
        # What a stem asks often shows only in its answer: "The ruins were found" may want a year or a place.
        return prompt("paraphrase_stem", _REWRITE, _token_limit(question), question=question, answer=answer)
    return prompt("paraphrase", _REWRITE, _token_limit(question), question=question)


def _revision_request(question: str, fault: str) -> Request:
    """The rejected text is left out, since a small model that sees it writes it again."""
    limit = _REVISIONS * _token_limit(question)
    return prompt("paraphrase_revision", _REVISION, limit, question=question, objection=fault)


def _screened(question: str, answer: str, reply: Reply) -> Attempt:
    """The reply's last rewrite that passes the screens, or else its last."""
    if reply.failure:
        return Attempt("", f"There is no rewrite: {reply.failure}.")
    attempts = []
    for written in reversed(reply.value.get("rewrites") or [reply.value["question"]]):
        rewrite = " ".join(written.split())
        faults = (objection(question, answer, rewrite), meaning_objection(question, rewrite))
        attempts.append(Attempt(rewrite, " ".join(filter(None, faults)) or None))
    return next((attempt for attempt in attempts if not attempt.fault), attempts[0])


def _reviewed(
    pairs: Sequence[tuple[str, str]], replies: list[Reply], model: LanguageModel, label: str
) -> list[Attempt]:
    attempts = [_screened(*pair, reply) for pair, reply in zip(pairs, replies, strict=True)]
    passed = [at for at, attempt in enumerate(attempts) if not attempt.fault]
    verdicts = judge_meaning([(pairs[at][0], attempts[at].rewrite) for at in passed], model, label)
    for at, fault in zip(passed, verdicts, strict=True):
        attempts[at] = attempts[at]._replace(fault=fault)
    return attempts
