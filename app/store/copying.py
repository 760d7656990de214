"""Copying everything from one database to another. A backup is such a copy, in a SQLite file."""

from sqlalchemy import Connection, delete, func, insert, select, update

from app.domain.errors import MenshenError
from app.store import pauses, tables
from app.store.database import Database

BATCH = 2000


def back_up(source: Database, target: Database) -> int:
    with source.read() as reading, target.write() as writing:
        return _copy(reading, writing)


def restore(source: Database, target: Database, actor: str) -> int:
    """Holds and pauses may have been made since the backup, so merging waits until somebody has looked."""
    with source.read() as reading, target.write() as writing:
        if writing.execute(select(tables.pulls.c.key).limit(1)).first():
            raise MenshenError("the database already holds pull requests; restore into an empty one")
        rows = _copy(reading, writing)
        writing.execute(
            update(tables.jobs).where(tables.jobs.c.lease.is_not(None)).values(lease_until=func.now())
        )
        pauses.pause(writing, None, pauses.EVERY, actor, "restored from a backup")
    return rows


def _copy(source: Connection, target: Connection) -> int:
    # One snapshot, so that the service can go on running meanwhile.
    if source.dialect.name == "sqlite":
        source.exec_driver_sql("BEGIN")
    else:
        source.execution_options(isolation_level="REPEATABLE READ")
    copied = 0
    for table in tables.metadata.sorted_tables:
        target.execute(delete(table))
        for batch in source.execute(select(table).execution_options(yield_per=BATCH)).mappings().partitions():
            target.execute(insert(table), [dict(row) for row in batch])
            copied += len(batch)
        if (serial := table.autoincrement_column) is not None and target.dialect.name == "postgresql":
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.max(serial))))
    return copied
