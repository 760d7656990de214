"""A reason to look again: what a webhook or the sweep told us."""

from dataclasses import dataclass
from enum import StrEnum

from app.domain.pull import Comment


class EventKind(StrEnum):
    PULL = "pull"  # opened, pushed, edited, retargeted, closed, or a change of unknown kind
    LABELS = "labels"
    COMMENT = "comment"  # written or edited
    COMMENT_DELETED = "comment_deleted"
    REVIEW = "review"
    CHECK = "check"  # names a head, and may name no pull request
    PUSH = "push"  # to a branch; names no pull request
    SWEEP = "sweep"


@dataclass(frozen=True)
class Event:
    # The same for a repeated delivery.
    id: str
    kind: EventKind
    repository: str
    sender: str = ""
    sender_is_bot: bool = False
    number: int | None = None
    head: str | None = None
    target: str | None = None
    comment: Comment | None = None
    # The forge does not say what changed, so it may be no more than a label.
    vague: bool = False
