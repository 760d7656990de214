"""Who did what, to which commit, and why. Rows are only ever added."""

from collections.abc import Collection
from datetime import UTC, datetime

from sqlalchemy import Connection, func, insert, select

from app.domain.pull import PullRef, RepositoryRef
from app.domain.verdict import AuditRecord
from app.store.tables import audit

REVIEW_REQUESTED = "review_requested"


def add(connection: Connection, subject: PullRef | RepositoryRef | None, *records: AuditRecord) -> None:
    repository = subject.repository if isinstance(subject, PullRef) else subject
    place = {
        "at": datetime.now(UTC),
        "repository": repository.key if repository else "",
        "pull": subject.key if isinstance(subject, PullRef) else None,
    }
    if records:
        connection.execute(insert(audit), [place | vars(record) for record in records])


def count_by_actor(
    connection: Connection, action: str, actors: Collection[str], since: datetime
) -> dict[str, int]:
    found = select(audit.c.actor, func.count()).where(
        audit.c.actor.in_(actors), audit.c.action == action, audit.c.at >= since
    )
    return {row[0]: row[1] for row in connection.execute(found.group_by(audit.c.actor))} if actors else {}


def count(connection: Connection, ref: PullRef, action: str) -> int:
    found = select(func.count()).where(audit.c.pull == ref.key, audit.c.action == action)
    return connection.scalar(found) or 0


def count_by_action(connection: Connection, actions: Collection[str]) -> dict[str, int]:
    found = select(audit.c.action, func.count()).where(audit.c.action.in_(actions)).group_by(audit.c.action)
    return {row[0]: row[1] for row in connection.execute(found)}


def happened_since(connection: Connection, ref: PullRef, action: str, since: datetime) -> bool:
    found = select(audit.c.id).where(audit.c.pull == ref.key, audit.c.action == action, audit.c.at >= since)
    return connection.execute(found.limit(1)).first() is not None
