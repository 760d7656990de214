"""The views that add things up: the overview, the review's quality and CI."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, TypeVar

from fastapi import Depends, Query
from sqlalchemy import Connection

from app.domain.model import Usage
from app.domain.verdict import Awaited
from app.store import figures, pull_lists, tokens
from app.store.figures import JobFigures, Merges, RuleFigures
from app.store.pulls import ACTIVE
from app.web.dashboard.views.common import PullSummary, RepositoryFilter, summarise
from app.web.dashboard.views.pull_list import by_awaited
from app.web.dashboard.visit import Visit, Visiting

STALEST, TOP_JOBS = 6, 10
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Period:
    visit: Visit
    keys: tuple[str, ...]
    days: list[date]

    def ask(self, query: Callable[[Connection, Collection[str], datetime], _Value]) -> _Value:
        with self.visit.runtime.database.read() as connection:
            return query(connection, self.keys, datetime.combine(self.days[0], time(), UTC))


def _period(
    visit: Visiting,
    repository: RepositoryFilter = "",
    days: Annotated[int, Query(ge=1, le=90, description="How far back the figures go.")] = 30,
) -> Period:
    dates = [visit.now.date() - timedelta(days=back) for back in reversed(range(days))]
    return Period(visit, visit.visible_keys(repository), dates)


Over = Annotated[Period, Depends(_period)]


@dataclass(frozen=True)
class Day:
    day: date
    merges: int
    median_seconds_to_merge: float | None
    ci_pass_rate: float | None


@dataclass(frozen=True)
class Overview:
    open_by_awaited: dict[Awaited, int]
    # From before Menshen came, and not acted on since.
    left_alone: int
    merges: int
    median_seconds_to_merge: float | None
    ci_pass_rate: float | None
    days: list[Day]
    stalest: list[PullSummary]


def overview(period: Over) -> Overview:
    """Open pull requests by whose move it is, and merges, time to merge and CI's pass rate for each day."""
    merged, merged_by_day = period.ask(figures.merges)
    with period.visit.runtime.database.read() as connection:
        counts = pull_lists.count_open(connection, period.keys)
        stalest = pull_lists.find(connection, period.keys, ACTIVE, limit=STALEST, stalest_first=True)
    passes = period.ask(figures.job_passes)
    return Overview(
        open_by_awaited=by_awaited(counts),
        left_alone=sum(count for _, awaited, count in counts if awaited is None),
        merges=merged.count,
        median_seconds_to_merge=merged.median_seconds,
        ci_pass_rate=_rate(sum(day[0] for day in passes.values()), sum(day[1] for day in passes.values())),
        days=[
            Day(day, own.count, own.median_seconds, _rate(*passes.get(day, (0, 0))))
            for day in period.days
            for own in [merged_by_day.get(day, Merges())]
        ],
        stalest=[summarise(period.visit, item) for item in stalest],
    )


@dataclass(frozen=True)
class TokenDay:
    day: date
    tokens: int


@dataclass(frozen=True)
class Quality:
    total: RuleFigures
    rules: list[RuleFigures]
    skills: list[RuleFigures]
    model: Usage
    days: list[TokenDay]


def quality(period: Over) -> Quality:
    """For each rule and skill, the findings shown, fixed and dismissed; and the model's tokens."""
    rules, spent = period.ask(figures.rules), period.ask(tokens.usage_by_day)
    skills = defaultdict(list)
    for rule in rules:
        if rule.name.startswith("skill."):
            skills[rule.name.split(".")[1]].append(rule)
    return Quality(
        total=_summed("all", rules),
        rules=rules,
        skills=sorted((_summed(name, own) for name, own in skills.items()), key=lambda skill: -skill.shown),
        model=sum(spent.values(), Usage()),
        days=[TokenDay(day, spent.get(day, Usage()).tokens) for day in period.days],
    )


@dataclass(frozen=True)
class CiHealth:
    runs: int
    pass_rate: float | None
    flaky_passes: int
    slowest: list[JobFigures]
    flakiest: list[JobFigures]
    most_failing: list[JobFigures]


def ci_health(period: Over) -> CiHealth:
    """The slowest jobs, those that fail most, and those that pass after failing on the same commit."""
    jobs = period.ask(figures.jobs)
    runs = sum(job.runs for job in jobs)

    def top(measure: Callable[[JobFigures], float]) -> list[JobFigures]:
        return sorted(filter(measure, jobs), key=measure, reverse=True)[:TOP_JOBS]

    return CiHealth(
        runs=runs,
        pass_rate=_rate(runs - sum(job.failed for job in jobs), runs),
        flaky_passes=sum(job.flaky for job in jobs),
        slowest=top(lambda job: job.mean_seconds or 0),
        flakiest=top(lambda job: job.flaky),
        most_failing=top(lambda job: job.failed),
    )


def _summed(name: str, rules: list[RuleFigures]) -> RuleFigures:
    return RuleFigures(
        name, sum(r.shown for r in rules), sum(r.fixed for r in rules), sum(r.dismissed for r in rules)
    )


def _rate(part: int, whole: int) -> float | None:
    return part / whole if whole else None
