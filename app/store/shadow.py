"""Where Menshen, watching in shadow mode, differs from the robot that keeps the gate."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Text, func, select, type_coerce

from app.domain.pull import PullRef
from app.domain.text import Message
from app.domain.verdict import Awaited
from app.store import pull_lists
from app.store.pull_lists import OPEN, Listed
from app.store.tables import OVERRULED, audit, pulls


@dataclass(frozen=True)
class OutsideMerge:
    ref: PullRef
    title: str
    at: datetime
    merged_by: str
    unmet: tuple[Message, ...]


def count_merges(connection: Connection, repository: str, since: datetime) -> tuple[int, int]:
    """Those that we would have made too, and those that we would have refused."""
    counted = select(func.count()).where(_watched(repository, since))
    merged = connection.execute(counted.where(audit.c.action == "merged_outside")).scalar_one()
    refused = connection.execute(counted.where(OVERRULED)).scalar_one()
    return max(0, merged - refused), refused


def refused_merges(
    connection: Connection, repository: str, since: datetime, limit: int, offset: int
) -> list[OutsideMerge]:
    found = (
        select(audit.c.pull, pulls.c.title, audit.c.at, audit.c.actor, audit.c.reasons)
        .join_from(audit, pulls, pulls.c.key == audit.c.pull)
        .where(_watched(repository, since), OVERRULED)
        .order_by(audit.c.at.desc(), audit.c.id.desc())
    )
    rows = connection.execute(found.limit(limit).offset(offset))
    return [OutsideMerge(PullRef.from_key(key), *rest) for key, *rest in rows]


def ready_but_open(connection: Connection, repository: str) -> list[Listed]:
    found = pull_lists.find(connection, [repository], OPEN, pulls.c.awaited == Awaited.MERGE, limit=5000)
    return [item for item in found if item.verdict and item.verdict.ready]


def with_lost_votes(connection: Connection, repository: str) -> list[Listed]:
    # Saves parsing every verdict. Inside a JSON string these quotes would be escaped.
    some_lost = type_coerce(pulls.c.verdict, Text).contains('"discounted":[{')
    return pull_lists.find(connection, [repository], OPEN, some_lost, limit=5000)


def _watched(repository: str, since: datetime) -> ColumnElement[bool]:
    return (audit.c.repository == repository) & (audit.c.at >= since)
