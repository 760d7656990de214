"""Pull requests as people browse them. Every query is given the keys of the repositories that may show."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, or_, select

from app.domain.pull import PullRef, PullState
from app.domain.verdict import Awaited, Verdict
from app.store.tables import pulls, wanted_votes

MAX_WORDS = 8
OPEN = pulls.c.state == PullState.OPEN


@dataclass(frozen=True)
class Listed:
    ref: PullRef
    title: str
    author: str
    state: PullState
    target: str
    opened_at: datetime
    updated_at: datetime
    verdict: Verdict | None


def matching(
    text: str = "", state: str = "", awaited: str = "", author: str = "", target: str = "", voter: str = ""
) -> list[ColumnElement[bool]]:
    """What is empty matches everything."""
    exact = {"state": state, "awaited": awaited, "author": author, "target": target}
    conditions = [pulls.c[name] == value for name, value in exact.items() if value]
    if voter:
        conditions.append(pulls.c.key.in_(select(wanted_votes.c.pull).where(wanted_votes.c.login == voter)))
    return conditions + [_mentions(word) for word in text.split()[:MAX_WORDS]]


def find(
    connection: Connection,
    repositories: Collection[str],
    *conditions: ColumnElement[bool],
    limit: int,
    offset: int = 0,
    stalest_first: bool = False,
) -> list[Listed]:
    order = [column if stalest_first else column.desc() for column in (pulls.c.updated_at, pulls.c.key)]
    columns = (pulls.c[name] for name in ("target", "opened_at", "updated_at", "verdict"))
    found = select(pulls.c.key, pulls.c.title, pulls.c.author, pulls.c.state, *columns)
    found = found.where(pulls.c.repository.in_(repositories), *conditions)
    return [
        Listed(PullRef.from_key(key), title, author, PullState(state), *rest)
        for key, title, author, state, *rest in connection.execute(
            found.order_by(*order).limit(limit).offset(offset)
        )
    ]


def count_open(
    connection: Connection, repositories: Collection[str], *conditions: ColumnElement[bool]
) -> list[tuple[str, Awaited | None, int]]:
    """By repository and by whose move it is, which is nobody's for one that has not been taken up."""
    groups = (pulls.c.repository, pulls.c.awaited)
    found = select(*groups, func.count()).where(OPEN, pulls.c.repository.in_(repositories), *conditions)
    return [
        (repository, Awaited(awaited) if awaited else None, count)
        for repository, awaited, count in connection.execute(found.group_by(*groups))
    ]


def open_targets(connection: Connection, repository: str) -> list[str]:
    found = select(pulls.c.target).where(OPEN, pulls.c.repository == repository).distinct()
    return sorted(connection.scalars(found))


def _mentions(word: str) -> ColumnElement[bool]:
    ways = [pulls.c.title.icontains(word, autoescape=True), pulls.c.author == word.removeprefix("@").lower()]
    if (number := word.lstrip("#!＃")).isdecimal() and len(number) < 10:
        ways.append(pulls.c.number == int(number))
    return or_(*ways)
