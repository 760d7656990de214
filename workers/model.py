"""The model's part in a review job: who pays, when it stops, and when it is tried again."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache

from app.clients.model import ModelClient
from app.domain.jobs import JobKind
from app.domain.pull import PullRef, PullRequest, PullState
from app.domain.review import Review
from app.domain.text import Language
from app.review.model.reader import ModelReader
from app.service.runtime import Runtime
from app.store import audit, jobs, pulls
from app.store.tokens import PullAccount

# In a burst a seat is soon free, which saves making the review twice.
SEAT_PATIENCE_SECONDS = 4
SEAT_RETRY_SECONDS = 3
HEAD_CHECK_SECONDS = 0.5
GIVE_UP_AFTER = timedelta(hours=6)


def seats(runtime: Runtime) -> int:
    """How many reviews may wait for the model. The queue has that many threads more, for the checks' sake."""
    return 2 * runtime.settings.model.concurrency if runtime.settings.model else 0


def may_read(runtime: Runtime, ref: PullRef) -> bool:
    return bool(runtime.settings.model and runtime.settings.model.may_read(ref.repository.name))


@contextmanager
def seated_reader(
    runtime: Runtime, pull: PullRequest, language: Language, patience: float, only: frozenset[str] | None
) -> Iterator[ModelReader | None]:
    """None if the model may not read this repository, or if every seat stays taken."""
    settings = runtime.settings.model
    if not (settings and may_read(runtime, pull.ref) and (free := _seats(runtime)).acquire(timeout=patience)):
        yield None
        return
    try:
        with runtime.database.read() as connection:
            requests = audit.count(connection, pull.ref, audit.REVIEW_REQUESTED)
        account = PullAccount(runtime.database, pull.ref, settings.tokens_per_pull, settings.tokens_per_day)
        yield ModelReader(
            settings,
            _client(runtime),
            account,
            language,
            runtime.settings.templates_dir,
            round=str(requests),
            wanted=_still_current(runtime, pull),
            only=only,
        )
    finally:
        free.release()


def wants_retry(review: Review) -> bool:
    return bool(review.model and review.model.retry_after)


def schedule_retry(runtime: Runtime, ref: PullRef, review: Review, first_tried_at: datetime) -> None:
    """Waits as long again as it has been trying, so that the pauses double."""
    now = datetime.now(UTC)
    if review.model and review.model.retry_after and now - first_tried_at < GIVE_UP_AFTER:
        pause = max(timedelta(seconds=review.model.retry_after), now - first_tried_at)
        with runtime.database.write() as connection:
            jobs.wake(connection, JobKind.REVIEW, ref.key, now + pause)


@cache
def _seats(runtime: Runtime) -> threading.Semaphore:
    return threading.Semaphore(seats(runtime))


@cache
def _client(runtime: Runtime) -> ModelClient:
    assert runtime.settings.model
    return ModelClient(runtime.settings.model)


def _still_current(runtime: Runtime, pull: PullRequest) -> Callable[[], bool]:
    current, checked_at = True, time.monotonic()

    def check() -> bool:
        nonlocal current, checked_at
        if current and time.monotonic() - checked_at > HEAD_CHECK_SECONDS:
            checked_at = time.monotonic()
            with runtime.database.read() as connection:
                latest = pulls.load(connection, pull.ref)
            if not latest or latest.pull.head != pull.head or latest.pull.state is PullState.CLOSED:
                current = False
        return current

    return check
