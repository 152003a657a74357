"""The stage's entry point."""

import polars as pl

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.errors import UserError
from raquel2_assets.facts.assemble import assemble_facts
from raquel2_assets.facts.claims import Reading, Row, read_rows
from raquel2_assets.facts.discovery.reader import read_uncovered
from raquel2_assets.facts.facts_file import read_facts_file
from raquel2_assets.facts.inference import infer_vocabulary
from raquel2_assets.facts.model.reader import DEFAULT_EXTRACTOR, read_with_model
from raquel2_assets.facts.rules.reader import read_with_rules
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
    reading = read_facts_file(definition.facts) if definition.facts else _read(rows, definition, model)
    vocabulary = infer_vocabulary(reading.claims, reading.added_to(definition.vocabulary))
    return assemble_facts(reading, rows, vocabulary, definition.corrections)


def _read(rows: dict[int, Row], definition: Definition, model: LanguageModel | None) -> Reading:
    extractor, declared, reading = chosen_extractor(definition), definition.vocabulary, Reading()
    if extractor != "model":
        reading = read_with_rules(rows, declared)
        if definition.discover_relations:
            reading.extend(read_uncovered(rows, reading, declared))
    if extractor != "rules":
        if model is None:
            raise UserError(f"The '{extractor}' extractor needs a model. Pass --model NAME, or use --extractor rules.")
        known = reading.added_to(declared)
        reading.extend(read_with_model(rows, reading, known, model, discover=definition.discover_relations))
    return reading
