"""The shadow report: what would be different if Menshen kept the gate."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from app.config.forge_settings import Mode
from app.service.interventions import Refusal
from app.store import pull_lists, shadow
from app.store.pull_lists import Listed
from app.web.dashboard.views.common import (
    Page,
    PageNumber,
    PullSummary,
    Reason,
    page_of,
    reason,
    slice_of,
    summarise,
)
from app.web.dashboard.views.pull import LostVote, lost_vote
from app.web.dashboard.visit import VisibleRepository, Visit, Visiting

PAGE_SIZE = 25


@dataclass(frozen=True)
class RefusedMerge:
    number: int
    title: str
    at: datetime
    merged_by: str
    unmet: list[Reason]


@dataclass(frozen=True)
class LostVotes:
    number: int
    title: str
    votes: list[LostVote]


@dataclass(frozen=True)
class ShadowReport:
    forge: str
    repository: str
    since: datetime
    # Merged by the present robot, and ready for us too.
    agreed: int
    only_theirs_count: int
    only_theirs: Page[RefusedMerge]
    # Ready for us, and still open.
    only_ours_count: int
    only_ours: Page[PullSummary]
    lost_vote_count: int
    lost_votes: Page[LostVotes]
    # Open pull requests that nobody has acted on since, whose votes have not been judged.
    left_alone: int


def shadow_report(
    visit: Visiting,
    ref: VisibleRepository,
    theirs: PageNumber = 1,
    ours: PageNumber = 1,
    votes: PageNumber = 1,
) -> ShadowReport:
    """What only one of the two robots would merge, and the votes that a switch would lose."""
    if visit.runtime.mode_of(ref) is Mode.GATE:
        raise Refusal(404, "not_shadow")
    since = visit.known[ref.key.lower()].since
    with visit.runtime.database.read() as connection:
        agreed, refused_count = shadow.count_merges(connection, ref.key, since)
        refused = shadow.refused_merges(connection, ref.key, since, PAGE_SIZE + 1, (theirs - 1) * PAGE_SIZE)
        ready, losing = (
            shadow.ready_but_open(connection, ref.key),
            shadow.with_lost_votes(connection, ref.key),
        )
        counts = pull_lists.count_open(connection, [ref.key])
    merges = [
        RefusedMerge(
            item.ref.number, item.title, item.at, item.merged_by, [reason(visit, m) for m in item.unmet]
        )
        for item in refused
    ]
    return ShadowReport(
        forge=ref.forge,
        repository=ref.name,
        since=since,
        agreed=agreed,
        only_theirs_count=refused_count,
        only_theirs=page_of(merges, theirs, PAGE_SIZE),
        only_ours_count=len(ready),
        only_ours=slice_of(ready, ours, PAGE_SIZE).map(partial(summarise, visit)),
        lost_vote_count=sum(len(item.verdict.discounted) for item in losing if item.verdict),
        lost_votes=slice_of(losing, votes, PAGE_SIZE).map(partial(_lost_votes, visit)),
        left_alone=sum(count for _, awaited, count in counts if awaited is None),
    )


def _lost_votes(visit: Visit, item: Listed) -> LostVotes:
    votes = item.verdict.discounted if item.verdict else ()
    return LostVotes(item.ref.number, item.title, [lost_vote(visit, vote) for vote in votes])
