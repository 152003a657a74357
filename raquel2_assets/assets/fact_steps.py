"""The assets that hold facts: their table, and the two databases."""

from raquel2_assets.assets.step import Build, Made, Step
from raquel2_assets.assets.storage import Storage
from raquel2_assets.benchmarks.definition import Definition, Vocabulary
from raquel2_assets.checks.facts import database_rows, fact_splits, grounding, schema
from raquel2_assets.facts.databases import Side, content_sha256, facts_of, write_database
from raquel2_assets.facts.extract import chosen_extractor, extract_facts
from raquel2_assets.facts.schema import FACTS, Extraction
from raquel2_assets.sources.layouts.part import LocalPart
from raquel2_assets.tables import counts_of


def stored_vocabulary(storage: Storage) -> Vocabulary:
    return Vocabulary.model_validate(storage.details("facts"))


def stored_extraction(storage: Storage) -> Extraction:
    tables = {name: storage.table(f"facts.{name}") for name in ("rejected", "row_subjects", "gaps")}
    return Extraction(facts=storage.table("facts"), vocabulary=stored_vocabulary(storage), **tables)


def repeated_vocabulary(storage: Storage, definition: Definition) -> Vocabulary:
    """Without the relations found in one row alone. There can be thousands, and every build finds them again."""
    vocabulary, counts = stored_vocabulary(storage), counts_of(storage.table("facts")["relation"])
    repeated = {name for name, count in counts.items() if count > 1} | set(definition.relations)
    relations = {
        name: found for name, found in vocabulary.relations.items() if name in repeated or not found.discovered
    }
    return vocabulary.model_copy(update={"relations": relations})


def facts_file_hash(definition: Definition) -> str | None:
    return LocalPart(definition.facts.name, definition.facts).identity() if definition.facts else None


def _uses_model(definition: Definition) -> bool:
    return chosen_extractor(definition) in ("model", "both")


def _facts(build: Build) -> Made:
    model = build.model() if _uses_model(build.definition) else None
    found = extract_facts(build.storage.table("source_qa"), build.definition, model)
    counts = counts_of(found.facts["split"]) | counts_of(found.facts["status"])
    vocabulary = found.vocabulary.model_dump(mode="json", exclude_defaults=True)
    return Made(
        found.facts,
        found.rejected,
        others={"row_subjects": found.row_subjects, "gaps": found.gaps},
        details={
            key: dict(sorted(part.items())) if isinstance(part, dict) else part for key, part in vocabulary.items()
        },
        metadata={"extractor": chosen_extractor(build.definition)}
        | _correction_counts(build.definition, found)
        | {f"{name} facts": count for name, count in counts.items()},
    )


def _correction_counts(definition: Definition, found: Extraction) -> dict[str, int]:
    applied = found.rejected["correction"].drop_nulls().n_unique()
    counts = {"corrections applied": applied, "optional corrections unmatched": len(definition.corrections) - applied}
    return {name: count for name, count in counts.items() if count}


def _with_qa(build: Build, made: Made) -> tuple[object, ...]:
    return made.table, build.storage.table("source_qa")


FACT = Step(
    "facts",
    "One row is a fact (subject, relation, value) with its split, and where each row that states it has the value.",
    _facts,
    reads=("source_qa",),
    settings=lambda definition: (
        definition.vocabulary.model_dump(exclude_defaults=True),
        chosen_extractor(definition),
        definition.discover_relations,
        [correction.model_dump() for correction in definition.corrections],
    ),
    outside=lambda build: facts_file_hash(build.definition),
    uses_model=_uses_model,
    checks=((schema, lambda build, made: (made.table, FACTS)), (grounding, _with_qa), (fact_splits, _with_qa)),
)


def _database_step(side: Side, description: str) -> Step:
    def make(build: Build) -> Made:
        table, path = facts_of(side, build.storage.table("facts")), build.storage.database_path(side)
        write_database(table, path)
        return Made(table, files=(path,), content=content_sha256(table)[:16])

    check = (database_rows, lambda build, made: (made.files[0], side, build.storage.table("facts")))
    return Step(f"{side}_db", description, make, ("facts",), checks=(check,), kind="duckdb")


ALIGNED = _database_step("aligned", "One row of its table `facts` is a fact. It has them all.")
NULL = _database_step("null", "One row of its table `facts` is a fact. It lacks those that only forget rows state.")
