"""What we remember about a pull request between one look and the next."""

from dataclasses import dataclass, field
from datetime import datetime

from app.domain.ci import Job
from app.domain.pull import HistoryEntry, Issue


@dataclass(frozen=True)
class Sighting:
    """We have seen this head and target, and no other, from `since` on. That is by the forge's clock."""

    head: str
    target: str
    since: datetime
    # A list of the comments has been read and stored since then.
    comments_listed: bool = False


@dataclass(frozen=True)
class Carryover:
    """The paths in which the change at `head` on `base` differs from the one that was voted on."""

    head: str
    base: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Memory:
    sighting: Sighting
    # The repository's `since` when a person last brought it to our notice. A change of mode ends that.
    taken_up_for: datetime | None = None
    # A head that a webhook named and the API does not show, and when the webhook came.
    announced: tuple[str, datetime] | None = None

    # The forge's last answers, so that a comment need not cost a call for each.
    checks: tuple[Job, ...] = ()
    history: tuple[HistoryEntry, ...] = ()
    labels: frozenset[str] = frozenset()
    issues: tuple[Issue, ...] = ()
    signed: dict[str, bool] = field(default_factory=dict)

    checks_first_seen: dict[str, datetime] = field(default_factory=dict)
    previous_checks: tuple[Job, ...] = ()
    retargeted_at: datetime | None = None
    # Checks that were there when we noticed the retarget, which settles those of the same second.
    checks_at_retarget: frozenset[str] = frozenset()
    # The merge base of each head as we last saw it, and what a vote on each `base..head` is worth now.
    bases: dict[str, str] = field(default_factory=dict)
    carryovers: dict[str, Carryover] = field(default_factory=dict)
    # By head, since a push can be undone: the target's tip when each build was first seen.
    tested_against: dict[str, dict[str, str]] = field(default_factory=dict)
    objecting_owners: frozenset[str] = frozenset()

    newcomer: bool | None = None
    poll_at: datetime | None = None
    poll_seconds: float = 0
    # The head and target that we last asked the forge to merge, how often, and its lasting refusal.
    merging: tuple[str, str] | None = None
    merge_attempts: int = 0
    merge_refusal: str | None = None
    # When we asked for a merge that was not refused.
    merge_asked_at: datetime | None = None
