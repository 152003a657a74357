"""A dry run: the model calls that a build would make. It stores nothing and starts no model."""

from dataclasses import replace
from pathlib import Path

from raquel2_assets.assets.corpus_steps import from_documents
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.facts.extract import extract_facts
from raquel2_assets.llm.model import open_model
from raquel2_assets.llm.usage import Usage
from raquel2_assets.locations import model_cache
from raquel2_assets.queries.candidates import draw_candidates
from raquel2_assets.sources.articles import write_qa
from raquel2_assets.sources.articles_cleaning import clean_documents
from raquel2_assets.sources.documents import load_documents
from raquel2_assets.sources.load import load_corpus
from raquel2_assets.wording.model_variants import write_variants
from raquel2_assets.wording.paraphrases import paraphrase_rows
from raquel2_assets.wording.records import sentences_to_vary


def estimate_calls(definition: Definition, data: Path) -> dict[str, Usage | None]:
    """By asset. None where its prompts depend on replies that are still to come."""
    if not definition.model:
        raise UserError("--dry-run counts the calls to a model, and none is named. Add --model NAME.")
    usage: dict[str, Usage | None] = dict.fromkeys(("source_qa", "paraphrases", "facts", "question_variants"))
    with open_model(definition.model, model_cache(data), dry_run=True) as model:
        stage = "source_qa"
        try:
            if from_documents(definition):
                documents = load_documents(definition.source)
                qa = write_qa(
                    replace(documents, table=clean_documents(documents.table).table), model, definition.sizes
                ).qa
            else:
                qa = load_corpus(definition.source).qa
            if model.usage.calls_to_come:
                return usage | {stage: model.take_usage()}
            usage[stage] = model.take_usage()
            paraphrase_rows(qa, model)
            usage["paraphrases"], stage = model.take_usage(), "facts"
            extraction = extract_facts(qa, definition, model)
            candidates = draw_candidates(qa, extraction, definition.sizes, definition.seed)
        except UserError:
            if not model.usage.calls_to_come:
                raise
            return usage | {stage: model.take_usage()}
        usage["facts"] = model.take_usage()
        write_variants(sentences_to_vary(candidates.templates), model)
        return usage | {"question_variants": model.take_usage()}
