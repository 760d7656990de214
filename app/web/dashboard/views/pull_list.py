"""The list of pull requests."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from app.domain.verdict import Awaited
from app.store import pull_lists
from app.web.dashboard.views.common import Page, PullSummary, page_of, summarise
from app.web.dashboard.visit import Visit, Visiting

PAGE_SIZE = 25
ME = "@me"


class Filters(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_max_length=300)

    q: str = Field("", description="Words that must each be in the title, or be the author or the number.")
    repository: str = Field("", description="`owner/name`, or `forge:owner/name`.")
    state: Literal["open", "merged", "closed", "all"] = "open"
    awaited: Literal["", "author", "ci", "review", "merge"] = Field("", description="Whose move it is.")
    author: str = Field("", description="A login, or `@me`.")
    voter: str = Field("", description="Waiting for this person's vote: a login, or `@me`.")
    target: str = Field("", description="The target branch.")
    page: int = Field(1, ge=1, le=10_000)


@dataclass(frozen=True)
class PullList:
    pulls: Page[PullSummary]
    # Under the other filters.
    open: int
    open_by_awaited: dict[Awaited, int]


def pull_list(visit: Visiting, filters: Annotated[Filters, Query()]) -> PullList:
    """Pull requests, the most recently changed first."""
    keys = visit.visible_keys(filters.repository)
    if ME in (filters.author, filters.voter):
        visit.require_person()
        keys = tuple(key for key in keys if key.partition(":")[0] == visit.viewer.forge)
    author, voter = _login(visit, filters.author), _login(visit, filters.voter)
    wanted = pull_lists.matching(filters.q, author=author, target=filters.target, voter=voter)
    stage = pull_lists.matching(
        state="" if filters.state == "all" else filters.state, awaited=filters.awaited
    )
    with visit.runtime.database.read() as connection:
        offset = (filters.page - 1) * PAGE_SIZE
        found = pull_lists.find(connection, keys, *wanted, *stage, limit=PAGE_SIZE + 1, offset=offset)
        counts = pull_lists.count_open(connection, keys, *wanted)
    return PullList(
        page_of([summarise(visit, item) for item in found], filters.page, PAGE_SIZE),
        sum(count for _, _, count in counts),
        by_awaited(counts),
    )


def by_awaited(counts: list[tuple[str, Awaited | None, int]]) -> dict[Awaited, int]:
    return {party: sum(count for _, awaited, count in counts if awaited is party) for party in Awaited}


def _login(visit: Visit, typed: str) -> str:
    return visit.viewer.name if typed == ME else typed.removeprefix("@").lower()
