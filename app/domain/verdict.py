"""What the gate decided, and why. Labels, the status comment, the dashboard and `simulate` show this."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from app.domain.ci import PipelineStatus, Run
from app.domain.text import Message

MERGE_REFUSED = "blocker.merge_refused"


class Awaited(StrEnum):
    """Whose move it is. A pull request waits for the first of these that it has a blocker for."""

    AUTHOR = "author"
    CI = "ci"
    REVIEW = "review"
    MERGE = "merge"


@dataclass(frozen=True)
class Blocker:
    """The message gives the reason and the remedy."""

    awaited: Awaited
    message: Message


@dataclass(frozen=True)
class Tally:
    voters: tuple[str, ...]
    needed: int
    # Who else could vote, the most useful first.
    candidates: tuple[str, ...] = ()

    @property
    def met(self) -> bool:
        return len(self.voters) >= self.needed


@dataclass(frozen=True)
class ModuleVerdict:
    name: str
    files: int
    lgtm: Tally
    approve: Tally
    source: str | None = None

    @property
    def met(self) -> bool:
        return self.lgtm.met and self.approve.met


@dataclass(frozen=True)
class DiscountedVote:
    voter: str
    vote: str
    reason: Message


@dataclass(frozen=True)
class Verdict:
    head: str
    target: str
    blockers: tuple[Blocker, ...]
    modules: tuple[ModuleVerdict, ...]
    discounted: tuple[DiscountedVote, ...]
    pipelines: tuple[PipelineStatus, ...]
    labels: frozenset[str]
    # Labels that must come off if they are on.
    unwanted_labels: frozenset[str]
    merge_method: str
    # None where no CLA is asked for.
    cla: Message | None = None

    @property
    def ready(self) -> bool:
        """Our own conditions hold. The forge may have refused, and is then asked again."""
        return all(blocker.message.key == MERGE_REFUSED for blocker in self.blockers)

    @property
    def awaited(self) -> Awaited:
        present = {blocker.awaited for blocker in self.blockers}
        return next((party for party in Awaited if party in present), Awaited.MERGE)

    @property
    def wanted_voters(self) -> list[str]:
        """Everybody whose vote would help."""
        tallies = (tally for module in self.modules for tally in (module.approve, module.lgtm))
        return list(dict.fromkeys(login for tally in tallies if not tally.met for login in tally.candidates))


class Action(StrEnum):
    ACKNOWLEDGE = "acknowledge"
    ADD_LABELS = "add_labels"
    ADD_KNOWN_LABELS = "add_known_labels"
    REMOVE_LABELS = "remove_labels"
    ASSIGN = "assign"
    UNASSIGN = "unassign"
    REQUEST_REVIEWS = "request_reviews"
    WITHDRAW_REQUESTS = "withdraw_requests"
    REVIEW = "review"
    DISMISS = "dismiss"
    CLOSE_ISSUES = "close_issues"
    SET_MILESTONE = "set_milestone"
    BACKPORT = "backport"
    CANCEL_BACKPORT = "cancel_backport"


@dataclass(frozen=True)
class Order:
    """Something to do once. `cause` is the comment that asked for it, or another unique word."""

    action: Action
    cause: str
    actor: str
    subjects: tuple[str, ...] = ()


@dataclass(frozen=True)
class Notice:
    """A comment to post. A second notice with the same key is dropped."""

    key: str
    to: tuple[str, ...]
    messages: tuple[Message, ...]


@dataclass(frozen=True)
class AuditRecord:
    """`actor` is empty for Menshen's own decisions."""

    actor: str
    action: str
    commit: str
    reasons: tuple[Message, ...] = ()


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    notices: tuple[Notice, ...]
    orders: tuple[Order, ...]
    # New runs, and those that have just been stopped.
    runs: tuple[Run, ...]
    records: tuple[AuditRecord, ...]
    # The comments that have now had their answer.
    handled: frozenset[str]
    # Those whose hold or request for changes is in force. It stays so if their module leaves the change.
    objecting_owners: frozenset[str]
    # When the verdict will change with no event.
    changes_at: datetime | None
    # It waits for something that may never send a webhook.
    needs_polling: bool
    # A commit on the target branch may change it.
    follows_target: bool
