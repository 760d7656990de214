"""Pull requests, their verdicts and their conversations."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select, update

from app.domain.facts import Remark
from app.domain.jobs import JobKind
from app.domain.memory import Memory
from app.domain.pull import PullRef, PullRequest, PullState, RepositoryRef
from app.domain.verdict import Verdict
from app.store import jobs
from app.store.tables import pulls, remarks, wanted_votes
from app.store.upsert import insert_new, upsert

# Open, and taken up.
ACTIVE = (pulls.c.state == PullState.OPEN) & pulls.c.verdict.is_not(None)


@dataclass(frozen=True)
class StoredPull:
    pull: PullRequest
    memory: Memory
    base: str | None
    verdict: Verdict | None


def load(connection: Connection, ref: PullRef) -> StoredPull | None:
    found = select(pulls.c.pull, pulls.c.memory, pulls.c.base, pulls.c.verdict).where(pulls.c.key == ref.key)
    row = connection.execute(found).first()
    return StoredPull(*row) if row else None


def save(connection: Connection, pull: PullRequest, memory: Memory, **columns: Any) -> None:
    upsert(connection, pulls, _row(pull, memory) | columns)


def change_memory(connection: Connection, ref: PullRef, **changes: Any) -> Memory:
    """For the holder of the pull request's lease."""
    stored: Memory = connection.execute(select(pulls.c.memory).where(pulls.c.key == ref.key)).scalar_one()
    memory = replace(stored, **changes)
    connection.execute(update(pulls).where(pulls.c.key == ref.key).values(memory=memory))
    return memory


def save_first_sightings(connection: Connection, sightings: Iterable[tuple[PullRequest, Memory]]) -> None:
    insert_new(connection, pulls, *(_row(pull, memory) for pull, memory in sightings))


def save_wanted_voters(connection: Connection, ref: PullRef, logins: Iterable[str]) -> None:
    connection.execute(delete(wanted_votes).where(wanted_votes.c.pull == ref.key))
    insert_new(connection, wanted_votes, *({"pull": ref.key, "login": login} for login in logins))


def load_remarks(connection: Connection, ref: PullRef) -> dict[str, Remark]:
    found = select(remarks.c.id, remarks.c.remark).where(remarks.c.pull == ref.key)
    return {row.id: row.remark for row in connection.execute(found)}


def save_remarks(connection: Connection, ref: PullRef, changed: Iterable[Remark]) -> None:
    upsert(
        connection, remarks, *({"pull": ref.key, "id": item.comment.id, "remark": item} for item in changed)
    )


def has_earlier(connection: Connection, pull: PullRequest) -> bool:
    found = select(pulls.c.key).where(
        pulls.c.repository == pull.ref.repository.key,
        pulls.c.author == pull.author,
        pulls.c.number < pull.ref.number,
    )
    return connection.execute(found.limit(1)).first() is not None


def active(connection: Connection, *conditions: ColumnElement[bool]) -> list[PullRef]:
    return [
        PullRef.from_key(key) for key in connection.scalars(select(pulls.c.key).where(ACTIVE, *conditions))
    ]


def with_head(connection: Connection, repository: RepositoryRef, head: str) -> list[PullRef]:
    """Not only active ones: the first look may be under way, and have read the checks already."""
    found = select(pulls.c.key).where(
        pulls.c.head == head, pulls.c.repository == repository.key, pulls.c.state == PullState.OPEN
    )
    return [PullRef.from_key(key) for key in connection.scalars(found)]


def judged_against(
    connection: Connection, repository: RepositoryRef
) -> dict[tuple[str, str], list[tuple[PullRef, bool]]]:
    """Active pull requests by their target and its tip at the time, each with its `follows_target`."""
    groups = defaultdict(list)
    found = select(pulls.c.pull, pulls.c.follows_target).where(ACTIVE, pulls.c.repository == repository.key)
    for pull, follows_target in connection.execute(found):
        groups[pull.target, pull.target_head].append((pull.ref, follows_target))
    return groups


def wake_active(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    for ref in active(connection, *conditions):
        jobs.wake(connection, JobKind.RECONCILE, ref.key)


def branch_key(repository: RepositoryRef, branch: str) -> str:
    """The key of a branch's merge job. Neither part can hold a space."""
    return f"{repository.key} {branch}"


def queue_merge(connection: Connection, pull: PullRequest, at: datetime | None) -> None:
    """None takes it out of the queue."""
    connection.execute(update(pulls).where(pulls.c.key == pull.ref.key).values(merge_at=at))
    if at:
        jobs.wake(connection, JobKind.MERGE, branch_key(pull.ref.repository, pull.target), at)


def is_queued(connection: Connection, ref: PullRef) -> bool:
    return connection.scalar(select(pulls.c.merge_at).where(pulls.c.key == ref.key)) is not None


def merge_queue(connection: Connection, key: str) -> list[tuple[PullRef, datetime]]:
    repository, branch = key.split(" ")
    found = select(pulls.c.key, pulls.c.merge_at).where(
        ACTIVE, pulls.c.repository == repository, pulls.c.target == branch, pulls.c.merge_at.is_not(None)
    )
    return [(PullRef.from_key(pull), at) for pull, at in connection.execute(found.order_by(pulls.c.merge_at))]


def _row(pull: PullRequest, memory: Memory) -> dict[str, Any]:
    return {
        "key": pull.ref.key,
        "repository": pull.ref.repository.key,
        "number": pull.ref.number,
        "title": pull.title,
        "author": pull.author,
        "state": pull.state,
        "head": pull.head,
        "target": pull.target,
        "opened_at": pull.created_at,
        "updated_at": pull.updated_at,
        "pull": pull,
        "memory": memory,
    }
