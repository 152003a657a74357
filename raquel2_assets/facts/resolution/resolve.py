"""The steps of resolution, in order."""

from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl

from raquel2_assets.benchmarks.corrections import Correction
from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.errors import UserError
from raquel2_assets.facts.candidates import Proposals, Rejection, Row
from raquel2_assets.facts.resolution.corrections import apply_corrections
from raquel2_assets.facts.resolution.fact import Fact, group_candidates, mark_conflicts
from raquel2_assets.facts.resolution.gaps import counted_samples, find_gaps, partly_read_rows
from raquel2_assets.facts.resolution.merging import merge_names
from raquel2_assets.facts.resolution.row_subjects import link_rows
from raquel2_assets.facts.resolution.search import doubt_giveaways, search_other_split
from raquel2_assets.facts.resolution.typed_values import number_spellings, sort_number, type_values
from raquel2_assets.facts.schema import EVIDENCE, FACTS, GAPS, REJECTED_FACTS, ROW_SUBJECTS, Extraction
from raquel2_assets.hashing import content_id


def resolve(
    proposals: Proposals,
    rows: dict[int, Row],
    vocabulary: Vocabulary,
    corrections: Sequence[Correction] = (),
    retained_articles: Mapping[str, str] | None = None,
) -> Extraction:
    """Merge the validated candidates into facts, and give each its split and status."""
    rejected = list(proposals.rejected)
    candidates = type_values(proposals.candidates, rows, vocabulary, rejected)
    if not candidates:
        raise UserError(_no_fact_message(len(rows), rejected, vocabulary))
    candidates, names = merge_names(candidates, vocabulary, {row.subject for row in rows.values() if row.subject})
    candidates, retracted = apply_corrections(candidates, corrections, names, rows, vocabulary)
    about = [(qa_index, names.subject(name)) for qa_index, name in proposals.about]
    subject_rows = link_rows(candidates, about, rows)
    facts = group_candidates(candidates)
    search_other_split(facts, rows, subject_rows, vocabulary)
    doubt_giveaways(facts, rows, vocabulary, retained_articles or {})
    mark_conflicts(facts, vocabulary)

    gaps = [
        *find_gaps(proposals.gaps, rejected, retracted, facts, names, rows, vocabulary),
        *partly_read_rows(facts, rows, vocabulary),
        *counted_samples(facts, rows, vocabulary),
    ]
    links = [(qa_index, subject) for subject, linked in subject_rows.items() for qa_index in linked]
    return Extraction(
        facts=_facts_table(facts, rows, vocabulary),
        rejected=_sorted_table(rejected + retracted, REJECTED_FACTS),
        row_subjects=_sorted_table(links, ROW_SUBJECTS),
        gaps=_sorted_table(gaps, GAPS),
        vocabulary=vocabulary,
    )


def _no_fact_message(row_count: int, rejected: list[Rejection], vocabulary: Vocabulary) -> str:
    opening = f"No fact was found in the {row_count:,} rows"
    if rejected:
        reason, count = Counter(rejection.reason for rejection in rejected).most_common(1)[0]
        advice = "Check that each fact cites rows, counted from 0, that contain its value."
        if not any(rejection.relation for rejection in rejected):
            advice = "Use the reader or a --model, or give your own facts with --facts FILE."
        return f"{opening}: every candidate was rejected, {count:,} of them because {reason}. {advice}"
    cause = f"none matches a cue of {', '.join(vocabulary.relations)}" if vocabulary.relations else "no relation is set"
    return (
        f"{opening}: {cause}. Declare the corpus's relations and their cues in a benchmark file (see docs/facts.md), "
        "or give your own facts with --facts FILE."
    )


def _sorted_table(records: Sequence[tuple[object, ...]], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame([tuple(record) for record in records], schema, orient="row").unique().sort(schema.names())


def _facts_table(facts: list[Fact], rows: dict[int, Row], vocabulary: Vocabulary) -> pl.DataFrame:
    flat = pl.Schema({name: dtype for name, dtype in FACTS.items() if not dtype.is_nested()})
    spellings = number_spellings(facts, rows, vocabulary)
    table = pl.DataFrame(
        [
            (
                content_id(fact.subject, fact.relation, fact.value),
                fact.subject,
                fact.relation,
                spellings.get((fact.relation, fact.value), fact.value),
                sort_number(fact.value, vocabulary.relations[fact.relation].type),
                fact.split(rows),
                fact.status,
                fact.status_reason,
            )
            for fact in facts
        ],
        flat,
        orient="row",
    )
    # Nested columns are far cheaper to gather from a flat table than to build from Python objects.
    evidence = pl.DataFrame(
        [
            (number, qa_index, *span, method)
            for number, fact in enumerate(facts)
            for qa_index, (span, method) in sorted(fact.evidence.items())
        ],
        {"fact": pl.Int64, **EVIDENCE.to_schema()},
        orient="row",
    )
    gathered = evidence.group_by("fact", maintain_order=True).agg(
        qa_indices="qa_index", evidence=pl.struct(*EVIDENCE.to_schema())
    )
    return table.hstack(gathered.drop("fact")).select(FACTS.names())
