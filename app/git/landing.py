"""Finding, in the target branch's own history, what a merged pull request added to it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from app.domain.backport import Landing
from app.git.repository import Repository, decode


@dataclass(frozen=True)
class _Step:
    commit: str
    parents: list[str]
    # Who wrote it and when, which a rebase keeps and a squash does not.
    written: str
    subject: str


def find_landing(repository: Repository, merged: str, head: str, earlier: Collection[str]) -> Landing | None:
    """`merged` is the commit that the merge left on top, and `head` was the pull request's.

    `earlier` are commits that the target is known to have had at other times, such as other merges.
    None if they do not tell where a fast-forward began.
    """
    if merged == head:
        return _fast_forward(repository, head, earlier)
    own = _steps(repository, f"{merged}..{head}")
    landed = _steps(repository, "--first-parent", f"--max-count={len(own) or 1}", merged)
    if not landed[0].parents:
        return None
    before = landed[0].parents[0]
    if len(landed[0].parents) > 1:
        return Landing(before, merged, tuple(repository.commits(before, landed[0].parents[1])))
    # A forge may reword the last commit of a rebase, but not those below it.
    rebased = any(step.written == landed[0].written for step in own)
    unmatched = Counter((step.written, step.subject) for step in own)
    for step in landed[1:] if rebased else ():
        if not unmatched[step.written, step.subject] or len(step.parents) != 1 or step.commit in earlier:
            break
        unmatched[step.written, step.subject] -= 1
        before = step.parents[0]
    commits = repository.commits(before, head) or repository.commits(before, merged)
    return Landing(before, merged, tuple(commits), is_series=before != landed[0].parents[0])


def _fast_forward(repository: Repository, head: str, earlier: Collection[str]) -> Landing | None:
    """It began at the latest of the earlier commits that the head contains."""
    for commit in decode(repository.run("rev-list", "--topo-order", head)).split()[1:]:
        if commit in earlier:
            return Landing(commit, head, tuple(repository.commits(commit, head)), is_series=True)
    return None


def _steps(repository: Repository, *arguments: str) -> list[_Step]:
    log = decode(repository.run("log", "-z", "--format=%H%n%P%n%ae %at%n%s", *arguments))
    records = (record.split("\n", 3) for record in log.split("\0") if record)
    return [_Step(commit, parents.split(), *rest) for commit, parents, *rest in records]
