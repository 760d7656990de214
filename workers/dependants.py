"""Waking the pull requests that wait for one which has merged, closed, or changed what it waits for."""

from collections import defaultdict

from app.domain.jobs import JobKind
from app.gate.order import routes_from
from app.service.runtime import Runtime
from app.store import dependencies, jobs


def run(runtime: Runtime, key: str) -> None:
    with runtime.database.read() as connection:
        edges = dependencies.everything(connection)
    waiting_for = defaultdict(list)
    for ref, needs in edges.items():
        for needed in needs:
            waiting_for[needed].append(ref.key.lower())
    # Not only its neighbours: every member of a cycle reports it.
    reached = routes_from(key.lower(), waiting_for)
    if stale := [ref for ref in edges if ref.key.lower() in reached and ref.key != key]:
        with runtime.database.write() as connection:
            for ref in stale:
                jobs.wake(connection, JobKind.RECONCILE, ref.key)
