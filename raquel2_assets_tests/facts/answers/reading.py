"""Running discovery on a few rows."""

from pathlib import Path

import polars as pl

from raquel2_assets.benchmarks.loading import parse_definition
from raquel2_assets.facts.candidates import Row
from raquel2_assets.facts.extract import extract_facts, propose_facts


def discover(*rows, vocabulary=None, reader=None):
    """Each row is (question, answer), or has a subject as well."""
    numbered = {
        at: Row(at, q, a, "retain", subject[0] if subject else None, True) for at, (q, a, *subject) in enumerate(rows)
    }
    declared = vocabulary.model_dump(mode="json", exclude_defaults=True) if vocabulary else {}
    definition = parse_definition({"name": "own", "source": {"path": "own.csv"}, **declared}, Path("own.toml"))
    return propose_facts(numbered, definition, reader=reader)


def why_no_fact(question, answer, reader=None):
    proposals = discover((question, answer), reader=reader)
    assert not proposals.candidates, proposals.candidates
    return proposals.rejected[0].reason


def relation_of(proposals, qa_index=0):
    return proposals.relations[
        next(candidate.relation for candidate in proposals.candidates if candidate.qa_index == qa_index)
    ]


def in_row_order(proposals, field):
    return [
        getattr(candidate, field)
        for candidate in sorted(proposals.candidates, key=lambda candidate: candidate.qa_index)
    ]


def extract(rows, forget=(), reader=None, **definition):
    """The whole stage, as a build of a user's file runs it."""
    qa = pl.DataFrame([row[:2] for row in rows], ["question", "answer"], orient="row").with_row_index("qa_index")
    split = pl.when(pl.col("qa_index").is_in(list(forget))).then(pl.lit("forget")).otherwise(pl.lit("retain"))
    table = {"name": "own", "include": ["people", "writers"], "source": {"path": "own.csv"}, **definition}
    return extract_facts(
        qa.with_columns(split=split, usable_standalone=True), parse_definition(table, Path("own.toml")), reader=reader
    )


CORPORA = {path.stem: path for path in sorted((Path(__file__).parent / "corpora").glob("*.tsv"))}


def read_corpus(name):
    """(question, answer, value). ` / ` parts right values, ` + ` a list's items; `-` is no fact."""
    return [tuple(line.split("\t")) for line in CORPORA[name].read_text(encoding="utf-8").splitlines()[1:]]
