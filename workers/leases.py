"""The leases that this process holds, which it renews for as long as it lives."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import structlog

from app.domain.errors import Postponed
from app.domain.jobs import JobKind
from app.service.runtime import Runtime
from app.store import jobs
from app.store.database import DatabaseDown
from app.store.jobs import Lease

RENEW_SECONDS = 3
BORROW_PATIENCE_SECONDS = 2
log = structlog.get_logger()
_held: set[Lease] = set()


@contextmanager
def holding(lease: Lease) -> Iterator[None]:
    _held.add(lease)
    token = jobs.current_lease.set(lease)
    try:
        yield
    finally:
        jobs.current_lease.reset(token)
        _held.discard(lease)


@contextmanager
def borrowed(runtime: Runtime, kind: JobKind, key: str) -> Iterator[None]:
    """Keeps another job from running meanwhile. It is usually just finishing, so a short wait is enough."""
    deadline = time.monotonic() + BORROW_PATIENCE_SECONDS
    while True:
        with runtime.database.write() as connection:
            lease = jobs.borrow(connection, kind, key, datetime.now(UTC))
        if lease:
            break
        if time.monotonic() > deadline:
            raise Postponed(f"{kind} {key} is busy", 0.5)
        time.sleep(0.02)
    try:
        with holding(lease):
            yield
    finally:
        with runtime.database.write() as connection:
            jobs.finish(connection, lease)
        runtime.database.on_due()


def keep_renewing(runtime: Runtime, stopping: threading.Event) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"
    while True:
        try:
            with runtime.database.write() as connection:
                jobs.renew(connection, name, _held.copy(), datetime.now(UTC))
        except DatabaseDown as error:
            log.warning("cannot renew leases", error=str(error))
        if stopping.wait(RENEW_SECONDS):
            return


def wait_until_idle(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while _held and time.monotonic() < deadline:
        time.sleep(0.02)
