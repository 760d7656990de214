"""Reading the audit trail, the newest entry first."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from app.domain.pull import PullRef
from app.domain.text import Message
from app.store.tables import audit


@dataclass(frozen=True)
class Entry:
    at: datetime
    repository: str
    actor: str
    action: str
    commit: str
    reasons: tuple[Message, ...]


def of_pull(connection: Connection, ref: PullRef, limit: int, offset: int) -> list[Entry]:
    return _entries(connection, audit.c.pull == ref.key, limit, offset)


def of_actions(connection: Connection, actions: Collection[str], limit: int) -> list[Entry]:
    return _entries(connection, audit.c.action.in_(actions), limit, 0)


def _entries(connection: Connection, which: ColumnElement[bool], limit: int, offset: int) -> list[Entry]:
    # Sorting by an expression keeps PostgreSQL from walking the whole trail in search of a few rows.
    newest = select(audit.c.id).where(which).order_by((audit.c.id + 0).desc()).limit(limit).offset(offset)
    found = select(*(audit.c[name] for name in Entry.__dataclass_fields__)).where(audit.c.id.in_(newest))
    return [Entry(*row) for row in connection.execute(found.order_by(audit.c.id.desc()))]
