"""Totals over a period, for the repositories with the given keys. Days begin at midnight UTC."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain
from statistics import median

from sqlalchemy import BigInteger, Connection, Executable, Text, cast, func, select

from app.store.columns import day_of, seconds_between
from app.store.tables import findings, job_days, pulls


@dataclass(frozen=True)
class Merges:
    count: int = 0
    # From opening.
    median_seconds: float | None = None


@dataclass(frozen=True)
class RuleFigures:
    name: str
    shown: int
    fixed: int
    dismissed: int


@dataclass(frozen=True)
class JobFigures:
    repository: str
    pipeline: str
    name: str
    runs: int
    failed: int
    # Passes that followed a failure on the same commit.
    flaky: int
    mean_seconds: float | None
    longest_seconds: int | None


def merges(
    connection: Connection, repositories: Collection[str], since: datetime
) -> tuple[Merges, dict[date, Merges]]:
    """Over the whole period, and by day. SQLite has no median, and a day's waits load fastest as one text."""
    wait = seconds_between(connection, pulls.c.opened_at, pulls.c.merged_at)
    listed = func.aggregate_strings(cast(wait, Text), " ")
    found = select(day_of(connection, pulls.c.merged_at).label("day"), listed).where(
        pulls.c.merged_at >= since, pulls.c.repository.in_(repositories)
    )
    waits = {
        date.fromisoformat(str(day)): sorted(map(int, text.split()))
        for day, text in connection.execute(found.group_by("day"))
    }
    return _merges(list(chain.from_iterable(waits.values()))), {
        day: _merges(own) for day, own in waits.items()
    }


def job_passes(
    connection: Connection, repositories: Collection[str], since: datetime
) -> dict[date, tuple[int, int]]:
    """How many jobs passed on each day, and how many finished."""
    found = select(job_days.c.day, func.sum(job_days.c.passed), func.sum(job_days.c.finished)).where(
        job_days.c.day >= since.date(), job_days.c.repository.in_(repositories)
    )
    return {day: (passed, total) for day, passed, total in connection.execute(found.group_by(job_days.c.day))}


def jobs(connection: Connection, repositories: Collection[str], since: datetime) -> list[JobFigures]:
    day = job_days.c
    names = (day.repository, day.pipeline, day.name)
    sums = (day.finished, day.passed, day.flaky, day.timed, day.seconds)
    totals = [cast(func.sum(column), BigInteger) for column in sums]
    found: Executable = (
        select(*names, *totals, func.max(day.longest))
        .group_by(*names)
        .where(day.day >= since.date(), day.repository.in_(repositories))
    )
    return [
        JobFigures(
            *(repository, pipeline, name, runs, runs - passed, flaky),
            seconds / timed if timed else None,
            longest if timed else None,
        )
        for repository, pipeline, name, runs, passed, flaky, timed, seconds, longest in connection.execute(
            found
        )
    ]


def rules(connection: Connection, repositories: Collection[str], since: datetime) -> list[RuleFigures]:
    """The most frequent first. A finding that was dismissed does not count as fixed."""
    dismissed = findings.c.dismissed_by.is_not(None)
    counts = (func.count(), func.count().filter(findings.c.fixed, ~dismissed), func.count().filter(dismissed))
    found = select(findings.c.rule, *counts).where(
        findings.c.found_at >= since, findings.c.repository.in_(repositories), findings.c.finding.is_not(None)
    )
    ordered = found.group_by(findings.c.rule).order_by(func.count().desc(), findings.c.rule)
    return [RuleFigures(*row) for row in connection.execute(ordered)]


def _merges(waits: list[int]) -> Merges:
    """A wait can be negative, since the forge's clock dates the opening and ours the merge."""
    return Merges(len(waits), max(0, median(waits))) if waits else Merges()
