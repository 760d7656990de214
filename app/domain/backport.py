"""Carrying a merged change over to another branch."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from app.domain.change import Commit
from app.domain.pull import Issue, PullRef


class BackportState(StrEnum):
    ASKED = "asked"
    # Its commits are made. The push, and then the pull request, may or may not have arrived.
    OPENING = "opening"
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"
    CONFLICT = "conflict"
    PRESENT = "present"
    NO_BRANCH = "no_branch"
    # Git and the forge no longer tell what the original's merge added.
    UNTRACEABLE = "untraceable"
    REFUSED = "refused"

    @property
    def in_hand(self) -> bool:
        """Asking again would only make a second one."""
        return self in (BackportState.ASKED, BackportState.OPENING, BackportState.OPEN, BackportState.MERGED)


@dataclass(frozen=True)
class Landing:
    """What a merge added: it took the target branch from `before` to `after`."""

    before: str
    after: str
    # As their authors wrote them, before any squash or rebase.
    commits: tuple[Commit, ...]
    # It took more than one step along the branch.
    is_series: bool = False


@dataclass(frozen=True)
class Origin:
    """What a backport inherits."""

    author: str
    landing: Landing
    issues: tuple[Issue, ...]


@dataclass(frozen=True)
class Backport:
    id: int
    original: PullRef
    target: str
    asked_by: str
    state: BackportState
    origin: Origin | None = None
    # Ours, with the commits that we put on it, oldest first.
    branch: str | None = None
    commits: tuple[str, ...] = ()
    # We have yet to remove the branch.
    holds_branch: bool = False
    # When we last asked the forge to open the pull request.
    sent_at: datetime | None = None
    number: int | None = None
    # The conflicting paths, the branches that may have been meant, or the forge's refusal.
    details: tuple[str, ...] = ()

    @property
    def pull(self) -> PullRef | None:
        return PullRef(self.original.repository, self.number) if self.number else None


@dataclass(frozen=True)
class Likeness:
    """Where a backport's change is not that of its original, which has this number."""

    original: int
    differing: tuple[str, ...]
