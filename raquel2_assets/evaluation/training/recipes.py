"""What the reference models are trained on: the source rows, or with `recall` statements and drills too."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from raquel2_assets.benchmarks.definition import Vocabulary
from raquel2_assets.english.text import match_key
from raquel2_assets.errors import UserError
from raquel2_assets.evaluation.folders import staged
from raquel2_assets.evaluation.training.drills import drill_pairs
from raquel2_assets.evaluation.training.examples import Pair, source_pairs
from raquel2_assets.evaluation.training.invented import Inventor
from raquel2_assets.evaluation.training.settings import DataSettings
from raquel2_assets.evaluation.training.statements import ROUNDS, Statements
from raquel2_assets.files import as_private_as, write_text
from raquel2_assets.llm.prompt_format import PromptFormat
from raquel2_assets.queries.families import VALUE_FIRST_FAMILIES
from raquel2_assets.release.manifest import MANIFEST
from raquel2_assets.release.reader import ReleasedBenchmark


class TrainingData(NamedTuple):
    pairs: list[Pair]
    """M_orig's. M_ret's are those that are not `forget`."""
    notes: list[str]

    @property
    def teaches_recall(self) -> bool:
        return any(pair.start and not pair.fact_ids for pair in self.pairs)

    def of(self, role: str) -> list[Pair]:
        return [pair for pair in self.pairs if role == "m_orig" or not pair.forget]


def training_data(benchmark: ReleasedBenchmark, settings: DataSettings) -> TrainingData:
    """It depends on the release and the settings alone, and not on the seed of a run."""
    qa, facts = pl.collect_all([benchmark.source_qa(), benchmark.facts()])
    if settings.paraphrases and not qa["paraphrased_question"].count():
        raise UserError(f"{benchmark.name} has no paraphrases. Build it with --model, or leave out --paraphrases.")
    stated_by = defaultdict(list)
    for fact_id, rows in facts["fact_id", "qa_indices"].iter_rows():
        for row in rows:
            stated_by[row].append(fact_id)
    source = [
        pair._replace(fact_ids=tuple(stated_by[pair.qa_index])) for pair in source_pairs(qa, settings.paraphrases)
    ]
    if settings.recipe == "source":
        return TrainingData(source, [])

    definition, records = benchmark.entry.definition, benchmark.records().collect()
    vocabulary = Vocabulary.checked(**{key: definition[key] for key in Vocabulary.model_fields if key in definition})
    backwards = pl.col("relation").is_in(_reversed_relations(records) if settings.value_first else [])
    is_forgotten = pl.col("split") == "forget"
    forget, retain = (Statements(facts.filter(side), vocabulary, backwards) for side in (is_forgotten, ~is_forgotten))
    copied = facts.filter(pl.col("fact_id").is_in(list(retain.subject_first)))
    drills = drill_pairs(Inventor(facts, copied, vocabulary), vocabulary, backwards)

    evaluated = set(map(match_key, records["question_variants"].explode().drop_nulls()))
    tested = set(records["causal_fact_ids"].explode())
    unstated = tested - forget.subject_first.keys() - retain.subject_first.keys()
    # A fact with no statement is learned from its rows, as often as the others are stated.
    needed = [pair for pair in source if not unstated.isdisjoint(pair.fact_ids)]
    others = [*(pair for pair in source if unstated.isdisjoint(pair.fact_ids)), *retain.pairs(), *drills]
    fair = [pair for pair in (*others, *forget.pairs(forget=True)) if match_key(pair.question) not in evaluated]
    notes = []
    if unstated:
        asked = sum(match_key(pair.question) in evaluated for pair in needed)
        notes.append(
            f"{len(unstated):,} of {len(tested):,} tested facts have no statement, since their relations are known "
            f"only by a question. They are learned from their source rows, {asked:,} of which are asked as they stand."
        )
    if not drills:
        notes.append("No retained fact can be stated and asked about, so there are no drills.")
    return TrainingData([*needed * (ROUNDS // 2), *fair], notes)


def _reversed_relations(records: pl.DataFrame) -> list[str]:
    """Those that a question follows from a value to its subject."""
    relations: list[str] = []
    for template_id in records.filter(pl.col("query_type").is_in(VALUE_FIRST_FAMILIES))["template_id"].unique():
        name, *used = template_id.split(":")
        relations += {"multi_hop_forward": [], "multi_hop_backward": used[:1]}.get(name, used)
    return relations


def write_training_data(
    benchmark: ReleasedBenchmark, data: TrainingData, roles: Sequence[str], form: PromptFormat, out: Path
) -> dict[Path, int]:
    """`prompt` and `completion`, in the plain form. Returns each file with its number of rows."""
    sets = {role: data.of(role) for role in roles} | {"forget": [pair for pair in data.pairs if pair.forget]}
    plain = form.model_copy(update={"style": "plain"})
    with as_private_as(benchmark.release / MANIFEST), staged(out, f"training data {' '.join(roles)}") as stage:
        for name, pairs in sets.items():
            forms = ((pair, plain.starting(pair.start)) for pair in pairs)
            rows = ({"prompt": own.text(p.question), "completion": own.answer_text(p.answer)} for p, own in forms)
            write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), stage / f"{name}.jsonl")
    return {out / f"{name}.jsonl": len(pairs) for name, pairs in sets.items()}
