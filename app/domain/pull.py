"""A pull request and its conversation, as any forge tells them. Times are the forge's, with a zone."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum


@dataclass(frozen=True)
class RepositoryRef:
    """`forge` is the operator's name for it, and `name` is `owner/repo`."""

    forge: str
    name: str

    @property
    def owner(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def key(self) -> str:
        return f"{self.forge}:{self.name}"

    @classmethod
    def from_key(cls, key: str) -> "RepositoryRef":
        return cls(*key.split(":", 1))


@dataclass(frozen=True)
class PullRef:
    repository: RepositoryRef
    number: int

    @property
    def key(self) -> str:
        return f"{self.repository.key}#{self.number}"

    @classmethod
    def from_key(cls, key: str) -> "PullRef":
        repository, number = key.rsplit("#", 1)
        return cls(RepositoryRef.from_key(repository), int(number))

    def __str__(self) -> str:
        return f"{self.repository.name}#{self.number}"


class PullState(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    MERGED = "merged"


@dataclass(frozen=True)
class PullRequest:
    """Logins are in lower case, here and everywhere else."""

    ref: PullRef
    title: str
    body: str
    author: str
    state: PullState
    head: str
    target: str
    created_at: datetime
    updated_at: datetime
    # The target's tip as the API gives it, which may be stale. Git has the last word.
    target_head: str = ""
    draft: bool = False
    labels: frozenset[str] = frozenset()
    # The forge will refuse to merge until its review threads are resolved.
    open_threads: bool = False
    merge_commit: str | None = None
    merged_by: str | None = None
    # Where the forge recorded one. After a fast-forward, git alone cannot tell it.
    merge_base: str | None = None


class Stance(StrEnum):
    """What a review made with the forge's own buttons says."""

    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    COMMENTED = "commented"


@dataclass(frozen=True)
class Comment:
    """A comment, or a review if it has a stance. Ids are unique over both within a pull request."""

    id: str
    author: str
    body: str
    created_at: datetime
    # The body may not be what its author first wrote.
    edited: bool = False
    by_bot: bool = False
    stance: Stance | None = None
    # What it was written for, only where the forge itself vouches for that.
    head: str | None = None
    target: str | None = None


class Access(IntEnum):
    UNKNOWN = 0  # the forge would not say, which is not the same as "stranger"
    STRANGER = 1
    MEMBER = 2  # belongs to the repository or its organisation, but cannot push
    PUSH = 3
    ADMIN = 4


class HistoryKind(StrEnum):
    FORCE_PUSHED = "force_pushed"
    RETARGETED = "retargeted"
    LABELLED = "labelled"
    UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class HistoryEntry:
    kind: HistoryKind
    at: datetime
    actor: str
    # The label's name, or the head after a force-push if the forge names it.
    subject: str = ""


@dataclass(frozen=True)
class Issue:
    repository: str
    number: str
    open: bool


@dataclass(frozen=True)
class RepositoryInfo:
    name: str
    private: bool
    default_branch: str
