"""One reworded question for each QA row: the source's own where it has one, or else a model's."""

import polars as pl

from raquel2_assets.llm.model import LanguageModel
from raquel2_assets.wording.paraphrase_screens import objection, rouge_l
from raquel2_assets.wording.paraphrase_writing import write_paraphrases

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
