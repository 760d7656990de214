"""Running one job: claim its row, do the work, and record how it went."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import structlog

from app.domain.errors import MenshenError, Postponed
from app.domain.jobs import JobKind, Urgency
from app.forges.budget import calls_at
from app.service.logs import mask_secrets
from app.service.runtime import Runtime
from app.store import jobs
from app.store.database import DatabaseDown
from app.store.jobs import Lease
from workers import (
    backport,
    branches,
    dependants,
    discover,
    leases,
    merge,
    prune,
    reconcile,
    review,
    runner,
    set_aside,
    sweep,
)

HANDLERS: dict[JobKind, tuple[Callable[[Runtime, str], None], Urgency]] = {
    JobKind.RECONCILE: (reconcile.run, Urgency.COMMAND),
    JobKind.MERGE: (merge.run, Urgency.COMMAND),
    JobKind.RUNNER: (runner.run, Urgency.COMMAND),
    JobKind.REVIEW: (review.run, Urgency.REVIEW),
    JobKind.BACKPORT: (backport.run, Urgency.REVIEW),
    JobKind.DEPENDANTS: (dependants.run, Urgency.COMMAND),
    JobKind.PRUNE: (prune.run, Urgency.SWEEP),
    JobKind.DISCOVER: (discover.run, Urgency.SWEEP),
    JobKind.SWEEP: (sweep.run, Urgency.SWEEP),
    JobKind.BRANCHES: (branches.run, Urgency.SWEEP),
}
log = structlog.get_logger()


def execute(runtime: Runtime, kind: JobKind, key: str) -> None:
    structlog.contextvars.clear_contextvars()
    structlog.contextvars.bind_contextvars(job=kind, key=key)
    try:
        with runtime.database.write() as connection:
            lease = jobs.claim(connection, kind, key, datetime.now(UTC))
        if lease:
            _attempt(runtime, lease)
            runtime.database.on_due()
    except DatabaseDown as error:  # the lease will run out, and the job will be sent again
        log.warning("cannot record a job", error=str(error))


def _attempt(runtime: Runtime, lease: Lease) -> None:
    handler, urgency = HANDLERS[lease.kind]
    try:
        with leases.holding(lease), calls_at(urgency):
            if lease.crashed_too_often:
                raise MenshenError("the worker died each time it tried")
            handler(runtime, lease.key)
    except Postponed as wait:
        log.info("postponed", reason=str(wait), seconds=wait.seconds)
        with runtime.database.write() as connection:
            jobs.postpone(connection, lease, datetime.now(UTC) + timedelta(seconds=wait.seconds))
    except Exception as error:
        expected = isinstance(error, MenshenError)
        log.warning("failed", error=str(error), attempt=lease.attempt, exc_info=not expected)
        reason = mask_secrets(runtime.settings, str(error) if expected else repr(error))
        with runtime.database.write() as connection:
            given_up = jobs.fail(connection, lease, reason, datetime.now(UTC))
        if given_up:
            set_aside.tell(runtime, lease)
    else:
        with runtime.database.write() as connection:
            jobs.finish(connection, lease)
