"""From facts to the table of candidate queries."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from raquel2_assets.benchmarks.definition import Sizes
from raquel2_assets.errors import UserError
from raquel2_assets.facts.schema import Extraction
from raquel2_assets.phrasing.patterns import slots_of
from raquel2_assets.queries.families import FAMILIES
from raquel2_assets.queries.family import Family, Question, Template
from raquel2_assets.queries.knowledge import Knowledge, Tier
from raquel2_assets.queries.mentions import find_mentions
from raquel2_assets.queries.multiple_choice import with_choice_draws
from raquel2_assets.queries.sampling import Group, sample_questions
from raquel2_assets.queries.schema import CANDIDATES, TEMPLATES, UNASKED_FACTS, Candidates
from raquel2_assets.queries.sql import parameters_of, standalone
from raquel2_assets.queries.tombstones import with_tombstones
from raquel2_assets.tables import table_of

_FORGET_ADVICE = "Choose a forget set whose rows state facts of their own, or give those facts with --facts FILE."


def sample_candidates(
    qa: pl.DataFrame, extraction: Extraction, sizes: Sizes, seed: int, families: Sequence[Family] = FAMILIES
) -> Candidates:
    extraction = replace(extraction, facts=with_tombstones(extraction, qa))
    mentions = find_mentions(qa, extraction.facts, extraction.row_subjects, extraction.vocabulary)
    gaps = extraction.gaps.join(qa.select("qa_index", text=pl.format("{} {}", "question", "answer")), on="qa_index")
    knowledge = Knowledge(extraction, gaps, mentions, seed)
    _require_both_classes(knowledge)
    families = with_choice_draws(families, qa)
    used: dict[str, tuple[Template, list[str]]] = {}
    queries = table_of(_candidate_rows(sample_questions(knowledge, families, sizes), used), CANDIDATES)
    # Sampling excludes the forget facts that have no direct test, which may be all of them.
    _require_both_classes(knowledge)
    templates = (_template_row(template_id, *used[template_id], knowledge) for template_id in sorted(used))
    unasked = (f for f in knowledge.facts if f.forgotten and f.exclusion_reason and not f.is_tombstone)
    drawn = set(queries["query_type"].unique())
    return Candidates(
        queries,
        table_of(templates, TEMPLATES),
        table_of(((f.id, f.subject, f.relation, f.value, f.exclusion_reason) for f in unasked), UNASKED_FACTS),
        {family.name: f"The forget set has no {family.needs}." for family in families if family.name not in drawn},
    )


def _require_both_classes(knowledge: Knowledge) -> None:
    facts = [fact for fact in knowledge.facts if not fact.is_tombstone]
    forgotten = [fact for fact in facts if fact.forgotten]
    if not forgotten:
        shared = any(fact.tier is Tier.SHARED for fact in facts)
        cause = "Retain rows also state every fact found in the forget rows" if shared else "No forget row gave a fact"
        raise UserError(f"{cause}, so no question could be affected. {_FORGET_ADVICE}")
    if all(fact.exclusion_reason for fact in forgotten):
        example = forgotten[0]
        raise UserError(
            f"None of the {len(forgotten):,} forget facts can be asked about. For example {example.subject}, "
            f"{example.relation}, {example.value}: {example.exclusion_reason}. {_FORGET_ADVICE}"
        )
    if all(fact.forgotten or fact.exclusion_reason for fact in facts):
        raise UserError(
            "No retain row gave a fact that can be asked about, so no question could be unaffected. "
            "Add retain rows that state facts, or give those facts with --facts FILE."
        )


def _candidate_rows(
    groups: Iterable[Group], used: dict[str, tuple[Template, list[str]]]
) -> Iterator[tuple[object, ...]]:
    for family, group_id, covers, part, questions in groups:
        for question in questions:
            template, relations = question.template, _relations_of(question)
            sql_query = standalone(template.sql, question.arguments)
            template_id = ":".join([template.name, *relations])
            used.setdefault(template_id, (template, relations))
            yield (
                *(family, template.name, template_id, template.answer_type, sql_query, question.arguments),
                [fact.id for fact in question.causal],
                list(dict.fromkeys(fact.subject for fact in question.causal)),
                *(question.false_values, group_id, covers, part),
            )


def _relations_of(question: Question) -> list[str]:
    named = zip(parameters_of(question.template.sql), question.arguments, strict=True)
    return [argument for name, argument in named if name.startswith("relation")]


def _template_row(template_id: str, template: Template, relations: list[str], knowledge: Knowledge) -> tuple[Any, ...]:
    speeches = [knowledge.speech(relation) for relation in relations]
    wording, parameters = template.word(*speeches), parameters_of(template.sql)
    slots = {name for name in parameters if not name.startswith("relation")}
    if astray := [question for question in wording.questions if set(slots_of(question)) != slots]:
        raise ValueError(f"{template_id}: '{astray[0]}' must have a slot for each of {sorted(slots)}, and no other.")

    def style(name: str) -> str:
        speech = speeches[min(int(name[-1]), len(speeches)) - 1]
        return wording.styles.get(name, speech.subject_style if name.startswith("subject") else speech.value_style)

    return (
        *(template_id, template.name, template.sql, parameters),
        [style(name) if name in slots else "plain" for name in parameters],
        template.options,
        list(dict.fromkeys(wording.questions)),
        not all(speech.named for speech in speeches),
        *(wording.sentence, wording.denial, wording.answer_styles),
    )
