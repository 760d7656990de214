"""The kinds of pending work."""

from enum import IntEnum, StrEnum


class JobKind(StrEnum):
    RECONCILE = "reconcile"  # for a pull request
    MERGE = "merge"  # for a target branch
    RUNNER = "runner"  # for a CI runner
    REVIEW = "review"  # for a pull request
    BACKPORT = "backport"  # for the original pull request
    DEPENDANTS = "dependants"  # for a pull request that others may wait for
    DISCOVER = "discover"  # for a forge
    SWEEP = "sweep"  # for a repository
    BRANCHES = "branches"  # for a repository, after a push
    PRUNE = "prune"

    @property
    def queue(self) -> str:
        """Slow work has queues of its own, so that it never delays a command."""
        if self in (JobKind.RECONCILE, JobKind.MERGE, JobKind.DEPENDANTS):
            return "gate"
        return "review" if self is JobKind.REVIEW else "chores"


class Urgency(IntEnum):
    """Who gets the forge's calls first."""

    SWEEP = 0
    REVIEW = 1
    COMMAND = 2
