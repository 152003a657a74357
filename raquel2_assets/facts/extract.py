"""The stage's entry point."""

import polars as pl

from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.facts.assemble import assemble_facts
from raquel2_assets.facts.claims import read_rows
from raquel2_assets.facts.facts_file import read_facts_file
from raquel2_assets.facts.inference import infer_vocabulary
from raquel2_assets.facts.rules.reader import read_with_rules
from raquel2_assets.facts.schema import Extraction


def extract_facts(qa: pl.DataFrame, definition: Definition) -> Extraction:
    """The facts that the QA rows state: from the definition's facts file if it names one, else by rules."""
    rows = read_rows(qa)
    if definition.facts is None:
        reading = read_with_rules(rows, definition.vocabulary)
    else:
        reading = read_facts_file(definition.facts)
    return assemble_facts(reading, rows, infer_vocabulary(reading.claims, definition.vocabulary))
