"""Which open pull requests wait for which. What is waited for may not exist, so its key is in lower case."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, delete, select

from app.domain.jobs import JobKind
from app.domain.pull import PullRef, PullRequest, PullState
from app.store import jobs
from app.store.tables import dependencies
from app.store.upsert import insert_new


def needed_by(connection: Connection, ref: PullRef) -> set[str]:
    return set(connection.scalars(select(dependencies.c.needs).where(dependencies.c.pull == ref.key)))


def everything(connection: Connection) -> dict[PullRef, set[str]]:
    edges = defaultdict(set)
    for pull, needs in connection.execute(select(dependencies.c.pull, dependencies.c.needs)):
        edges[PullRef.from_key(pull)].add(needs)
    return edges


def save(connection: Connection, ref: PullRef, needs: Collection[str]) -> None:
    """Those that wait for it look again, since a cycle may have been made or broken."""
    connection.execute(delete(dependencies).where(dependencies.c.pull == ref.key))
    insert_new(connection, dependencies, *({"pull": ref.key, "needs": key} for key in needs))
    jobs.wake(connection, JobKind.DEPENDANTS, ref.key)


def note_state(connection: Connection, pull: PullRequest) -> None:
    """The dependants are found by a job, after the commit, so that one being added just now is not missed."""
    if pull.state is PullState.OPEN:
        jobs.wake(connection, JobKind.DEPENDANTS, pull.ref.key)
    else:
        save(connection, pull.ref, ())
