"""Pending work: the one mechanism behind events, retries, deadlines and the sweep."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    and_,
    case,
    delete,
    func,
    literal,
    or_,
    select,
    tuple_,
    update,
)

from app.domain.errors import MenshenError
from app.domain.jobs import JobKind
from app.store.columns import Moment
from app.store.tables import jobs, workers
from app.store.upsert import insert_into, insert_new, upsert

# A worker renews its leases as long as it lives, so this is how long a dead one's work lies idle.
LEASE = timedelta(seconds=15)
# Sending again makes up for a broker that has lost its messages.
RESEND_AFTER = timedelta(seconds=10)
BATCH = 100
# After the last of these, the work is set aside until something wakes it.
RETRY_SECONDS = (1, 2, 4, 8, 15, 15, 30, 30)

SET_ASIDE = and_(jobs.c.due_at.is_(None), jobs.c.lease.is_(None))


class LeaseLost(MenshenError):
    pass


@dataclass(frozen=True)
class Lease:
    kind: JobKind
    key: str
    token: str
    attempt: int

    @property
    def crashed_too_often(self) -> bool:
        """An ordinary failure would have set it aside, and started the count again, before this."""
        return self.attempt > len(RETRY_SECONDS) + 1

    @property
    def row(self) -> ColumnElement[bool]:
        return and_(jobs.c.kind == self.kind, jobs.c.key == self.key, jobs.c.lease == self.token)


current_lease: ContextVar[Lease | None] = ContextVar("lease", default=None)


def wake(connection: Connection, kind: JobKind, key: str, at: datetime | None = None) -> None:
    """Makes the job due, now or by `at`. If it is running, it runs once more."""
    woken, due = connection.info["woken"], at or datetime.now(UTC)
    woken[kind, key] = min(due, woken.get((kind, key), due))


@contextmanager
def transaction(connection: Connection) -> Iterator[dict[tuple[JobKind, str], datetime]]:
    """Wraps every write. A worker that has lost its lease, and so may have a successor, writes nothing."""
    lease = current_lease.get()
    if lease and connection.scalar(select(jobs.c.key).where(lease.row)) is None:
        raise LeaseLost(f"another worker has taken over {lease.kind} {lease.key}")
    woken = connection.info["woken"] = {}
    yield woken
    if woken:
        # Last and in order, so that two transactions never wait for each other's rows.
        rows = [{"kind": kind, "key": key, "due_at": at} for (kind, key), at in sorted(woken.items())]
        connection.execute(_wake(connection.dialect.name), rows)


def next_due(connection: Connection, now: datetime) -> datetime | None:
    """When `take_due` will next have something, as far as due times tell."""
    if connection.scalar(select(jobs.c.key).where(_sendable(now)).limit(1)) is not None:
        return now
    soonest: datetime | None = connection.scalar(select(func.min(jobs.c.due_at)).where(jobs.c.due_at > now))
    return soonest


def take_due(connection: Connection, now: datetime) -> list[tuple[JobKind, str]]:
    """Marks due jobs as sent, for the caller to hand to Celery."""
    order = (jobs.c.sent_at.asc().nulls_first(), jobs.c.due_at)
    due = select(jobs.c.kind, jobs.c.key).where(_sendable(now)).order_by(*order).limit(BATCH)
    taken = [(JobKind(kind), key) for kind, key in connection.execute(due.with_for_update(skip_locked=True))]
    if taken:
        connection.execute(update(jobs).where(tuple_(jobs.c.kind, jobs.c.key).in_(taken)).values(sent_at=now))
    return taken


def claim(connection: Connection, kind: JobKind, key: str, now: datetime) -> Lease | None:
    """None for a message that is a repeat, or early. An attempt counts from here, so that a crash counts."""
    return _lease(connection, kind, key, now, _runnable(now), due_at=None, attempts=jobs.c.attempts + 1)


def borrow(connection: Connection, kind: JobKind, key: str, now: datetime) -> Lease | None:
    """Takes a job's lease whether it is due or not, to keep its own runs away for a while."""
    insert_new(connection, jobs, {"kind": kind, "key": key})
    return _lease(connection, kind, key, now, jobs.c.lease.is_(None))


