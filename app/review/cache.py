"""Results kept on disk by blob id, so that a push redoes only what it changed."""

import hashlib
import pickle
import sqlite3
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

KEEP_SECONDS = 7 * 24 * 3600
MAX_VALUE_BYTES = 4 * 1024 * 1024

Value = TypeVar("Value")


class Cache:
    """Only ever a short cut: when the folder cannot be read or written, the work is done again."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._subjects: dict[Hashable, dict[str, Any]] = {}
        self._unsaved: set[Hashable] = set()

    def get(self, name: str, subject: Hashable, compute: Callable[[], Value]) -> Value:
        """`subject` is all that the result depends on. The many results for one are stored together."""
        if (results := self._subjects.get(subject)) is None:
            results = self._subjects[subject] = self._load(subject)
        if name not in results:
            results[name] = compute()
            self._unsaved.add(subject)
        value: Value = results[name]
        return value

    def save(self) -> None:
        if self._unsaved and self._database:
            now = time.time()
            rows = ((_digest(each), now, pickle.dumps(self._subjects[each])) for each in self._unsaved)
            with suppress(sqlite3.Error), self._database as database:
                database.execute("DELETE FROM results WHERE written < ?", (now - KEEP_SECONDS,))
                small = (row for row in rows if len(row[2]) <= MAX_VALUE_BYTES)
                database.executemany("REPLACE INTO results VALUES (?, ?, ?)", small)
        self._unsaved.clear()

    def _load(self, subject: Hashable) -> dict[str, Any]:
        with suppress(sqlite3.Error):
            if self._database:
                query = "SELECT value FROM results WHERE key = ?"
                for (value,) in self._database.execute(query, (_digest(subject),)):
                    return dict(pickle.loads(value))
        return {}

    @cached_property
    def _database(self) -> sqlite3.Connection | None:
        try:
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = sqlite3.connect(self.directory / "results.sqlite", timeout=1)
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, written REAL, value BLOB);"
                "CREATE INDEX IF NOT EXISTS results_by_age ON results (written);"
            )
        except (OSError, sqlite3.Error):
            return None
        return database


def _digest(subject: Hashable) -> bytes:
    return hashlib.sha256(repr((_code_version(), subject)).encode()).digest()


@cache
def _code_version() -> str:
    """Any edit or upgrade of the reviewer makes the old results unreachable."""
    stats = (path.stat() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(repr([(stat.st_size, stat.st_mtime_ns) for stat in stats]).encode()).hexdigest()
