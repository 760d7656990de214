"""What the operator looks at: deliveries, pending and failed work, workers and pauses."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from app.domain.event import Event
from app.domain.jobs import JobKind
from app.store import tables
from app.store.jobs import LEASE, SET_ASIDE
from app.store.tables import deliveries, jobs

# The outcome of a delivery that no worker has taken in.
WAITING = "waiting"


@dataclass(frozen=True)
class StoredDelivery:
    id: int
    forge: str
    event: Event
    received_at: datetime
    outcome: str


@dataclass(frozen=True)
class Failure:
    kind: str
    key: str
    error: str
    # It will not be tried again until something wakes it.
    set_aside: bool


@dataclass(frozen=True)
class Queue:
    name: str
    due: int
    running: int
    # How long its oldest due job has waited.
    age_seconds: float


@dataclass(frozen=True)
class Worker:
    name: str
    seen_at: datetime
    alive: bool


@dataclass(frozen=True)
class Pause:
    """An empty repository or branch stands for all of them."""

    repository: str
    branch: str
    reason: str
    paused_by: str
    paused_at: datetime


_DELIVERIES = select(
    deliveries.c.id,
    deliveries.c.forge,
    deliveries.c.event,
    deliveries.c.received_at,
    func.coalesce(deliveries.c.outcome, WAITING),
)


def recent_deliveries(
    connection: Connection, repository: str, outcome: str, limit: int, offset: int
) -> list[StoredDelivery]:
    found = _DELIVERIES.order_by(deliveries.c.id.desc()).limit(limit).offset(offset)
    if repository:
        found = found.where(deliveries.c.repository == repository)
    if outcome:
        found = found.where(deliveries.c.outcome == (None if outcome == WAITING else outcome))
    return [StoredDelivery(*row) for row in connection.execute(found)]


def delivery(connection: Connection, number: int) -> StoredDelivery | None:
    row = connection.execute(_DELIVERIES.where(deliveries.c.id == number)).first()
    return StoredDelivery(*row) if row else None


def delivery_body(connection: Connection, number: int) -> bytes | None:
    body: bytes | None = connection.scalar(select(deliveries.c.body).where(deliveries.c.id == number))
    return body


def failures(connection: Connection, limit: int, key: str | None = None) -> list[Failure]:
    """Those that have been set aside come first."""
    found = select(jobs.c.kind, jobs.c.key, jobs.c.error, SET_ASIDE).where(jobs.c.error.is_not(None))
    if key:
        found = found.where(jobs.c.key == key)
    return [
        Failure(*row) for row in connection.execute(found.order_by(SET_ASIDE.desc(), jobs.c.key).limit(limit))
    ]


def count_failures(connection: Connection) -> int:
    return connection.execute(select(func.count(jobs.c.error))).scalar_one()


def count_set_aside(connection: Connection) -> int:
    return connection.execute(select(func.count(jobs.c.error)).where(SET_ASIDE)).scalar_one()


def rejected_tokens(connection: Connection) -> set[str]:
    """The forges whose latest listing of repositories was answered with 401."""
    found = select(jobs.c.key).where(jobs.c.kind == JobKind.DISCOVER, jobs.c.error.contains(": 401 "))
    return set(connection.scalars(found))


def count_by_awaited(connection: Connection) -> dict[str, int]:
    awaited = tables.pulls.c.awaited
    found = select(awaited, func.count()).where(awaited.is_not(None)).group_by(awaited)
    return {row[0]: row[1] for row in connection.execute(found)}


def queues(connection: Connection, now: datetime) -> list[Queue]:
    due = jobs.c.lease.is_(None) & (jobs.c.due_at <= now)
    figures = (func.count().filter(due), func.count(jobs.c.lease), func.min(jobs.c.due_at).filter(due))
    rows = connection.execute(select(jobs.c.kind, *figures).group_by(jobs.c.kind)).all()
    found = []
    for name in dict.fromkeys(kind.queue for kind in JobKind):
        own = [row for row in rows if JobKind(row.kind).queue == name]
        oldest = min((row[3] for row in own if row[3]), default=now)
        found.append(
            Queue(
                name, sum(row[1] for row in own), sum(row[2] for row in own), (now - oldest).total_seconds()
            )
        )
    return found


def workers(connection: Connection, now: datetime, limit: int = 30) -> list[Worker]:
    found = select(tables.workers.c.name, tables.workers.c.seen_at).order_by(tables.workers.c.seen_at.desc())
    return [Worker(name, at, now - at < LEASE) for name, at in connection.execute(found.limit(limit))]


def pauses(connection: Connection) -> list[Pause]:
    columns = (tables.pauses.c[name] for name in Pause.__dataclass_fields__)
    return [Pause(*row) for row in connection.execute(select(*columns).order_by(tables.pauses.c.paused_at))]
