"""Completions on disk, in one SQLite file that can be copied to another machine."""

import hashlib
import json
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.request import Completion, ModelError, Request

CACHE_FILE = "replies-v1.sqlite"
SERVER_CACHES = "servers"
"""The folder beside it in which `evaluate` keeps a cache for each served model."""
_LOCK_SECONDS = 120
# The first release had only `replies`. Deleted text is overwritten, since it may be personal data.
_SETUP = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS replies (
    key TEXT PRIMARY KEY, text TEXT NOT NULL, finish TEXT NOT NULL, prompt_tokens INTEGER, reply_tokens INTEGER
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS used_by (key TEXT, benchmark TEXT, PRIMARY KEY (key, benchmark)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sightings (
    model TEXT, scope TEXT, fingerprint TEXT, place TEXT, stamp TEXT, UNIQUE (model, scope, place)
);
"""


class Sighting(NamedTuple):
    """Weights that were seen under a model's name."""

    scope: str
    """Part of the cache key. Empty for the first weights seen under a name, so that keys of 0.1.0 stay valid."""
    fingerprint: str
    place: str
    """A hash of the endpoints."""
    stamp: str
    """A hash of what is cheap to look at again: a server's listing, or the files' sizes and times."""


def cache_key(settings: ModelSettings, request: Request, scope: str = "") -> str:
    # Fields at their default are left out, so that adding one to Request keeps every cache valid.
    defaults = Request._field_defaults
    asked = {name: value for name, value in request._asdict().items() if (name, value) not in defaults.items()}
    if request.prompt_format:
        asked["prompt_format"] = request.prompt_format.model_dump(mode="json", exclude_defaults=True)
    parts = [settings.reply_settings, asked, *filter(None, [scope])]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class ReplyCache:
    """SQLite's default journal survives a kill, works on shared disks and leaves nothing else to copy."""

    def __init__(self, folder: Path, benchmark: str | None = None) -> None:
        self.path = folder / CACHE_FILE
        self.benchmark = benchmark
        """Recorded as a user of each reply that is read or added, so that its text can be removed."""

    def read(self, keys: Iterable[str]) -> dict[str, Completion]:
        if not self.path.exists():
            return {}
        with self._transaction() as database:
            return self._select(database, keys)

    def add(self, completions: Mapping[str, Completion]) -> dict[str, Completion]:
        """Store them, and return what is stored: of two builds that ask at once, both go on with the first reply."""
        rows = [(key, text.encode(errors="replace").decode(), *rest) for key, (text, *rest) in completions.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?)", rows)
            return self._select(database, completions)

    def remove(self, keys: Iterable[str]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM replies WHERE key = ?", [(key,) for key in keys])

    def remove_benchmark(self, name: str, unowned: bool = False) -> int:
        """Delete the replies that no other benchmark used, and count them. Those of the first release are `unowned`."""
        removed = 0
        for folder in self.path.parent.glob(f"{SERVER_CACHES}/*/"):
            served = ReplyCache(folder)
            removed += served.remove_benchmark(name, unowned)
            # The folder also holds replies to probes, which are a benchmark's questions.
            if served.is_empty():
                shutil.rmtree(folder)
        if not self.path.exists():
            return removed
        with self._transaction() as database:
            removed += database.execute(
                """DELETE FROM replies WHERE (:unowned OR key IN (SELECT key FROM used_by WHERE benchmark = :name))
                AND key NOT IN (SELECT key FROM used_by WHERE benchmark != :name)""",
                {"name": name, "unowned": unowned},
            ).rowcount
            database.execute("DELETE FROM used_by WHERE benchmark = ?", [name])
            database.commit()
            # Free pages may hold text that an earlier version deleted.
            database.execute("VACUUM")
        return removed

    def count_unowned(self) -> int:
        own = 0
        if self.path.exists():
            with self._transaction() as database:
                (own,) = database.execute(
                    "SELECT count(*) FROM replies WHERE key NOT IN (SELECT key FROM used_by)"
                ).fetchone()
        return own + sum(ReplyCache(folder).count_unowned() for folder in self.path.parent.glob(f"{SERVER_CACHES}/*/"))

    def is_empty(self) -> bool:
        with self._transaction() as database:
            return database.execute("SELECT 1 FROM replies").fetchone() is None

    def sightings(self, model: str) -> list[Sighting]:
        """The latest first."""
        if not self.path.exists():
            return []
        with self._transaction() as database:
            return _sightings(database, model)

    def add_sighting(self, model: str, identify: Callable[[list[Sighting]], Sighting]) -> Sighting:
        """`identify` gets the earlier ones under a lock, so that two builds cannot give two models one id."""
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            found = identify(_sightings(database, model))
            database.execute("INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?)", [model, *found])
        return found

    def _select(self, database: sqlite3.Connection, keys: Iterable[str]) -> dict[str, Completion]:
        query = "SELECT * FROM replies WHERE key IN (SELECT value FROM json_each(?))"
        found = {key: Completion(*fields) for key, *fields in database.execute(query, [json.dumps(list(keys))])}
        if self.benchmark:
            database.executemany("INSERT OR IGNORE INTO used_by VALUES (?, ?)", [(k, self.benchmark) for k in found])
        return found

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_LOCK_SECONDS)) as database, database:
                database.executescript(_SETUP)
                yield database
        except (sqlite3.OperationalError, OSError) as error:
            raise ModelError(f"Cannot use the reply cache {self.path}: {error}. Check its folder and disk.") from None
        except sqlite3.DatabaseError as error:
            raise ModelError(f"The reply cache {self.path} is damaged: {error}. Copy it again, or delete it.") from None


def _sightings(database: sqlite3.Connection, model: str) -> list[Sighting]:
    query = "SELECT scope, fingerprint, place, stamp FROM sightings WHERE model = ? ORDER BY rowid DESC"
    return [Sighting(*row) for row in database.execute(query, [model])]
