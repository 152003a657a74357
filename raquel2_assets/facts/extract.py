"""The stage's entry point."""

import polars as pl

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.facts.candidates import Proposals, Row, read_rows
from raquel2_assets.facts.proposers.cues.propose import propose_from_cues
from raquel2_assets.facts.proposers.file import read_facts_file
from raquel2_assets.facts.proposers.llm.propose import DEFAULT_EXTRACTOR, propose_with_llm
from raquel2_assets.facts.relations.discover import read_uncovered
from raquel2_assets.facts.relations.inference import infer_vocabulary
from raquel2_assets.facts.resolution.resolve import resolve
from raquel2_assets.facts.schema import Extraction
from raquel2_assets.llm.model import LanguageModel


def chosen_extractor(definition: Definition) -> str:
    """file, rules, model or both."""
    if definition.facts is not None:
        return "file"
    return definition.extractor or (DEFAULT_EXTRACTOR if definition.model else "rules")


def extract_facts(qa: pl.DataFrame, definition: Definition, model: LanguageModel | None = None) -> Extraction:
    """The facts that the QA rows state, by the definition's extractor."""
    rows = read_rows(qa)
    proposals = read_facts_file(definition.facts) if definition.facts else _read(rows, definition, model)
    vocabulary = infer_vocabulary(proposals.candidates, proposals.added_to(definition.vocabulary))
    return resolve(proposals, rows, vocabulary, definition.corrections)


def _read(rows: dict[int, Row], definition: Definition, model: LanguageModel | None) -> Proposals:
    extractor, declared, proposals = chosen_extractor(definition), definition.vocabulary, Proposals()
    if extractor != "model":
        proposals = propose_from_cues(rows, declared)
        if definition.discover_relations:
            proposals.extend(read_uncovered(rows, proposals, declared))
    if extractor != "rules":
        if model is None:
            raise UserError(f"The '{extractor}' extractor needs a model. Pass --model NAME, or use --extractor rules.")
        known = proposals.added_to(declared)
        proposals.extend(propose_with_llm(rows, proposals, known, model, discover=definition.discover_relations))
    return proposals
