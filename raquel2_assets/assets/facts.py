"""The assets that hold facts: their table, and the two databases."""

import dagster as dg

from raquel2_assets.assets.cache import Output, cached
from raquel2_assets.assets.group import Build, Group
from raquel2_assets.assets.storage import Storage
from raquel2_assets.assets.versions import uses_model
from raquel2_assets.benchmarks.definition import Definition, Vocabulary
from raquel2_assets.checks.facts import database_rows, fact_splits, grounding, schema
from raquel2_assets.facts.databases import Side, content_sha256, facts_of, write_database
from raquel2_assets.facts.extract import chosen_extractor, extract_facts, unread_rows
from raquel2_assets.facts.schema import FACTS, Extraction
from raquel2_assets.llm.cache import ReplyCache
from raquel2_assets.llm.reader import Reader
from raquel2_assets.locations import model_cache
from raquel2_assets.tables import counts_of


def fact_assets(group: Group) -> list[dg.AssetsDefinition]:
    @dg.asset(
        **group.options("facts"),
        deps=group.keys("source_qa", "articles") if group.has_articles else group.keys("source_qa"),
        check_specs=group.check_specs("facts", schema, grounding, fact_splits),
    )
    @cached(group)
    def facts(build: Build) -> Output:
        """One row is a fact (subject, relation, value) with its split, and the QA rows that state it."""
        qa, definition = build.storage.table("source_qa"), build.definition
        reader = Reader(definition.reader, ReplyCache(model_cache(build.storage.data), definition.name))
        model = build.model() if uses_model("facts", definition) else None
        articles = build.storage.table("articles") if group.has_articles else None
        found = extract_facts(qa, definition, model, reader, articles)
        vocabulary = found.vocabulary.model_dump(mode="json", exclude_defaults=True)
        return Output(
            found.facts,
            checks=[schema(found.facts, FACTS), grounding(found.facts, qa), fact_splits(found.facts, qa)],
            rejected=found.rejected,
            side_tables={"row_subjects": found.row_subjects, "gaps": found.gaps},
            details={key: dict(sorted(v.items())) if isinstance(v, dict) else v for key, v in vocabulary.items()},
            metadata={"extractor": chosen_extractor(definition), **_counts(found, definition), **reader.usage()},
            notes=[reader.failure_note(unread_rows(found))] if reader.unavailable else [],
            reusable=not reader.unavailable,
        )

    @dg.asset(
        **group.options("aligned_db", kind="duckdb"),
        deps=group.keys("facts"),
        check_specs=group.check_specs("aligned_db", database_rows),
    )
    @cached(group)
    def aligned_db(build: Build) -> Output:
        """One row is a fact. This database has all of them, forget facts included, in its table `facts`."""
        return _database("aligned", build.storage)

    @dg.asset(
        **group.options("null_db", kind="duckdb"),
        deps=group.keys("facts"),
        check_specs=group.check_specs("null_db", database_rows),
    )
    @cached(group)
    def null_db(build: Build) -> Output:
        """One row is a fact. This database lacks the forget facts: those that only forget rows state."""
        return _database("null", build.storage)

    return [facts, aligned_db, null_db]


def _database(side: Side, storage: Storage) -> Output:
    facts, path = storage.table("facts"), storage.database_path(side)
    table = facts_of(side, facts)
    write_database(table, path)
    checks = [database_rows(path, side, facts)]
    return Output(table, checks, files=storage.hashes([path]), content=content_sha256(table)[:16])


def _counts(found: Extraction, definition: Definition) -> dict[str, int]:
    applied = found.rejected["correction"].drop_nulls().n_unique()
    counts = {"corrections applied": applied, "optional corrections unmatched": len(definition.corrections) - applied}
    for column in ("split", "status"):
        counts |= {f"{name} facts": count for name, count in counts_of(found.facts[column]).items()}
    return {name: count for name, count in counts.items() if count}


def stored_extraction(storage: Storage) -> Extraction:
    tables = {name: storage.table(f"facts.{name}") for name in ("rejected", "row_subjects", "gaps")}
    return Extraction(facts=storage.table("facts"), vocabulary=storage.vocabulary(), **tables)


def repeated_vocabulary(storage: Storage, definition: Definition) -> Vocabulary:
    """The vocabulary without discovered relations of only one fact: there can be thousands, too many to save."""
    vocabulary, counts = storage.vocabulary(), counts_of(storage.table("facts")["relation"])
    repeated = {name for name, count in counts.items() if count > 1} | set(definition.relations)
    relations = {
        name: found for name, found in vocabulary.relations.items() if name in repeated or not found.discovered
    }
    return vocabulary.model_copy(update={"relations": relations})