def renew(connection: Connection, worker: str, leases: Collection[Lease], now: datetime) -> None:
    upsert(connection, workers, {"name": worker, "seen_at": now})
    for lease in sorted(leases, key=lambda lease: (lease.kind, lease.key)):
        connection.execute(update(jobs).where(lease.row).values(lease_until=now + LEASE))


def finish(connection: Connection, lease: Lease) -> None:
    _release(connection, lease, None, attempts=0, error=None)
    connection.execute(
        delete(jobs).where(
            jobs.c.kind == lease.kind, jobs.c.key == lease.key, SET_ASIDE, jobs.c.error.is_(None)
        )
    )


def postpone(connection: Connection, lease: Lease, until: datetime) -> None:
    _release(connection, lease, until, attempts=max(0, lease.attempt - 1))


def fail(connection: Connection, lease: Lease, error: str, now: datetime) -> bool:
    """Returns whether the job has been set aside."""
    delay = RETRY_SECONDS[lease.attempt - 1 : lease.attempt]
    if delay:
        _release(connection, lease, now + timedelta(seconds=delay[0]), error=error[:2000])
    else:
        _release(connection, lease, None, error=error[:2000], attempts=0)
    return not delay


def exists(connection: Connection, kind: JobKind, key: str) -> bool:
    return (
        connection.execute(select(jobs.c.key).where(jobs.c.kind == kind, jobs.c.key == key)).first()
        is not None
    )


def has_failed(connection: Connection, kind: JobKind, key: str) -> bool:
    """Whether its last run did."""
    return connection.scalar(select(jobs.c.error).where(jobs.c.kind == kind, jobs.c.key == key)) is not None


def retry_set_aside(connection: Connection, key_prefix: str) -> None:
    found = select(jobs.c.kind, jobs.c.key).where(
        SET_ASIDE, jobs.c.key.startswith(key_prefix, autoescape=True)
    )
    for kind, key in connection.execute(found).all():
        wake(connection, JobKind(kind), key)


def _runnable(now: datetime) -> ColumnElement[bool]:
    return or_(and_(jobs.c.lease.is_(None), jobs.c.due_at <= now), jobs.c.lease_until < now)


def _sendable(now: datetime) -> ColumnElement[bool]:
    return and_(_runnable(now), or_(jobs.c.sent_at.is_(None), jobs.c.sent_at < now - RESEND_AFTER))


def _lease(
    connection: Connection, kind: JobKind, key: str, now: datetime, free: ColumnElement[bool], **values: Any
) -> Lease | None:
    token = secrets.token_hex(8)
    attempt = connection.scalar(
        update(jobs)
        .where(jobs.c.kind == kind, jobs.c.key == key, free)
        .values(lease=token, lease_until=now + LEASE, sent_at=None, **values)
        .returning(jobs.c.attempts)
    )
    return None if attempt is None else Lease(kind, key, token, attempt)


def _release(connection: Connection, lease: Lease, due_at: datetime | None, **values: Any) -> None:
    if due_at:
        values["due_at"] = _sooner(literal(due_at, Moment()))
    connection.execute(update(jobs).where(lease.row).values(lease=None, lease_until=None, **values))


def _sooner(other: ColumnElement[datetime]) -> ColumnElement[datetime]:
    return case((jobs.c.due_at < other, jobs.c.due_at), else_=other)


@cache
def _wake(dialect: str) -> Executable:
    statement = insert_into(dialect, jobs)
    changes = {"due_at": _sooner(statement.excluded.due_at)}
    return statement.on_conflict_do_update(index_elements=["kind", "key"], set_=changes)
