"""Totals over a period, for the repositories with the given keys. Days begin at midnight UTC."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import chain
from statistics import median

from sqlalchemy import BigInteger, Connection, cast, extract, func, select

from app.store.columns import day_of
from app.store.tables import findings, job_results, pulls

_DAY = 86400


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
    """Over the whole period, and by day. SQLite has no median, and numbers load faster than times."""
    opened, merged = (cast(extract("epoch", at), BigInteger) for at in (pulls.c.opened_at, pulls.c.merged_at))
    found = select(opened, merged).where(pulls.c.merged_at >= since, pulls.c.repository.in_(repositories))
    waits = defaultdict(list)
    for opened_at, merged_at in connection.execute(found).all():
        waits[merged_at // _DAY].append(max(0, merged_at - opened_at))
    days = {
        datetime.fromtimestamp(day * _DAY, UTC).date(): Merges(len(own), median(own))
        for day, own in waits.items()
    }
    every = list(chain.from_iterable(waits.values()))
    return Merges(len(every), median(every)) if every else Merges(), days


def job_passes(
    connection: Connection, repositories: Collection[str], since: datetime
) -> dict[date, tuple[int, int]]:
    """How many jobs passed on each day, and how many finished."""
    day = day_of(connection, job_results.c.finished_at).label("day")
    found = select(day, func.count().filter(job_results.c.passed), func.count()).where(
        job_results.c.finished_at >= since, job_results.c.repository.in_(repositories)
    )
    rows = connection.execute(found.group_by("day"))
    return {date.fromisoformat(str(when)): (passed, total) for when, passed, total in rows}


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
