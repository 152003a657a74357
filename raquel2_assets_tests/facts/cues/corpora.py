"""Small invented corpora, taken through extraction."""

from pathlib import Path
from unittest import mock

import polars as pl

from raquel2_assets.benchmarks.loading import parse_definition
from raquel2_assets.facts.candidates import read_rows
from raquel2_assets.facts.extract import extract_facts, propose_facts
from raquel2_assets.facts.resolution.resolve import resolve
from raquel2_assets.facts.subjects.topics import Topics
from raquel2_assets.facts.validators import Corpus, fits_its_type, in_the_row, validate


def definition(**keys):
    table = {"name": "test", "source": {"path": "qa.jsonl"}, "discover_relations": False}
    return parse_definition(table | (keys or {"include": ["people", "writers"]}), Path("test.toml"))


def qa_table(lines):
    """Each line is "question | answer", then optionally "| split" and "| subject"."""
    cells = [[cell.strip() for cell in line.split(" | ")] for line in lines]
    return pl.DataFrame(
        {
            "qa_index": list(range(len(cells))),
            "question": [row[0] for row in cells],
            "answer": [row[1] for row in cells],
            "split": [row[2].removesuffix(" unusable") if len(row) > 2 else "retain" for row in cells],
            "subject": pl.Series([row[3] if len(row) > 3 else None for row in cells], dtype=pl.String),
            "usable_standalone": [not (len(row) > 2 and row[2].endswith("unusable")) for row in cells],
        }
    )


def extract(lines, **keys):
    return extract_facts(qa_table(lines), definition(**keys))


def triples(lines, **keys):
    """The facts as "subject: relation = value"; none where the rules find none."""
    if not propose_facts(read_rows(qa_table(lines)), definition(**keys)).candidates:
        return []
    facts = extract(lines, **keys).facts
    return sorted(
        f"{subject}: {relation} = {value}"
        for subject, relation, value in facts.select("subject", "relation", "value").rows()
    )


def resolved(proposals, rows, vocabulary, corrections=(), validators=(in_the_row, fits_its_type)):
    """Resolution of candidates that a test makes up, which need only stand in their rows."""
    with mock.patch("raquel2_assets.facts.validators.VALIDATORS", validators):
        corpus = Corpus(rows, vocabulary, Topics({}, {}, {}))
        proposals.candidates = validate(proposals.candidates, corpus, proposals.rejected)
    return resolve(proposals, rows, vocabulary, corrections)
