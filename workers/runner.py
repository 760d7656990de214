"""Sending one runner its starts and stops, in order, within its cap on automatic runs."""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from app.clients.runners import ChecksRunner, HttpRunner, Runner, RunnerDown, RunRefused
from app.domain.ci import PipelineState
from app.domain.errors import Unavailable
from app.domain.jobs import JobKind
from app.domain.pull import PullState
from app.gate.ci.runners import deadline_of, state_of
from app.service.runtime import Runtime
from app.store import jobs, pulls, runs
from app.store.runs import StoredRun

# After a request with no answer, a report may yet show that it arrived.
WAIT_FOR_REPORT = timedelta(seconds=20)
# The forge's checks report to the pull request, so nothing wakes this job when one ends.
LOOK_FOR_ROOM = timedelta(seconds=15)
LONGEST_RETRY = timedelta(seconds=60)
GIVE_UP_STOPPING = timedelta(minutes=10)


def run(runtime: Runtime, name: str) -> None:
    with runtime.database.read() as connection:
        active = runs.active_on(connection, name)
    now = datetime.now(UTC)
    under_way = [item for item in active if _is_under_way(runtime, item, now)]
    begun = (item for item in under_way if item.run.sent_at or item.attempted_at)
    automatic = Counter(_machines(item) for item in begun if item.run.cause.automatic)
    times = []
    # Stops go first, since they free machines.
    for item in sorted(active, key=lambda item: item.run.stopped_at is None):
        runner = _runner(runtime, item)
        if runner and item.run.stopped_at and (item.run.sent_at or item.attempted_at):
            times.append(_stop(runtime, runner, item, item.run.stopped_at))
        elif runner is None or item not in under_way:
            with runtime.database.write() as connection:
                runs.retire(connection, item.run)
        elif item.run.sent_at:
            times.append(deadline_of(item.run))
        elif item.attempted_at or not item.run.cause.automatic:
            times.append(_start(runtime, runner, item))
        elif automatic[_machines(item)] < _cap(runtime, item):
            automatic[_machines(item)] += 1
            times.append(_start(runtime, runner, item))
        elif name == "checks":
            times.append(now + LOOK_FOR_ROOM)
    if due := min(filter(None, times), default=None):
        with runtime.database.write() as connection:
            jobs.wake(connection, JobKind.RUNNER, name, due)


def _is_under_way(runtime: Runtime, item: StoredRun, now: datetime) -> bool:
    run = item.run
    if run.runner != "checks":
        return state_of(run, now) is PipelineState.RUNNING
    if run.stopped_at or now >= deadline_of(run):
        return False
    if not run.cause.automatic:
        return run.sent_at is None
    # Its own jobs are the results that it voids. The new ones are in the verdict.
    with runtime.database.read() as connection:
        stored = pulls.load(connection, item.pull)
    verdict = stored.verdict if stored and stored.pull.state is PullState.OPEN else None
    if verdict is None or (verdict.head, verdict.target) != (run.head, run.target):
        return False
    return any(
        not job.finished for each in verdict.pipelines if each.name == run.pipeline for job in each.jobs
    )


def _machines(item: StoredRun) -> str:
    """What a cap is counted for: each forge runs its own checks."""
    return item.pull.repository.forge if item.run.runner == "checks" else item.run.runner


def _cap(runtime: Runtime, item: StoredRun) -> int:
    known = runtime.settings.forges if item.run.runner == "checks" else runtime.settings.runners
    return known[_machines(item)].max_automatic


def _runner(runtime: Runtime, item: StoredRun) -> Runner | None:
    """None if the operator has since removed the runner or the repository."""
    if runtime.mode_of(item.pull.repository) is None:
        return None
    forge, settings = runtime.forge_of(item.pull.repository), runtime.settings
    if item.run.runner in settings.runners:
        return HttpRunner(settings.runners[item.run.runner], forge, settings.public_url or "")
    return ChecksRunner(forge) if item.run.runner == "checks" else None


def _start(runtime: Runtime, runner: Runner, item: StoredRun) -> datetime | None:
    """Returns when to look at the run again. A repeated request has the same run id."""
    now = datetime.now(UTC)
    if item.attempted_at and now < item.attempted_at + WAIT_FOR_REPORT:
        return item.attempted_at + WAIT_FOR_REPORT
    with runtime.database.write() as connection:
        runs.change(connection, item.run.id, attempted_at=now)
    try:
        runner.start(item.pull, item.run)
    except RunRefused as error:
        _tell(runtime, item, error=str(error), stopped_at=now, attempted_at=None)
        return now
    except RunnerDown as error:
        _tell(runtime, item, error=str(error), attempted_at=None)
        return now + min(LONGEST_RETRY, max(timedelta(seconds=1), (now - item.run.requested_at) / 2))
    except Unavailable as error:
        _tell(runtime, item, error=str(error))
        return now + WAIT_FOR_REPORT
    _tell(runtime, item, error=None, sent_at=now)
    return now


def _stop(runtime: Runtime, runner: Runner, item: StoredRun, asked_at: datetime) -> datetime | None:
    try:
        with suppress(RunRefused):
            runner.stop(item.pull, item.run)
    except Unavailable:
        if datetime.now(UTC) < asked_at + GIVE_UP_STOPPING:
            return datetime.now(UTC) + WAIT_FOR_REPORT
    with runtime.database.write() as connection:
        runs.retire(connection, item.run)
    return None


def _tell(runtime: Runtime, item: StoredRun, **columns: Any) -> None:
    """The pull request hears of it only if its status comment would change."""
    with runtime.database.write() as connection:
        runs.change(connection, item.run.id, **columns)
        if columns["error"] != item.run.error or ("sent_at" in columns and item.run.cause.automatic):
            jobs.wake(connection, JobKind.RECONCILE, item.pull.key)
