"""The connection to SQLite or PostgreSQL."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, create_engine, event, inspect
from sqlalchemy.exc import DatabaseError, InterfaceError, OperationalError

from app.domain.errors import Unavailable
from app.store import jobs

SQLITE_FILE = "menshen.db"


class DatabaseDown(Unavailable):
    pass


class Database:
    def __init__(self, url: str | None, data_dir: Path) -> None:
        self._one_writer: AbstractContextManager[Any]
        if url:
            self.engine = create_engine(
                url,
                hide_parameters=True,
                pool_pre_ping=True,
                max_overflow=20,
                connect_args={"connect_timeout": 3},
            )
            self._one_writer = nullcontext()
        else:
            data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.engine = create_engine(
                f"sqlite:///{data_dir / SQLITE_FILE}",
                hide_parameters=True,
                max_overflow=-1,
                connect_args={"timeout": 30, "isolation_level": None},
            )
            event.listen(self.engine, "connect", _make_durable)
            # SQLite's own waiting is a loop of sleeps, which is slow and unfair between threads.
            self._one_writer = threading.Lock()
        self._is_sqlite = not url
        # Called after a transaction that made work due.
        self.on_due: Callable[[], None] = lambda: None

    def has_schema(self) -> bool:
        """False too for a file that is no database."""
        with suppress(DatabaseError), self.read() as connection:
            return inspect(connection).has_table("alembic_version")
        return False

    @contextmanager
    def read(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (OperationalError, InterfaceError) as error:
            raise DatabaseDown(f"the database failed: {str(error.orig).splitlines()[0]}") from None

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Never open another inside it, nor call the forge."""
        with self._one_writer, self.read() as connection, connection.begin():
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            with jobs.transaction(connection) as woken:
                yield connection
        if woken:
            self.on_due()


def _make_durable(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
