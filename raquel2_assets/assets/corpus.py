"""The assets that hold text: articles, QA rows and their paraphrases."""

import dagster as dg
import polars as pl

from raquel2_assets.assets.cache import Output, cached
from raquel2_assets.assets.group import Build, Group
from raquel2_assets.assets.versions import from_documents
from raquel2_assets.checks.facts import paraphrase_rate, schema
from raquel2_assets.errors import UserError
from raquel2_assets.sources.articles import write_qa
from raquel2_assets.sources.articles_cleaning import clean_documents
from raquel2_assets.sources.documents import DOCUMENTS, Documents, load_documents
from raquel2_assets.sources.load import load_corpus
from raquel2_assets.sources.schema import SOURCE_QA
from raquel2_assets.tables import counts_of
from raquel2_assets.wording.paraphrases import PARAPHRASES, paraphrase_rows


def article_assets(group: Group) -> list[dg.AssetsDefinition]:
    @dg.asset(**group.options("articles"), check_specs=group.check_specs("articles", schema))
    @cached(group)
    def articles(build: Build) -> Output:
        """One row is a document, without duplicates and boilerplate, from which a model writes QA rows."""
        if not from_documents(build.definition):
            table, note = (
                pl.DataFrame(schema=DOCUMENTS),
                "With no model, no article is read: the source's own QA is used.",
            )
            return Output(table, checks=[schema(table, DOCUMENTS)], notes=[note])
        documents = load_documents(build.definition.source)
        table, removed = clean_documents(documents.table)
        checks = [schema(table, DOCUMENTS)]
        return Output(table, checks, rejected=removed, details=documents.hashes, notes=documents.notes)

    return [articles] if group.has_articles else []


def corpus_assets(group: Group) -> list[dg.AssetsDefinition]:
    @dg.asset(
        **group.options("source_qa"),
        deps=group.keys("articles") if group.has_articles else [],
        check_specs=group.check_specs("source_qa", schema),
    )
    @cached(group)
    def source_qa(build: Build) -> Output:
        """One row is a question and its answer from the corpus, marked forget or retain, with flags for its defects."""
        definition, rejected = build.definition, None
        if from_documents(definition) and (model := build.model()):
            if not group.has_articles:
                raise UserError(f"{definition.source.path} holds documents. Build it once with `raquel2 build`.")
            documents = Documents(build.storage.table("articles"), build.storage.details("articles"), notes=[])
            written = write_qa(documents, model, definition.sizes)
            qa, hashes, notes, rejected = written.qa, written.hashes, written.notes, written.rejected
        else:
            corpus = load_corpus(definition.source)
            qa, hashes, notes = corpus.qa, corpus.hashes, corpus.notes
        flags = counts_of(qa["quality_flags"].explode().drop_nulls())
        return Output(
            qa,
            checks=[schema(qa, SOURCE_QA)],
            rejected=rejected,
            details=hashes,
            metadata={"forget rows": qa.filter(split="forget").height}
            | {f"flagged {flag}": count for flag, count in flags.items()},
            notes=notes,
        )

    @dg.asset(
        **group.options("paraphrases"),
        deps=group.keys("source_qa"),
        check_specs=group.check_specs("paraphrases", schema, paraphrase_rate),
    )
    @cached(group)
    def paraphrases(build: Build) -> Output:
        """One row is a QA row's reworded question, or the reason why it has none."""
        table = paraphrase_rows(build.storage.table("source_qa"), build.model())
        return Output(
            table,
            checks=[schema(table, PARAPHRASES), paraphrase_rate(table)],
            rejected=table.select("qa_index", reason="paraphrase_rejected_reason").drop_nulls(),
        )

    return [source_qa, paraphrases]
