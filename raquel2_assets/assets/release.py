"""The `release` asset: the dataset folder, with its card, manifest and databases."""

import json
from importlib.metadata import version

import dagster as dg
import polars as pl

from raquel2_assets import __version__
from raquel2_assets.assets.cache import Output, cached
from raquel2_assets.assets.facts import repeated_vocabulary
from raquel2_assets.assets.group import Build, Group
from raquel2_assets.assets.storage import CacheEntry
from raquel2_assets.assets.tracing import record_runs, runs_of
from raquel2_assets.assets.versions import STAGE_OF, facts_file_hash, portable
from raquel2_assets.errors import UserError
from raquel2_assets.facts.databases import SIDES
from raquel2_assets.facts.extract import chosen_extractor
from raquel2_assets.hashing import content_id
from raquel2_assets.release.card import is_card_edited
from raquel2_assets.release.commit import locked
from raquel2_assets.release.figures import compute_figures
from raquel2_assets.release.layout import published_tables, with_untested_reasons
from raquel2_assets.release.manifest import Provenance, is_manifest_edited, read_manifest
from raquel2_assets.release.reader import open_release
from raquel2_assets.release.review.sample import corrected_facts
from raquel2_assets.release.verify.folder import file_hashes
from raquel2_assets.release.writer import write_benchmark
from raquel2_assets.tables import counts_of

_LIBRARIES = ("duckdb", "inflect", "lemminflect", "polars", "pyarrow", "rapidfuzz")
# The UI shows only these columns, since the full schema would fill the asset's page.
_SHOWN_COLUMNS = ("record_id", "question", "answer", "classification", "query_type")
_MANIFEST_ENTRY = "hash of its manifest entry"


def release_assets(group: Group) -> list[dg.AssetsDefinition]:
    upstream = [name for name in STAGE_OF if name != "release" and (name != "articles" or group.has_articles)]

    def is_still_released(build: Build, entry: CacheEntry) -> bool:
        runs = {name: found.run_id for name, found in build.storage.entries(upstream).items()}
        same_runs = runs_of(build.storage.data, entry.content) == runs | {"release": entry.run_id}
        return same_runs and _is_in_manifest(build, entry)

    @dg.asset(
        **group.options("release"),
        deps=group.keys(
            "source_qa", "paraphrases", "facts", "aligned_db", "null_db", "candidate_queries", "balanced_splits"
        ),
        check_specs=group.check_specs("release", file_hashes),
    )
    @cached(group, is_valid=is_still_released)
    def release(build: Build) -> Output:
        """One row is a question of the balanced set, in a folder that `datasets` loads, with its card and databases."""
        storage, name = build.storage, build.definition.name
        qa, paraphrases, facts, records = map(storage.table, ("source_qa", "paraphrases", "facts", "balanced_splits"))
        entries = storage.entries(upstream)
        provenance = _provenance(build, entries, qa, facts, records)
        explained = with_untested_reasons(facts, storage.table("candidate_queries.rejected"), records)
        tables = published_tables(name, provenance.build_id, qa, paraphrases, explained, records)
        databases = {side: storage.database_path(side) for side in SIDES}
        # Other benchmarks' builds write this folder too.
        with locked(build.release):
            listed, backups = write_benchmark(build.release, name, provenance, tables, databases)
            released = open_release(build.release)[name]
            kept = released.records().filter("in_balanced_set").select(_SHOWN_COLUMNS).collect()
            checks, files = [file_hashes(released)], storage.hashes(build.release / path for path in listed.paths)
        runs = {asset: entry.run_id for asset, entry in entries.items()} | {"release": build.run_id}
        record_runs(storage.data, provenance.build_id, runs)
        return Output(
            kept,
            checks,
            files=files,
            content=provenance.build_id,
            metadata={
                **{f"{label} questions": count for label, count in counts_of(kept["classification"]).items()},
                "seed": build.definition.seed,
                "made with it": ", ".join(asset for asset in entries if runs[asset] == build.run_id) or "none",
                "reused from earlier runs": ", ".join(a for a in entries if runs[a] != build.run_id) or "none",
                "build_id": provenance.build_id,
                "folder": str(build.release),
                _MANIFEST_ENTRY: content_id(listed.model_dump_json()),
            },
            notes=[f"{path} had been changed, and is kept as {backup}." for path, backup in backups.items()],
        )

    return [release]


def _provenance(
    build: Build, entries: dict[str, CacheEntry], qa: pl.DataFrame, facts: pl.DataFrame, records: pl.DataFrame
) -> Provenance:
    declared = build.definition
    # Includes the discovered relations, as the saved definition will, so that a rebuild gets the same build_id.
    definition = portable(declared.model_copy(update=dict(repeated_vocabulary(build.storage, declared))))
    source_hashes = build.storage.details("source_qa")
    if own_facts := facts_file_hash(declared):
        source_hashes["facts file"] = own_facts
    # build_id hashes the outputs, which covers any effect of the code or of the model's replies.
    built = (entries[name].content for name in ("source_qa", "paraphrases", "aligned_db", "null_db", "balanced_splits"))
    corrected = corrected_facts(build.storage.table("facts.rejected"), qa)
    return Provenance(
        build_id=content_id(json.dumps([definition, source_hashes], sort_keys=True), *built),
        definition=definition,
        source_hashes=source_hashes,
        extractor=chosen_extractor(declared),
        model=declared.model.name if declared.model else None,
        versions={"raquel2-assets": __version__, **{library: version(library) for library in _LIBRARIES}},
        checks=[check for entry in entries.values() for check in entry.checks],
        figures=compute_figures(qa, facts, records, build.storage.details("candidate_queries"), definition, corrected),
    )


def _is_in_manifest(build: Build, entry: CacheEntry) -> bool:
    """Whether the manifest still has this build's entry. Other builds rewrite the file, so its hash cannot tell."""
    try:
        with locked(build.release):
            manifest = read_manifest(build.release)
            listed = manifest.benchmarks.get(build.definition.name)
            is_ours = listed is not None and content_id(listed.model_dump_json()) == entry.metadata[_MANIFEST_ENTRY]
            return is_ours and not is_manifest_edited(build.release) and not is_card_edited(build.release, manifest)
    except (UserError, OSError):
        return False
