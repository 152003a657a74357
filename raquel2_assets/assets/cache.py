"""`@cached`, which adds two things to a Dagster asset: it is skipped if unchanged, and refuses a stale or failed input.

Cache entries are stored beside the assets' files, since Dagster discards its history unless DAGSTER_HOME is set.
"""

import inspect
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import dagster as dg
import polars as pl

from raquel2_assets import progress
from raquel2_assets.assets.group import Build, Group
from raquel2_assets.assets.metadata import check_result, describe, reporting, to_dagster
from raquel2_assets.assets.storage import RUN, CacheEntry, Storage
from raquel2_assets.assets.versions import asset_version, code_version, uses_model
from raquel2_assets.checks.check import CheckResult
from raquel2_assets.collector import seldom_collecting
from raquel2_assets.errors import UserError
from raquel2_assets.files import write_json, write_parquet
from raquel2_assets.hashing import content_id
from raquel2_assets.llm.replies import SERVER_ERROR
from raquel2_assets.llm.request import ModelError
from raquel2_assets.release.privacy import private_build

_OVERRIDDEN = (
    "The Launchpad's settings hold for one run, so this asset differs from its definition and shows as Unsynced. "
    "To keep them, give them to `raquel2 build` or write them into the definition."
)


@dataclass(frozen=True)
class Output:
    """What an asset's function returns. Not `dg.Output`: `@cached` stores it, and returns a `dg.MaterializeResult`."""

    table: pl.DataFrame
    """Stored as ASSET.parquet."""
    checks: list[CheckResult]
    """One for each of the asset's `check_specs`."""
    rejected: pl.DataFrame | None = None
    """With a `reason` column. Stored as ASSET.rejected.parquet."""
    side_tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    """Stored as ASSET.NAME.parquet."""
    details: Any = None
    """Stored as ASSET.json."""
    files: dict[str, str] | None = None
    """For an asset that writes its own files: their `Storage.hashes`. Then the tables and details are not stored."""
    content: str | None = None
    """The data version, for files whose bytes vary between equal builds. Default: a hash of the files."""
    metadata: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """For the build's summary."""
    reusable: bool = True
    """False if it is incomplete. Later assets are built on it, and the next run makes it again."""


AssetFunction = Callable[[Build], Output]


def cached(
    group: Group, is_valid: Callable[[Build, CacheEntry], bool] = lambda build, entry: True
) -> Callable[[AssetFunction], Callable[[dg.AssetExecutionContext], Any]]:
    """Goes under `@dg.asset`, and gives the function a `Build` in place of Dagster's context.

    On a cache hit the function is not called, and the stored metadata and check results are reported again.
    `is_valid` is a further condition for a hit.
    """

    def decorate(function: AssetFunction) -> Callable[[dg.AssetExecutionContext], Any]:
        name = function.__name__

        def asset(context: dg.AssetExecutionContext) -> dg.MaterializeResult:  # type: ignore[type-arg]
            progress.announce(context.asset_key.to_user_string())
            with reporting(context):
                build = group.build(context.resources, context.run.run_id)
                reads = sorted(key.path[-1] for key in context.assets_def.dependency_keys)
                try:
                    with private_build(build.definition, build.storage.data, build.release):
                        entry, reused = _reuse_or_materialize(function, build, reads, is_valid)
                except ModelError as error:
                    group.models(context.resources).give_up(error)
                    raise
            metadata = to_dagster(name, entry, build.storage, reused)
            # By default Dagster records the code version from load time, which ignores this run's config.
            version = code_version(name, build.definition, build.release)
            if version != context.assets_def.get_asset_spec().code_version and (
                group.run_settings(context.resources) != group.settings
            ):
                metadata["overridden"] = _OVERRIDDEN
            return dg.MaterializeResult(
                metadata=metadata,
                check_results=list(map(check_result, entry.checks)),
                data_version=dg.DataVersion(entry.content),
                tags={"dagster/code_version": version},
            )

        asset.__name__, asset.__doc__ = name, f"{inspect.getdoc(function)}\n\n{group.help}"
        return asset

    return decorate


def _reuse_or_materialize(
    function: AssetFunction, build: Build, reads: list[str], is_valid: Callable[[Build, CacheEntry], bool]
) -> tuple[CacheEntry, bool]:
    name, storage = function.__name__, build.storage
    with storage.lock():
        storage.remove_partial_files()
        upstream = current_inputs(build, reads)
        model = build.model() if uses_model(name, build.definition) else None
        version, weights = asset_version(name, build.definition, build.release), model.weights_id if model else ""
        entry = storage.entry(name)
        if (
            entry
            and (entry.version, entry.upstream, entry.weights) == (version, upstream, weights)
            and entry.reusable
            and entry.passed
            and is_valid(build, entry)
            and storage.is_intact(entry)
        ):
            return entry, True

        if model:
            model.take_usage()  # Resets the counters, which earlier assets have used.
        started = time.perf_counter()
        with seldom_collecting():
            output = function(build)
            files = output.files or _write(name, output, storage)
        checking = sum(check.seconds for check in output.checks)
        costs = {f"model: {label}": count for label, count in model.usage.figures().items()} if model else {}
        seconds = {"seconds to make": time.perf_counter() - started - checking, "seconds to check": checking}
        metadata = output.metadata | describe(output.table, output.rejected, storage) | costs
        entry = CacheEntry(
            version=version,
            upstream=upstream,
            weights=weights,
            # After a server error some replies are missing, so the next run must retry them.
            reusable=output.reusable and not (model and model.usage.failures[SERVER_ERROR]),
            content=output.content or content_id(*files.values()),
            files=files,
            checks=output.checks,
            metadata=metadata | {label: round(value, 2) for label, value in seconds.items()} | {RUN: build.run_id},
            notes=output.notes,
        )
        storage.write_entry(name, entry)
        return entry, False


def current_inputs(build: Build, reads: Iterable[str]) -> dict[str, str]:
    """The data version of each asset in `reads`.

    Raises `UserError` if one of them, or anything upstream, is missing, is stale or failed a blocking check.
    """
    benchmark, entries = build.definition.name, dict[str, CacheEntry]()

    def content(asset: str) -> str:
        if asset not in entries:
            entry = build.storage.entry(asset)
            if not (
                entry
                and entry.version == asset_version(asset, build.definition, build.release)
                and all(content(other) == read for other, read in entry.upstream.items())
                and (asset not in reads or build.storage.is_intact(entry))
            ):
                raise UserError(
                    f"{benchmark}/{asset} is missing, or was made from other inputs or settings. "
                    f"Materialize all of {benchmark}, with the same settings as here: what is current is reused."
                )
            if not entry.passed:
                raise UserError(f"{benchmark}/{asset} failed a blocking check, so nothing is built on it.")
            entries[asset] = entry
        return entries[asset].content

    return {asset: content(asset) for asset in reads}


def _write(name: str, output: Output, storage: Storage) -> dict[str, str]:
    tables = {name: output.table, **{f"{name}.{side}": table for side, table in output.side_tables.items()}}
    if output.rejected is not None:
        tables[f"{name}.rejected"] = output.rejected
    paths = [storage.table_path(stem) for stem in tables]
    for table, path in zip(tables.values(), paths, strict=True):
        write_parquet(table, path)
    if output.details is not None:
        paths.append(storage.details_path(name))
        write_json(output.details, paths[-1])
    return storage.hashes(paths)
