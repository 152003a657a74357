"""The asset that a user takes away."""

import json
from importlib.metadata import version
from typing import Any

import polars as pl

from raquel2_assets import __version__
from raquel2_assets.assets.fact_steps import facts_file_hash, repeated_vocabulary
from raquel2_assets.assets.step import Build, Made, Step
from raquel2_assets.assets.storage import Receipt
from raquel2_assets.assets.versions import LIBRARIES
from raquel2_assets.benchmarks.definition import Definition
from raquel2_assets.facts.databases import SIDES
from raquel2_assets.facts.extract import chosen_extractor
from raquel2_assets.hashing import content_id
from raquel2_assets.release.card import is_card_edited
from raquel2_assets.release.commit import locked
from raquel2_assets.release.figures import compute_figures
from raquel2_assets.release.layout import published_tables, with_untested_reasons
from raquel2_assets.release.manifest import Benchmark, Provenance, is_manifest_edited, read_manifest
from raquel2_assets.release.reader import open_release
from raquel2_assets.release.review.sample import corrected_facts
from raquel2_assets.release.verify.folder import file_hashes
from raquel2_assets.release.writer import write_benchmark

_ENTRY = "hash of its manifest entry"
_READS = ("source_qa", "paraphrases", "facts", "aligned_db", "null_db", "candidate_queries", "balanced_splits")
_CHECKED = (*_READS[:-1], "labelled_records", "question_variants", "balanced_splits")


def _portable(definition: Definition) -> dict[str, Any]:
    """With no local path or server, which change nothing that is built and may be private."""
    vocabulary = definition.vocabulary.model_dump(mode="json", exclude_defaults=True)
    left_out: dict[str, Any] = dict.fromkeys(("facts", "model", "entities", "relations"), True) | {"source": {"path"}}
    model = {"model": definition.model.reply_settings if definition.model else None}
    return definition.model_dump(mode="json", exclude=left_out) | model | vocabulary


def _release(build: Build) -> Made:
    storage, name = build.storage, build.definition.name
    qa, paraphrases, facts, records = map(storage.table, ("source_qa", "paraphrases", "facts", "balanced_splits"))
    receipts = {asset: receipt for asset in _CHECKED if (receipt := storage.receipt(asset))}
    # With the relations found, so that the definition which a first build saves gives that same build again.
    definition = _portable(build.definition.model_copy(update=dict(repeated_vocabulary(storage, build.definition))))
    source_hashes = storage.details("source_qa")
    if own_facts := facts_file_hash(build.definition):
        source_hashes["facts file"] = own_facts
    # What was built stands for the code and for the model's replies.
    contents = (
        receipts[asset].content for asset in ("source_qa", "paraphrases", "aligned_db", "null_db", "balanced_splits")
    )
    provenance = Provenance(
        build_id=content_id(json.dumps([definition, source_hashes], sort_keys=True), *contents),
        definition=definition,
        source_hashes=source_hashes,
        extractor=chosen_extractor(build.definition),
        model=build.definition.model.name if build.definition.model else None,
        versions={"raquel2-assets": __version__, **{library: version(library) for library in LIBRARIES}},
        checks=[check for receipt in receipts.values() for check in receipt.checks],
        figures=compute_figures(
            qa,
            facts,
            records,
            storage.details("candidate_queries"),
            definition,
            corrected_facts(storage.table("facts.rejected"), qa),
        ),
    )
    explained = with_untested_reasons(facts, storage.table("candidate_queries.rejected"), records)
    tables = published_tables(name, provenance.build_id, qa, paraphrases, explained, records)
    databases = {side: storage.database_path(side) for side in SIDES}
    entry, backups = write_benchmark(build.out, name, provenance, tables, databases)
    return Made(
        pl.DataFrame([file.model_dump() for file in entry.files]),
        files=tuple(build.out / path for path in entry.paths),
        content=provenance.build_id,
        metadata={"build_id": provenance.build_id, "folder": str(build.out), _ENTRY: _entry_hash(entry)},
        notes=[f"{path} had been changed, and is kept as {backup}." for path, backup in backups.items()],
    )


def _entry_hash(entry: Benchmark) -> str:
    return content_id(entry.model_dump_json())


def _stands(build: Build, receipt: Receipt) -> bool:
    """Every benchmark's build rewrites the manifest and the card, so their bytes say nothing about this one."""
    manifest = read_manifest(build.out)
    entry = manifest.benchmarks.get(build.definition.name)
    is_ours = entry is not None and _entry_hash(entry) == receipt.metadata.get(_ENTRY)
    return is_ours and not is_manifest_edited(build.out) and not is_card_edited(build.out, manifest)


RELEASE = Step(
    "release",
    "A folder that `datasets` loads, with its card, manifest and databases. One row here is one of its Parquet files.",
    _release,
    reads=_READS,
    vouches_for_all=True,
    settings=_portable,
    outside=lambda build: build.out,
    holding=lambda build: locked(build.out),
    stands=_stands,
    checks=((file_hashes, lambda build, made: (open_release(build.out)[build.definition.name],)),),
)
