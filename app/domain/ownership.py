"""Who answers for which files, whatever kind of file said so."""

from dataclasses import dataclass


@dataclass(frozen=True)
class People:
    """Logins and `org/team` names, in lower case."""

    logins: frozenset[str] = frozenset()
    teams: frozenset[str] = frozenset()
    anyone_who_can_push: bool = False


PUSHERS = People(anyone_who_can_push=True)


@dataclass(frozen=True)
class Module:
    """Files that need the same people. A committer may also give lgtm."""

    name: str
    reviewers: People
    committers: People
    # The ownership file that says so, if there is one.
    source: str | None = None
    # False where Prow's auto_approve_unowned_subfolders waives the approval. The lgtm is still needed.
    needs_votes: bool = True
    labels: tuple[str, ...] = ()
