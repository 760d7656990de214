"""Totals over a period, for the repositories with the given keys. Days begin at midnight UTC."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain
from statistics import median

from sqlalchemy import BigInteger, Connection, Text, cast, extract, func, select

from app.store.columns import day_of
from app.store.tables import findings, job_days, job_results, pulls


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
    opened, merged = (cast(extract("epoch", at), BigInteger) for at in (pulls.c.opened_at, pulls.c.merged_at))
    listed = func.aggregate_strings(cast(merged - opened, Text), " ")
    found = select(day_of(connection, pulls.c.merged_at).label("day"), listed).where(
        pulls.c.merged_at >= since, pulls.c.repository.in_(repositories)
    )
    waits = {
        date.fromisoformat(str(day)): list(map(int, text.split()))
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
    result = job_results.c
    names = (result.repository, result.pipeline, result.name)
    counts = (func.count(), func.count().filter(~result.passed), func.count().filter(result.flaky))
    found = select(*names, *counts, func.max(result.seconds), func.avg(result.seconds)).where(
        result.finished_at >= since, result.repository.in_(repositories)
    )
    return [
        JobFigures(
            repository, pipeline, name, runs, failed, flaky, None if mean is None else float(mean), longest
        )
        for repository, pipeline, name, runs, failed, flaky, longest, mean in connection.execute(
            found.group_by(*names)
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
