"""A CI job reporting on its run."""

import hmac
from datetime import UTC, datetime

from app.clients.runners import callback_token
from app.domain.ci import Job, JobState, PipelineState
from app.domain.errors import MenshenError
from app.domain.jobs import JobKind
from app.gate.ci.runners import state_of
from app.service.runtime import Runtime
from app.store import jobs, runs

# Our words, and those of Jenkins and the forges.
STATES = {
    **dict.fromkeys(("running", "pending", "started"), JobState.RUNNING),
    **dict.fromkeys(("passed", "success"), JobState.PASSED),
    **dict.fromkeys(("failed", "failure", "error", "unstable", "aborted"), JobState.FAILED),
    **dict.fromkeys(("skipped", "not_built"), JobState.SKIPPED),
}


class Forged(MenshenError):
    pass


class BadReport(MenshenError):
    pass


def take_report(
    runtime: Runtime, run_id: str, token: str, job: str | None, state: str, url: str | None
) -> bool:
    """False for a report that changes nothing: a late one, a repeat, or one for a run that is over."""
    now = datetime.now(UTC)
    with runtime.database.write() as connection:
        stored = runs.by_id(connection, run_id)
        runner = runtime.settings.runners.get(stored.run.runner) if stored else None
        if not (
            stored and runner and hmac.compare_digest(token.encode(), callback_token(runner, run_id).encode())
        ):
            raise Forged("the token is not this run's")
        run = stored.run
        names = [item.name for item in run.requested]
        job = job or (names[0] if len(names) == 1 else None)
        if job is None or job not in names:
            raise BadReport(f"job must be one of: {', '.join(names)}")
        if state.lower() not in STATES:
            raise BadReport(f"state must be one of: {', '.join(STATES)}")
        earlier = next((item for item in run.reports if item.name == job), None)
        if state_of(run, now) is not PipelineState.RUNNING or (earlier and earlier.finished):
            return False
        result = STATES[state.lower()]
        started_at = now if result is JobState.RUNNING else run.sent_at or run.requested_at
        if earlier:
            started_at, url = earlier.started_at or started_at, url or earlier.url
        runs.report(connection, run_id, Job(job, result, started_at, now, url))
        if run.sent_at is None:  # the report proves that the request arrived
            runs.change(connection, run_id, sent_at=now, error=None)
        jobs.wake(connection, JobKind.RECONCILE, stored.pull.key)
        jobs.wake(connection, JobKind.RUNNER, run.runner)
        return True
