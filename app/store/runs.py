"""CI runs, what their jobs reported, and the results kept for figures."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, select, update

from app.domain.ci import Job, JobState, PipelineStatus, Run
from app.domain.jobs import JobKind
from app.domain.pull import PullRef, PullRequest
from app.store import jobs
from app.store.tables import job_days, job_results, reports, runs
from app.store.upsert import insert_into, insert_new


@dataclass(frozen=True)
class StoredRun:
    pull: PullRef
    run: Run
    # When a request to start it was last sent with no answer.
    attempted_at: datetime | None


def of_pull(connection: Connection, ref: PullRef) -> tuple[Run, ...]:
    return tuple(stored.run for stored in _load(connection, runs.c.pull == ref.key))


def active_on(connection: Connection, runner: str) -> list[StoredRun]:
    return _load(connection, (runs.c.runner == runner) & runs.c.active)


def by_id(connection: Connection, run_id: str) -> StoredRun | None:
    return next(iter(_load(connection, runs.c.id == run_id)), None)


def save(connection: Connection, ref: PullRef, changed: Iterable[Run]) -> None:
    """The gate adds runs and stops them. All else about a run is the runner job's to record."""
    for run in changed:
        row = {"id": run.id, "pull": ref.key, "runner": run.runner, "run": run, "sent_at": run.sent_at}
        insert_new(connection, runs, row)
        if run.stopped_at:
            change(connection, run.id, stopped_at=run.stopped_at, active=True)
        jobs.wake(connection, JobKind.RUNNER, run.runner)


def change(connection: Connection, run_id: str, **columns: Any) -> None:
    connection.execute(update(runs).where(runs.c.id == run_id).values(columns))


def retire(connection: Connection, run: Run) -> None:
    """Unless it has been stopped since it was read, in which case the runner has yet to hear that."""
    unchanged = runs.c.stopped_at.is_not(None) if run.stopped_at else runs.c.stopped_at.is_(None)
    connection.execute(update(runs).where(runs.c.id == run.id, unchanged).values(active=False))


def report(connection: Connection, run_id: str, job: Job) -> None:
    """A job's first result is final."""
    row = {"run": run_id, "name": job.name, "finished": job.finished, "job": job}
    statement = insert_into(connection.dialect.name, reports).values(row)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["run", "name"], set_=row, where=~reports.c.finished)
    )


def record_results(connection: Connection, pull: PullRequest, statuses: Sequence[PipelineStatus]) -> None:
    failures = select(job_results.c.pipeline, job_results.c.name).where(
        job_results.c.pull == pull.ref.key, job_results.c.head == pull.head, ~job_results.c.passed
    )
    failed = set(map(tuple, connection.execute(failures)))
    rows = [
        {
            "pull": pull.ref.key,
            "head": pull.head,
            "pipeline": status.name,
            "name": job.name,
            "finished_at": job.reported_at,
            "passed": job.state is JobState.PASSED,
            "repository": pull.ref.repository.key,
            "seconds": job.seconds,
            "flaky": job.state is JobState.PASSED and (status.name, job.name) in failed,
        }
        for status in statuses
        for job in status.jobs
        if job.reported_at and job.state in (JobState.PASSED, JobState.FAILED)
    ]
    if rows:
        add_results(connection, rows)


def add_results(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Those that are not there yet, which also count towards their day's totals."""
    new = insert_into(connection.dialect.name, job_results).on_conflict_do_nothing()
    days = defaultdict(list)
    for job in connection.execute(new.returning(job_results), rows):
        days[job.finished_at.astimezone(UTC).date(), job.repository, job.pipeline, job.name].append(job)
    key = job_days.primary_key.columns.keys()
    # In order, so that two transactions never wait for each other's rows.
    if totals := [dict(zip(key, day, strict=True)) | _totals(days[day]) for day in sorted(days)]:
        add = insert_into(connection.dialect.name, job_days)
        old, more = job_days.c, add.excluded
        sums: dict[str, Any] = {name: old[name] + more[name] for name in totals[0].keys() - set(key)}
        sums["longest"] = case((more.longest > old.longest, more.longest), else_=old.longest)
        connection.execute(add.on_conflict_do_update(index_elements=key, set_=sums), totals)


def _totals(results: Sequence[Any]) -> dict[str, Any]:
    times = [job.seconds for job in results if job.seconds is not None]
    return {
        "finished": len(results),
        "passed": sum(job.passed for job in results),
        "flaky": sum(job.flaky for job in results),
        "timed": len(times),
        "seconds": sum(times),
        "longest": max(times, default=0),
    }


def _load(connection: Connection, condition: ColumnElement[bool]) -> list[StoredRun]:
    rows = connection.execute(select(runs).where(condition).order_by(runs.c.serial)).all()
    reported: dict[str, list[Job]] = {row.id: [] for row in rows}
    if rows:
        for run_id, job in connection.execute(
            select(reports.c.run, reports.c.job).where(reports.c.run.in_(reported))
        ):
            reported[run_id].append(job)
    return [
        StoredRun(
            PullRef.from_key(row.pull),
            replace(
                row.run,
                reports=tuple(reported[row.id]),
                sent_at=row.sent_at,
                stopped_at=row.stopped_at,
                error=row.error,
            ),
            row.attempted_at,
        )
        for row in rows
    ]
