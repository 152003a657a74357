"""Running discovery on a few rows."""

from pathlib import Path

import polars as pl

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.benchmarks.loading import parse_definition
from raquel2_assets.facts.claims import Reading, Row
from raquel2_assets.facts.discovery.reader import read_uncovered
from raquel2_assets.facts.extract import extract_facts


def discover(*rows, vocabulary=None):
    """Each row is (question, answer), or has a subject as well."""
    numbered = {
        at: Row(at, q, a, "retain", subject[0] if subject else None, True) for at, (q, a, *subject) in enumerate(rows)
    }
    return read_uncovered(numbered, Reading(), vocabulary or Vocabulary())


def why_no_fact(question, answer):
    reading = discover((question, answer))
    assert not reading.claims
    return reading.rejected[0].reason


def relation_of(reading, qa_index=0):
    return reading.relations[next(claim.relation for claim in reading.claims if claim.qa_index == qa_index)]


def in_row_order(reading, field):
    return [getattr(claim, field) for claim in sorted(reading.claims, key=lambda claim: claim.qa_index)]


def extract(rows, forget=(), **definition):
    """The whole stage, as a build of a user's file runs it."""
    qa = pl.DataFrame([row[:2] for row in rows], ["question", "answer"], orient="row").with_row_index("qa_index")
    split = pl.when(pl.col("qa_index").is_in(list(forget))).then(pl.lit("forget")).otherwise(pl.lit("retain"))
    table = {"name": "own", "include": ["people", "writers"], "source": {"path": "own.csv"}, **definition}
    return extract_facts(
        qa.with_columns(split=split, usable_standalone=True), parse_definition(table, Path("own.toml"))
    )


CORPORA = {path.stem: path for path in sorted((Path(__file__).parent / "corpora").glob("*.tsv"))}


def read_corpus(name):
    """(question, answer, value). ` / ` parts right values, ` + ` a list's items; `-` is no fact."""
    return [tuple(line.split("\t")) for line in CORPORA[name].read_text(encoding="utf-8").splitlines()[1:]]
