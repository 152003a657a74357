"""Completions on disk, in one SQLite file that can be copied to another machine."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.request import Completion, ModelError, Request

CACHE_FILE = "replies-v1.sqlite"
_LOCK_SECONDS = 120
_TABLE = """CREATE TABLE IF NOT EXISTS replies (
    key TEXT PRIMARY KEY, text TEXT NOT NULL, finish TEXT NOT NULL, prompt_tokens INTEGER, reply_tokens INTEGER
) WITHOUT ROWID"""


def cache_key(settings: ModelSettings, request: Request) -> str:
    # Fields at their default are left out, so that adding one to Request keeps every cache valid.
    defaults = Request._field_defaults
    asked = {name: value for name, value in request._asdict().items() if (name, value) not in defaults.items()}
    if request.prompt_format:
        asked["prompt_format"] = request.prompt_format.model_dump(mode="json", exclude_defaults=True)
    return hashlib.sha256(json.dumps([settings.reply_settings, asked]).encode()).hexdigest()


class ReplyCache:
    """SQLite's default journal survives a kill, works on shared disks and leaves nothing else to copy."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / CACHE_FILE

    def read(self, keys: Iterable[str]) -> dict[str, Completion]:
        if not self.path.exists():
            return {}
        with self._transaction() as database:
            return _select(database, keys)

    def add(self, completions: Mapping[str, Completion]) -> dict[str, Completion]:
        """Store them, and return what is stored: of two builds that ask at once, both go on with the first reply."""
        rows = [(key, text.encode(errors="replace").decode(), *rest) for key, (text, *rest) in completions.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?, ?)", rows)
            return _select(database, completions)

    def remove(self, keys: Iterable[str]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM replies WHERE key = ?", [(key,) for key in keys])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_LOCK_SECONDS)) as database, database:
                database.execute(_TABLE)
                yield database
        except (sqlite3.OperationalError, OSError) as error:
            raise ModelError(f"Cannot use the reply cache {self.path}: {error}. Check its folder and disk.") from None
        except sqlite3.DatabaseError as error:
            raise ModelError(f"The reply cache {self.path} is damaged: {error}. Copy it again, or delete it.") from None


def _select(database: sqlite3.Connection, keys: Iterable[str]) -> dict[str, Completion]:
    rows = database.execute(
        "SELECT * FROM replies WHERE key IN (SELECT value FROM json_each(?))", [json.dumps(list(keys))]
    )
    return {key: Completion(*fields) for key, *fields in rows}
