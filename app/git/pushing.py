"""Making and removing branches on the forge. Neither can overwrite what somebody else has pushed."""

import re
from collections.abc import Mapping

from app.domain.errors import Unavailable
from app.git.mirror import Mirror

_REFUSAL = re.compile(r"\[(?:remote )?rejected\] [^(]*(?:\(delete\)[^(]*)?\(([^)]*)\)|returned error: (403)")


def create_branches(mirror: Mirror, commits: Mapping[str, str]) -> dict[str, str]:
    """Returns the forge's reason for each branch that it refused."""
    reason = _push(mirror, {branch: ("", commit) for branch, commit in commits.items()}) if commits else None
    if reason is None or len(commits) == 1:
        return dict.fromkeys(commits, reason) if reason else {}
    # A hook that objects to one branch turns them all away.
    reasons = {branch: _push(mirror, {branch: ("", commit)}) for branch, commit in commits.items()}
    return {branch: reason for branch, reason in reasons.items() if reason}


def remove_branch(mirror: Mirror, branch: str, tip: str) -> str | None:
    """Only if it is still at `tip`. Returns the reason if it stays."""
    return _push(mirror, {branch: (tip, "")})


def _push(mirror: Mirror, moves: Mapping[str, tuple[str, str]]) -> str | None:
    leases = (f"--force-with-lease=refs/heads/{branch}:{old}" for branch, (old, _) in moves.items())
    refspecs = (f"{new}:refs/heads/{branch}" for branch, (_, new) in moves.items())
    try:
        mirror.talk("push", "--quiet", *leases, mirror.url, *refspecs)
    except Unavailable as error:
        if refusal := _REFUSAL.search(str(error)):
            return refusal[1] or refusal[2]
        raise
    return None
