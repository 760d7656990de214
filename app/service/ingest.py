"""Storing events, and making due the work that they call for, in one transaction."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from app.domain.event import EventKind
from app.domain.jobs import JobKind
from app.store import deliveries, jobs, pulls, repositories
from app.store.deliveries import Arrival

ECHO, PASSED_ON = "echo", "passed_on"
_OUR_WRITES = (EventKind.COMMENT, EventKind.REVIEW, EventKind.LABELS)


def ingest(connection: Connection, arrivals: Sequence[Arrival]) -> None:
    logins = {forge: repositories.own_login(connection, forge) for forge in {item.forge for item in arrivals}}
    sorted_out = [replace(item, outcome=_outcome(item, logins[item.forge])) for item in arrivals]
    for arrival in deliveries.add(connection, sorted_out):
        if arrival.outcome != ECHO:
            act_on(connection, arrival)


def act_on(connection: Connection, arrival: Arrival) -> None:
    event = arrival.event
    if arrival.pull:
        jobs.wake(connection, JobKind.RECONCILE, arrival.pull.key)
    elif event.kind is EventKind.PUSH:
        jobs.wake(connection, JobKind.BRANCHES, arrival.repository.key)
    elif event.head:
        # A check names only its commit, so each pull request with that head gets an event of its own.
        copies = [
            Arrival(
                arrival.forge,
                replace(event, id=f"{event.id}#{ref.number}", number=ref.number),
                arrival.received_at,
            )
            for ref in pulls.with_head(connection, arrival.repository, event.head)
        ]
        if copies:
            ingest(connection, copies)


def _outcome(arrival: Arrival, own_login: str | None) -> str | None:
    if arrival.pull is None:
        return PASSED_ON
    event = arrival.event
    return ECHO if event.sender == own_login and (event.kind in _OUR_WRITES or event.vague) else None
