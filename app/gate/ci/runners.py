"""Where a pipeline stands, from what its kind of runner reports."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from zlib import crc32

from app.config.policy import Pipeline
from app.domain.ci import GATE_STATUS, Job, JobState, PipelineState, PipelineStatus, Run
from app.domain.facts import Facts
from app.domain.pull import HistoryKind
from app.domain.text import Message, message
from app.gate.labels import changes_to, setting_of

DOCS_RULES = "markdown."
DOCS_SUFFIXES = (".md", ".markdown")


def is_current(run: Run, facts: Facts) -> bool:
    since_retarget = facts.retargeted_at is None or run.requested_at >= facts.retargeted_at
    return (run.head, run.target) == (facts.pull.head, facts.pull.target) and since_retarget


def jobs_of(run: Run) -> tuple[Job, ...]:
    reports = {job.name: job for job in run.reports}
    return (*run.kept, *(reports.get(job.name, job) for job in run.requested))


def deadline_of(run: Run) -> datetime:
    return (run.sent_at or run.requested_at) + timedelta(seconds=run.deadline_seconds)


def state_of(run: Run, now: datetime) -> PipelineState:
    jobs = jobs_of(run)
    if run.stopped_at:
        return PipelineState.STOPPED
    if not all(job.finished for job in jobs):
        return PipelineState.TIMED_OUT if now >= deadline_of(run) else PipelineState.RUNNING
    states = {job.state for job in jobs}
    passed = JobState.PASSED in states and JobState.FAILED not in states
    return PipelineState.PASSED if passed else PipelineState.FAILED


def http_status(name: str, pipeline: Pipeline, runs: Sequence[Run], now: datetime) -> PipelineStatus:
    if not runs:
        return PipelineStatus(name, PipelineState.WAITING, startable=True)
    run = runs[-1]
    state, jobs = state_of(run, now), jobs_of(run)
    # The policy may have gained a job since the run began.
    if state is PipelineState.PASSED and set(pipeline.jobs) - {job.name for job in jobs}:
        return PipelineStatus(name, PipelineState.WAITING, startable=True)
    running = state is PipelineState.RUNNING
    note = None
    if run.error and not run.reports:
        note = message("ci.runner_down" if running else "ci.runner_refused", error=run.error)
    elif running and is_queued(run):
        note = message("ci.queued")
    changes_at = deadline_of(run) if running else None
    passes = {job for job in run.kept if job.state is JobState.PASSED}
    builds = (*(earlier.id for earlier in runs[:-1] if passes.intersection(earlier.reports)), run.id)
    return PipelineStatus(
        name,
        state,
        jobs=jobs,
        note=note,
        startable=True,
        changes_at=changes_at,
        attempt=run.id,
        builds=builds,
    )


def _that_count(checks: Sequence[Job], pipeline: Pipeline) -> list[Job]:
    return [
        check
        for check in checks
        if check.name != GATE_STATUS
        and (not pipeline.accounts or check.reporter in pipeline.accounts)
        and (not pipeline.jobs or any(_matches(check.name, wanted) for wanted in pipeline.jobs))
    ]


def checks_status(
    name: str, pipeline: Pipeline, runs: Sequence[Run], facts: Facts, now: datetime
) -> PipelineStatus:
    voided = {job.id for run in runs if not run.stopped_at for job in run.requested}
    checks = [
        replace(check, state=JobState.RUNNING) if check.id in voided else check
        for check in _that_count(facts.ci.checks, pipeline)
    ]
    names = [GATE_STATUS, *(check.name for check in checks)]
    previous = (check.name for check in _that_count(facts.ci.previous_checks, pipeline))
    expected = pipeline.jobs or dict.fromkeys((*facts.ci.expected_checks, *previous))
    missing = [Job(job, JobState.WAITING) for job in expected if not any(_matches(n, job) for n in names)]
    states = {check.state for check in checks}
    activity = [facts.ci.head_since, *(run.requested_at for run in runs)]
    deadline = (
        max(activity + [check.reported_at for check in checks if check.reported_at]) + pipeline.deadline
    )
    unfinished = bool(missing) or any(not check.finished for check in checks)

    if JobState.FAILED in states:
        state = PipelineState.FAILED
    elif unfinished and now >= deadline:
        state = PipelineState.TIMED_OUT
    elif JobState.RUNNING in states or JobState.WAITING in states:
        state = PipelineState.RUNNING
    else:
        state = PipelineState.PASSED if JobState.PASSED in states and not missing else PipelineState.WAITING
    return PipelineStatus(
        name,
        state,
        jobs=(*sorted(checks, key=lambda check: check.name), *missing),
        note=_rerun_note(runs[-1]) if runs else None,
        startable=bool(checks) and all(check.handle for check in checks),
        changes_at=deadline if unfinished and now < deadline else None,
        attempt=f"{crc32(repr(sorted((c.name, c.id) for c in checks if c.finished)).encode()):08x}",
        builds=tuple(sorted(_build_of(check) for check in checks if check.state is not JobState.SKIPPED)),
    )


def _build_of(check: Job) -> str:
    """By its start, since GitHub gives a new id to a pass that it carries into a re-run."""
    began = check.started_at or check.reported_at
    return f"{check.name} {began.timestamp() if began else check.id}"


def _rerun_note(run: Run) -> Message | None:
    if run.error:
        return message("ci.runner_refused", error=run.error)
    return message("ci.queued") if is_queued(run) else None


def is_queued(run: Run) -> bool:
    return run.cause.automatic and run.sent_at is None and run.stopped_at is None


def labels_status(name: str, pipeline: Pipeline, facts: Facts, now: datetime) -> PipelineStatus:
    """Labels name no commit, so a result counts only after a running label that is newer than the head."""
    starts = [
        position
        for position, entry in enumerate(facts.history)
        if (entry.kind, entry.subject) == (HistoryKind.LABELLED, pipeline.labels.running)
        and entry.actor in pipeline.accounts
        and entry.at >= facts.ci.head_since.replace(microsecond=0)
    ]
    if not starts:
        return PipelineStatus(name, PipelineState.WAITING, startable=True)
    start, *later = facts.history[starts[-1] :]
    attempt = start.at.isoformat()
    status = PipelineStatus(name, PipelineState.RUNNING, startable=True, attempt=attempt, builds=(attempt,))
    for label, state, result in (
        (pipeline.labels.failed, PipelineState.FAILED, JobState.FAILED),
        (pipeline.labels.passed, PipelineState.PASSED, JobState.PASSED),
    ):
        entry = setting_of(label, facts)
        if entry and entry.actor in pipeline.accounts and entry in later:
            return replace(status, state=state, jobs=(Job(name, result, start.at, entry.at),))
    # The pass has been taken off, as we do when it expires.
    passes = (
        entry for entry in changes_to(pipeline.labels.passed, later) if entry.kind is HistoryKind.LABELLED
    )
    if any(entry.actor in pipeline.accounts for entry in passes):
        return replace(status, state=PipelineState.EXPIRED)
    if now >= start.at + pipeline.deadline:
        return replace(status, state=PipelineState.TIMED_OUT)
    return replace(status, changes_at=start.at + pipeline.deadline)


def docs_status(name: str, facts: Facts) -> PipelineStatus:
    if not any(path.lower().endswith(DOCS_SUFFIXES) for path in facts.paths):
        return PipelineStatus(name, PipelineState.SKIPPED, note=message("ci.no_docs"))
    review = facts.review.review
    if review is None or not review.complete:
        return PipelineStatus(name, PipelineState.RUNNING)
    status = PipelineStatus(name, PipelineState.FAILED, attempt=review.head)
    found = [
        f for f in review.findings if f.rule.startswith(DOCS_RULES) and f.id not in facts.review.dismissed
    ]
    if found:
        return replace(status, note=message("ci.docs_findings", count=len(found)))
    if any(check.startswith("markdown") for check in review.failed):
        return replace(status, note=message("ci.docs_unread"))
    return replace(status, state=PipelineState.PASSED)


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)
