"""Webhooks, and what the sweep found."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from sqlalchemy import Connection, Executable, select, update

from app.domain.event import Event
from app.domain.pull import PullRef, RepositoryRef
from app.store.tables import deliveries
from app.store.upsert import insert_into


@dataclass(frozen=True)
class Arrival:
    forge: str
    event: Event
    received_at: datetime
    body: bytes | None = None
    # Set for one that needs no look at any pull request.
    outcome: str | None = None

    @property
    def repository(self) -> RepositoryRef:
        return RepositoryRef(self.forge, self.event.repository)

    @property
    def pull(self) -> PullRef | None:
        return None if self.event.number is None else PullRef(self.repository, self.event.number)


@dataclass(frozen=True)
class Pending:
    id: int
    event: Event
    received_at: datetime


def add(connection: Connection, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """Returns those that are not repeats."""
    rows = [
        {
            "forge": arrival.forge,
            "delivery_id": arrival.event.id,
            "repository": arrival.repository.key,
            "pull": arrival.pull.key if arrival.pull else None,
            "event": arrival.event,
            "body": arrival.body,
            "received_at": arrival.received_at,
            "outcome": arrival.outcome,
        }
        for arrival in arrivals
    ]
    new = set(map(tuple, connection.execute(_insert(connection.dialect.name), rows))) if rows else set()
    return [arrival for arrival in arrivals if (arrival.forge, arrival.event.id) in new]


def pending(connection: Connection, ref: PullRef) -> list[Pending]:
    found = select(deliveries.c.id, deliveries.c.event, deliveries.c.received_at).where(
        deliveries.c.pull == ref.key, deliveries.c.outcome.is_(None)
    )
    return [Pending(*row) for row in connection.execute(found.order_by(deliveries.c.id).limit(5000))]


def with_comments(connection: Connection, pulls: Collection[str]) -> set[str]:
    """Those of these pull requests on which a person has written something that is still pending."""
    found = select(deliveries.c.pull, deliveries.c.event).where(
        deliveries.c.pull.in_(pulls), deliveries.c.outcome.is_(None)
    )
    rows = connection.execute(found.limit(5000)) if pulls else ()
    return {pull for pull, event in rows if event.comment and not event.sender_is_bot}


def check_arrived(connection: Connection, repository: RepositoryRef, head: str, since: datetime) -> bool:
    found = select(deliveries.c.event).where(
        deliveries.c.received_at >= since,
        deliveries.c.repository == repository.key,
        deliveries.c.pull.is_(None),
    )
    return any(event.head == head for event in connection.scalars(found))


def close(connection: Connection, taken: Sequence[Pending], outcome: str) -> None:
    if taken:
        ids = [delivery.id for delivery in taken]
        connection.execute(update(deliveries).where(deliveries.c.id.in_(ids)).values(outcome=outcome))


@cache
def _insert(dialect: str) -> Executable:
    statement = insert_into(dialect, deliveries).on_conflict_do_nothing()
    return statement.returning(deliveries.c.forge, deliveries.c.delivery_id)
