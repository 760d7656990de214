"""Everything that the gate may consider, gathered before it decides."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from app.domain.change import Commit
from app.domain.ci import Job, Run
from app.domain.dependency import Dependency
from app.domain.errors import Fault
from app.domain.ownership import Module
from app.domain.pull import Access, Comment, HistoryEntry, Issue, PullRequest
from app.domain.review import Review


@dataclass(frozen=True)
class Remark:
    """A comment as we first stored it. Its `head` is set only once that has been proved."""

    comment: Comment
    stored_at: datetime
    # The merge base of its head at the time.
    base: str | None = None
    # It has had its reply, and its one-off commands have run.
    handled: bool = False
    deleted: bool = False
    # Absent from the forge's latest list: deleted without a webhook, or not listed yet.
    missing: bool = False


@dataclass(frozen=True)
class Drift:
    """How the change now differs from the one that a vote was for."""

    modules: frozenset[str]


@dataclass(frozen=True)
class CiFacts:
    # When we first saw this head, by the forge's clock.
    head_since: datetime
    forge_has_checks: bool = True
    checks: tuple[Job, ...] = ()
    # Names and patterns that branch protection requires.
    expected_checks: tuple[str, ...] = ()
    previous_checks: tuple[Job, ...] = ()
    newest_check_seen_at: datetime | None = None
    # Oldest first, for this head and earlier ones.
    runs: tuple[Run, ...] = ()
    # For each of a pipeline's `builds`, how many commits the target has gained since.
    target_moved: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class ReviewFacts:
    """`review` is None until there is one for this head."""

    review: Review | None = None
    dismissed: frozenset[str] = frozenset()
    # For each commenter, how often they have asked for a review in the last hour.
    requests: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Facts:
    pull: PullRequest
    ci: CiFacts
    # The changed paths, by module.
    modules: Mapping[Module, tuple[str, ...]]
    remarks: tuple[Remark, ...] = ()
    # Of everybody who gave a command or a review.
    access: Mapping[str, Access] = field(default_factory=dict)
    teams: Mapping[str, frozenset[str]] = field(default_factory=dict)
    pushers: tuple[str, ...] = ()
    keepers: frozenset[str] = frozenset()
    # As the last decision left them.
    objecting_owners: frozenset[str] = frozenset()
    # A community repository names its own people; any other ownership file can only name members.
    owners_must_be_members: bool = True
    # By comment id. A vote on an earlier head that is absent here cannot be compared with this one.
    drift: Mapping[str, Drift] = field(default_factory=dict)
    retargeted_at: datetime | None = None
    history: tuple[HistoryEntry, ...] = ()
    # In the policy and ownership files: on the target now, and as the merge would leave them.
    faults: tuple[Fault, ...] = ()
    faults_after: tuple[Fault, ...] = ()
    conflicts: tuple[str, ...] = ()
    commits: tuple[Commit, ...] = ()
    # By address. One that is absent could not be looked up.
    signed: Mapping[str, bool] = field(default_factory=dict)
    issues: tuple[Issue, ...] = ()
    dependencies: tuple[Dependency, ...] = ()
    review: ReviewFacts = ReviewFacts()
    # Why merging into the target is paused.
    paused: str | None = None
    merge_refusal: str | None = None
    # A webhook named a head that the API does not show yet.
    forge_is_behind: bool = False
    own_login: str = ""

    @property
    def paths(self) -> list[str]:
        return [path for paths in self.modules.values() for path in paths]
