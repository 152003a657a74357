"""Removing every trace of a benchmark from a data folder and its release."""

import glob
import json
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import dagster as dg

from raquel2_assets.assets.instance import databases, open_instance
from raquel2_assets.assets.launch import command_lock
from raquel2_assets.assets.storage import Storage
from raquel2_assets.assets.versions import STAGE_OF
from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.evaluation.folders import LEDGER, staged
from raquel2_assets.llm.cache import ReplyCache
from raquel2_assets.locations import dagster_home, model_cache, shortened
from raquel2_assets.release.manifest import MANIFEST, read_manifest
from raquel2_assets.release.removal import remove_from_release

_DEFINITION_FILES = (".toml", ".link", ".overrides.json", ".*.bak")


def remove_benchmark(name: str, data: Path, release: Path, confirm: Callable[[list[str]], None]) -> list[str]:
    """Returns what was kept and may still quote the benchmark.

    `confirm` is first called with what no build can make again, such as trained models. It raises to cancel.
    """
    released = read_manifest(release).benchmarks if (release / MANIFEST).exists() else {}
    known = {*released, *(path.name for path in data.glob("assets/*/"))}
    known |= {
        path.name.partition(".")[0] for ending in _DEFINITION_FILES for path in data.glob(f"definitions/?*{ending}")
    }
    if name not in known - {""}:
        raise UserError(f"Neither {release} nor {data} holds a benchmark '{name}'. {suggestion(name, known)}")
    storage, cache, own = Storage(data, name), ReplyCache(model_cache(data)), glob.escape(name)
    results = [
        path
        for path in (data / "models" / name, data / "attacks" / name, storage.folder / "evaluation")
        if path.exists()
    ]
    results += _predictions(data, name)
    asked = any("model: calls" in entry.metadata for entry in storage.entries(STAGE_OF).values())
    unowned, used_model = cache.count_unowned(), bool(asked or results or (name in released and released[name].model))
    old_replies = f"{unowned:,} replies that version 0.1.0 cached, for a benchmark that it did not record"
    if costly := [
        *map(shortened, results),
        *[f"{old_replies} (build your others first)"] * (used_model and unowned > 0),
    ]:
        confirm(costly)

    with command_lock(storage):
        if dagster_home(data).exists():
            _remove_runs(data, name)
        cache.remove_benchmark(name, unowned=used_model)
        for ledger in data.glob(f"exports/*/{LEDGER}"):
            # Staging an empty export deletes the last one's files.
            with staged(ledger.parent, f"{ledger.parent.name} {name}"):
                pass
        if name in released:
            remove_from_release(release, name)
        saved = [path for ending in _DEFINITION_FILES for path in data.glob(f"definitions/{own}{ending}")]
        for path in (*results, *saved, storage.folder):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    edited = [path for path in release.glob("*.bak") if name.encode() in path.read_bytes()]
    return [*map(shortened, edited), *[old_replies] * (unowned > 0 and not used_model)]


def _predictions(data: Path, name: str) -> list[Path]:
    """What `evaluate` wrote for the benchmark: each run's record, predictions and their backups."""
    found = []
    for record in sorted(data.rglob("*.run.json")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if json.loads(record.read_bytes())["benchmark"] == name:
                stem = glob.escape(record.name.removesuffix(".run.json"))
                found += [*sorted(record.parent.glob(f"{stem}.jsonl*")), record]
    return found


def _remove_runs(data: Path, name: str) -> None:
    prefixes = [[name], ["evaluation", name]]
    with open_instance(data) as instance:
        keys = [key for key in instance.all_asset_keys() if list(key.path[:-1]) in prefixes]
        # The log of an `explain` run may quote any benchmark.
        runs = [run for run in instance.get_runs() if run.job_name == "explain" or _has_asset(instance, run, prefixes)]
        if going := next((run for run in runs if run.status == dg.DagsterRunStatus.STARTED), None):
            raise UserError(f"The run {going.run_id} is at work on {name}. Let it end, or terminate it in the UI.")
        if keys:
            instance.wipe_assets(keys)
        for run in runs:
            instance.delete_run(run.run_id)
        kept = {run.run_id for run in instance.get_runs()}
        snapshots = [
            key for run in instance.get_runs() for key in (run.job_snapshot_id, run.execution_plan_snapshot_id)
        ]
    # Dagster leaves a deleted run's file, checks and snapshots, and SQLite leaves deleted rows in its free pages.
    for path in databases(dagster_home(data)):
        if path.parent.name == "runs" and path.stem not in {*kept, "index"}:
            for file in path.parent.glob(f"{path.name}*"):
                file.unlink()
        elif path.stem not in kept:
            _scrub(path, prefixes, kept, snapshots)


def _has_asset(instance: dg.DagsterInstance, run: dg.DagsterRun, prefixes: list[list[str]]) -> bool:
    planned = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED)
    keys = (logged.dagster_event.asset_key for logged in planned if logged.dagster_event)
    return any(key and list(key.path[:-1]) in prefixes for key in keys)


def _scrub(path: Path, prefixes: list[list[str]], runs: set[str], snapshots: list[str | None]) -> None:
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
        tables = {table for (table,) in database.execute("SELECT name FROM sqlite_master")}
        if "asset_keys" in tables:
            ours = "json_remove(asset_key, '$[#-1]') IN (json(?), json(?))"
            for table in ("asset_keys", "asset_check_executions", "asset_event_tags", "event_logs"):
                database.execute(f"DELETE FROM {table} WHERE {ours}", list(map(json.dumps, prefixes)))
            unknown = "run_id != '' AND run_id NOT IN (SELECT value FROM json_each(?))"
            database.execute(f"DELETE FROM event_logs WHERE {unknown}", [json.dumps(list(runs))])
        if "snapshots" in tables:
            unused = "snapshot_id NOT IN (SELECT value FROM json_each(?) WHERE value NOT NULL)"
            database.execute(f"DELETE FROM snapshots WHERE {unused}", [json.dumps(snapshots)])
            database.execute("DELETE FROM run_tags WHERE run_id NOT IN (SELECT run_id FROM runs)")
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
