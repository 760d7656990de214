"""The backports asked for on each pull request. This record alone makes a pull request a backport."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from app.domain.backport import Backport, BackportState
from app.domain.jobs import JobKind
from app.domain.pull import PullRef, PullRequest, PullState, RepositoryRef
from app.store import jobs
from app.store.tables import backports, pulls


def of_original(connection: Connection, original: PullRef) -> list[Backport]:
    """Oldest first. A branch has more than one where an earlier one came to nothing."""
    return _load(connection, backports.c.original == original.key)


def of_pull(connection: Connection, ref: PullRef) -> Backport | None:
    place = (backports.c.repository == ref.repository.key, backports.c.number == ref.number)
    return next(iter(_load(connection, *place)), None)


def being_opened(connection: Connection, repository: RepositoryRef) -> list[Backport]:
    unnumbered = (backports.c.state == BackportState.OPENING, backports.c.sent_at.is_not(None))
    return _load(connection, backports.c.repository == repository.key, *unnumbered)


def add(connection: Connection, original: PullRef, targets: Iterable[str], asked_by: str) -> None:
    shared = {
        "original": original.key,
        "repository": original.repository.key,
        "asked_by": asked_by,
        "state": BackportState.ASKED,
    }
    for target in targets:
        connection.execute(insert(backports).values(shared | {"target": target}))
    jobs.wake(connection, JobKind.BACKPORT, original.key)


def withdraw(connection: Connection, original: PullRef, targets: Collection[str]) -> set[str]:
    """Forgets those for which nothing has been pushed, and returns their targets."""
    unpushed = (backports.c.target.in_(targets), backports.c.branch.is_(None))
    gone = delete(backports).where(backports.c.original == original.key, *unpushed)
    jobs.wake(connection, JobKind.BACKPORT, original.key)
    return set(connection.scalars(gone.returning(backports.c.target)))


def change(connection: Connection, item: Backport, **columns: Any) -> Backport | None:
    """None if it has been withdrawn, or has moved on, since it was read."""
    unchanged = (
        backports.c.id == item.id,
        backports.c.target == item.target,
        backports.c.state == item.state,
    )
    changed = connection.execute(update(backports).where(*unchanged).values(columns)).rowcount
    return replace(item, **columns) if changed else None


def note_state(connection: Connection, pull: PullRequest) -> None:
    """Both an original and a backport have work to do when they merge or close."""
    if of_original(connection, pull.ref):
        jobs.wake(connection, JobKind.BACKPORT, pull.ref.key)
    if (item := of_pull(connection, pull.ref)) and item.state != pull.state.value:
        change(connection, item, state=BackportState(pull.state))
        jobs.wake(connection, JobKind.BACKPORT, item.original.key)


def merges_beside(connection: Connection, pull: PullRequest) -> set[str]:
    """The commits that other pull requests left on its target while it was open."""
    found = select(pulls.c.pull).where(
        pulls.c.repository == pull.ref.repository.key,
        pulls.c.state == PullState.MERGED,
        pulls.c.target == pull.target,
        pulls.c.updated_at >= pull.created_at,
        pulls.c.opened_at <= pull.updated_at,
    )
    return {other.merge_commit for other in connection.scalars(found) if other.merge_commit}


def _load(connection: Connection, *conditions: ColumnElement[bool]) -> list[Backport]:
    columns = (column for column in backports.c if column is not backports.c.repository)
    rows = connection.execute(select(*columns).where(*conditions).order_by(backports.c.id))
    return [_backport(**row._mapping) for row in rows]


def _backport(original: str, state: str, **columns: Any) -> Backport:
    return Backport(original=PullRef.from_key(original), state=BackportState(state), **columns)
