"""What Menshen needs from a forge. Code elsewhere asks what a forge can do, never which one it is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from app.config.forge_settings import ForgeSettings
from app.domain.ci import Job
from app.domain.event import Event
from app.domain.pull import Access, Comment, HistoryEntry, Issue, PullRef, PullRequest, RepositoryInfo
from app.domain.remote import Remote
from app.forges.api import Api
from app.forges.errors import NotFound


@dataclass(frozen=True)
class Capabilities:
    commit_statuses: bool
    # The merge call names the commit, and the forge refuses any other.
    merges_by_commit: bool
    # An unresolved inline comment can block the merge, so only blocking findings go inline.
    threads_block: bool
    # An inline comment can carry a fix that the author applies with a click.
    suggestions: bool
    reactions: bool
    codeowners_dialect: Literal["github", "gitea"]
    max_comment_characters: int = 65_000
    # For so long after a webhook, the API may still answer as if the event had not happened.
    lag_seconds: float = 0
    # A pull request's `target_head` is the branch's tip at that very moment.
    names_target_tip: bool = False


@dataclass(frozen=True)
class InlineComment:
    """Lines are those of the new file. One read from the forge has an `id`, and may lack its path."""

    path: str
    line: int
    end_line: int
    body: str
    id: str = ""
    resolved: bool = False


class Webhooks(ABC):
    """Reads deliveries, with no I/O. Header names are in lower case."""

    @abstractmethod
    def verify(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool: ...

    @abstractmethod
    def parse(self, headers: Mapping[str, str], payload: Any) -> Event | None:
        """None for an event of no interest. Raises `MalformedPayload`."""


class Forge(ABC):
    """Safe to share between threads. Lists are whole: a call that cannot read every page raises."""

    capabilities: Capabilities
    api: Api

    def __init__(self, name: str, settings: ForgeSettings) -> None:
        self.name = name
        self.settings = settings
        if settings.api_lag is not None:
            self.capabilities = replace(self.capabilities, lag_seconds=settings.api_lag.total_seconds())

    @property
    def clock_offset(self) -> timedelta:
        """How far the forge's clock is ahead of ours."""
        return self.api.clock_offset

    # Addresses, built from the settings and never taken from a payload

    @abstractmethod
    def remote(self, repository: str) -> Remote: ...

    @abstractmethod
    def pull_url(self, ref: PullRef) -> str: ...

    @abstractmethod
    def file_url(self, repository: str, commit_or_branch: str, path: str) -> str: ...

    # Repositories and people

    @abstractmethod
    def own_login(self) -> str:
        """Asked of the forge once."""

    @abstractmethod
    def repository(self, name: str) -> RepositoryInfo: ...

    @abstractmethod
    def repositories(self, owner: str | None) -> list[RepositoryInfo]:
        """One owner's, or all that the token belongs to. Archived ones are left out."""

    @abstractmethod
    def access(self, repository: str, login: str) -> Access: ...

    @abstractmethod
    def pushers(self, repository: str) -> list[str]:
        """Some people who can push, to suggest as reviewers. Grants nothing, and need not be whole."""

    @abstractmethod
    def team_members(self, team: str) -> frozenset[str]:
        """For `org/team`. Empty if there is no such team or it cannot be read."""

    @abstractmethod
    def install_webhook(self, repository: str, url: str, secret: str) -> None:
        """Adds our webhook, or brings the one with this address up to date."""

    def webhook_urls(self, repository: str) -> list[str]:
        """Takes admin rights. All three forges list their hooks at the same address."""
        return [hook.get("config", hook).get("url") for hook in self.api.paged(f"/repos/{repository}/hooks")]

    def labels(self, repository: str) -> set[str]:
        return {label["name"] for label in self.api.paged(f"/repos/{repository}/labels")}

    @abstractmethod
    def create_label(self, repository: str, name: str, colour: str) -> None: ...

    # Reading a pull request

    @abstractmethod
    def pull(self, ref: PullRef) -> PullRequest: ...

    @abstractmethod
    def pulls(self, repository: str, updated_since: datetime | None) -> list[PullRequest]:
        """All open ones, or those in any state that changed at or after a time."""

    @abstractmethod
    def comments(self, ref: PullRef) -> list[Comment]:
        """The conversation, our own comments included."""

    @abstractmethod
    def reviews(self, ref: PullRef) -> list[Comment]:
        """Submitted reviews that have not been dismissed, and any comments that only a review lists."""

    @abstractmethod
    def history(self, ref: PullRef) -> list[HistoryEntry]:
        """Oldest first."""

    @abstractmethod
    def checks(self, repository: str, commit: str) -> list[Job]:
        """The latest result under each name."""

    @abstractmethod
    def required_checks(self, repository: str, branch: str) -> list[str]:
        """What branch protection demands, as glob patterns."""

    @abstractmethod
    def linked_issues(self, pull: PullRequest) -> list[Issue]:
        """Those that the pull request says it closes."""

    @abstractmethod
    def own_inline_comments(self, ref: PullRef) -> list[InlineComment]: ...

    # Writing

    @abstractmethod
    def create_comment(self, ref: PullRef, body: str) -> str:
        """Returns the id that `comments` will give it."""

    @abstractmethod
    def edit_comment(self, ref: PullRef, comment_id: str, body: str) -> None: ...

    @abstractmethod
    def post_inline_comments(self, ref: PullRef, commit: str, comments: Sequence[InlineComment]) -> None: ...

    @abstractmethod
    def add_labels(self, ref: PullRef, names: Collection[str]) -> None:
        """Creates any that the repository lacks."""

    @abstractmethod
    def remove_labels(self, ref: PullRef, names: Collection[str]) -> None: ...

    @abstractmethod
    def assign(self, ref: PullRef, logins: Collection[str], *, remove: bool) -> None: ...

    @abstractmethod
    def request_reviews(self, ref: PullRef, logins: Collection[str], *, remove: bool) -> None: ...

    @abstractmethod
    def merge(self, pull: PullRequest, method: str, title: str, message: str) -> None:
        """Merges `pull.head`, by "merge", "squash" or "rebase". Raises `MergeRefused`."""

    @abstractmethod
    def close_issue(self, issue: Issue) -> None: ...

    @abstractmethod
    def set_milestone(self, ref: PullRef, title: str) -> None:
        """Raises `NotFound` if no open milestone has the title."""

    def _milestone(self, ref: PullRef, title: str) -> Any:
        for milestone in self.api.paged(f"/repos/{ref.repository.name}/milestones", state="open"):
            if milestone["title"] == title:
                return milestone
        raise NotFound("set the milestone", 404, f"no open milestone is called {title}")

    @abstractmethod
    def create_pull(
        self, repository: str, branch: str, target: str, title: str, body: str
    ) -> PullRequest: ...

    @abstractmethod
    def find_pull(self, repository: str, branch: str, target: str) -> PullRequest | None:
        """The one, in any state, from a branch of the repository itself."""

    # Called only where `capabilities`, or a check's `handle`, says that the forge can

    def set_status(self, repository: str, commit: str, passed: bool, description: str, url: str) -> None:
        """Publishes `GATE_STATUS`, as success or pending."""
        raise NotImplementedError

    def acknowledge(self, ref: PullRef, comment_id: str) -> None:
        """Reacts to a comment."""
        raise NotImplementedError

    def resolve_thread(self, ref: PullRef, comment: InlineComment) -> None:
        raise NotImplementedError

    def restart_checks(self, repository: str, checks: Sequence[Job]) -> None:
        raise NotImplementedError

    def cancel_checks(self, repository: str, checks: Sequence[Job]) -> None:
        raise NotImplementedError
