"""Results kept on disk by blob id, so that a push redoes only what it changed."""

import hashlib
import pickle
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

KEEP_SECONDS = 7 * 24 * 3600
MAX_VALUE_BYTES = 4 * 1024 * 1024

Value = TypeVar("Value")


class Cache:
    """Only ever a short cut: when the folder cannot be read or written, the work is done again."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._unsaved: dict[bytes, bytes] = {}

    def get(self, key: tuple[object, ...], compute: Callable[[], Value]) -> Value:
        """`key` names the computation and all that it depends on, such as `("symbols", path, blob)`."""
        digest = hashlib.sha256(repr((_code_version(), key)).encode()).digest()
        if stored := self._unsaved.get(digest) or self._load(digest):
            value: Value = pickle.loads(stored)
            return value
        value = compute()
        if len(stored := pickle.dumps(value)) <= MAX_VALUE_BYTES:
            self._unsaved[digest] = stored
        return value

    def save(self) -> None:
        if self._unsaved and self._database:
            now = time.time()
            with suppress(sqlite3.Error), self._database as database:
                database.execute("DELETE FROM results WHERE written < ?", (now - KEEP_SECONDS,))
                rows = ((key, now, value) for key, value in self._unsaved.items())
                database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
        self._unsaved.clear()

    def _load(self, digest: bytes) -> bytes | None:
        with suppress(sqlite3.Error):
            if self._database:
                for (value,) in self._database.execute("SELECT value FROM results WHERE key = ?", (digest,)):
                    return bytes(value)
        return None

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


@cache
def _code_version() -> str:
    """Any edit or upgrade of the reviewer makes the old results unreachable."""
    stats = (path.stat() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(repr([(stat.st_size, stat.st_mtime_ns) for stat in stats]).encode()).hexdigest()
