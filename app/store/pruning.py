"""What is old enough to forget. The audit trail, the verdicts and the votes are kept for good."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select

from app.domain.pull import PullState, RepositoryRef
from app.store import tokens
from app.store.tables import deliveries, pulls, workers

KEEP_DELIVERIES = timedelta(days=14)
KEEP = timedelta(days=30)
BATCH = 2000


def forget_some_deliveries(connection: Connection, now: datetime) -> bool:
    """One batch, so that webhooks never wait long for the database. Returns whether there may be more."""
    old = select(deliveries.c.id).where(deliveries.c.received_at < now - KEEP_DELIVERIES).limit(BATCH)
    return connection.execute(delete(deliveries).where(deliveries.c.id.in_(old))).rowcount == BATCH


def forget_the_rest(connection: Connection, now: datetime) -> None:
    connection.execute(delete(workers).where(workers.c.seen_at < now - timedelta(days=1)))
    tokens.forget_answers(connection, now - KEEP)


def long_closed(connection: Connection, repository: RepositoryRef, now: datetime) -> set[int]:
    found = select(pulls.c.number).where(
        pulls.c.repository == repository.key, pulls.c.state != PullState.OPEN, pulls.c.updated_at < now - KEEP
    )
    return set(connection.scalars(found))
