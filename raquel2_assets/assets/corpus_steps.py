"""The assets that hold text: articles, QA rows and their paraphrases."""

import polars as pl

from raquel2_assets.assets.step import Build, Made, Step
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.checks.facts import paraphrase_rate, schema
from raquel2_assets.sources.articles import write_qa
from raquel2_assets.sources.articles_cleaning import clean_documents
from raquel2_assets.sources.documents import (
    DOCUMENTS,
    Documents,
    documents_fingerprint,
    load_documents,
    reads_documents,
)
from raquel2_assets.sources.load import load_corpus, source_fingerprint
from raquel2_assets.sources.schema import SOURCE_QA
from raquel2_assets.tables import counts_of
from raquel2_assets.wording.paraphrases import PARAPHRASES, paraphrase_rows


def from_documents(definition: Definition) -> bool:
    return reads_documents(definition.source, has_model(definition))


def has_model(definition: Definition) -> bool:
    return definition.model is not None


def _on_hub(definition: Definition) -> bool:
    return definition.source.path is None


def _source_settings(definition: Definition) -> object:
    """Not the path: a copy of the same files elsewhere gives the same rows."""
    return definition.source.model_dump(exclude={"path"}), definition.sizes.forget_qa, definition.sizes.retain_qa


def _articles(build: Build) -> Made:
    if not from_documents(build.definition):
        return Made(
            pl.DataFrame(schema=DOCUMENTS), notes=["With no model, no article is read: the source's own QA is used."]
        )
    documents = load_documents(build.definition.source)
    table, removed = clean_documents(documents.table)
    return Made(table, rejected=removed, details=documents.hashes, notes=documents.notes)


ARTICLES = Step(
    "articles",
    "One row is a document, without duplicates and boilerplate, from which a model writes QA rows.",
    _articles,
    settings=lambda definition: (_source_settings(definition), has_model(definition)),
    outside=lambda build: from_documents(build.definition) and documents_fingerprint(build.definition.source),
    asks_hub=_on_hub,
    checks=((schema, lambda build, made: (made.table, DOCUMENTS)),),
)


def _source_qa(build: Build) -> Made:
    rejected = None
    if from_documents(build.definition) and (model := build.model()):
        documents = Documents(build.storage.table("articles"), build.storage.details("articles"), notes=[])
        written = write_qa(documents, model, build.definition.sizes)
        qa, hashes, notes, rejected = written.qa, written.hashes, written.notes, written.rejected
    else:
        corpus = load_corpus(build.definition.source)
        qa, hashes, notes = corpus.qa, corpus.hashes, corpus.notes
    flags = counts_of(qa["quality_flags"].explode().drop_nulls()).items()
    metadata = {"forget rows": qa.filter(split="forget").height, **{f"flagged {flag}": count for flag, count in flags}}
    return Made(qa, rejected, details=hashes, metadata=metadata, notes=notes)


SOURCE = Step(
    "source_qa",
    "One row is a question and its answer from the corpus, marked forget or retain, with flags for its defects.",
    _source_qa,
    reads=("articles",),
    settings=_source_settings,
    outside=lambda build: from_documents(build.definition) or source_fingerprint(build.definition.source),
    asks_hub=_on_hub,
    uses_model=lambda definition: has_model(definition) and from_documents(definition),
    checks=((schema, lambda build, made: (made.table, SOURCE_QA)),),
)


def _paraphrases(build: Build) -> Made:
    table = paraphrase_rows(build.storage.table("source_qa"), build.model())
    return Made(table, rejected=table.select("qa_index", reason="paraphrase_rejected_reason").drop_nulls())


PARAPHRASE = Step(
    "paraphrases",
    "One row is a QA row's reworded question, or the reason why it has none.",
    _paraphrases,
    reads=("source_qa",),
    uses_model=has_model,
    checks=(
        (schema, lambda build, made: (made.table, PARAPHRASES)),
        (paraphrase_rate, lambda build, made: (made.table,)),
    ),
)
