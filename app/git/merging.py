"""Trial merges, made in the object store with no work tree."""

from dataclasses import dataclass

from app.git.diff import changed_paths
from app.git.repository import GitError, Repository, decode

# Fixed, so that the same scaffolding always gets the same id and is stored once.
_SCAFFOLD = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Menshen"), ("EMAIL", "menshen@localhost"), ("DATE", "@0 +0000"))
}


@dataclass(frozen=True)
class TrialMerge:
    tree: str
    conflicts: tuple[str, ...]


def merge(repository: Repository, ours: str, theirs: str) -> TrialMerge:
    options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
    tree, *conflicts = decode(repository.run("merge-tree", *options, ours, theirs, accept=(0, 1))).split("\0")
    if not tree:  # git also exits with 1 for a commit that it cannot find
        raise GitError(f"git merge-tree: cannot merge {theirs} into {ours}")
    return TrialMerge(tree, tuple(filter(None, conflicts)))


def replay(repository: Repository, base: str, head: str, onto: str) -> TrialMerge:
    """Applies the change from `base` to `head` to another commit."""

    # Before git 2.40 a merge base cannot be named, so the three trees get a small history of their own.
    def scaffold(commit: str, *parent: str) -> str:
        return decode(repository.run("commit-tree", *parent, f"{commit}^{{tree}}", env=_SCAFFOLD)).strip()

    root = scaffold(base)
    return merge(repository, scaffold(onto, "-p", root), scaffold(head, "-p", root))


def drifted_paths(repository: Repository, voted: tuple[str, str], now: tuple[str, str]) -> tuple[str, ...]:
    """Where two changes, each a base and a head, differ once they stand on the same base."""
    (old_base, old_head), (base, head) = voted, now
    moved = TrialMerge(old_head, ()) if old_base == base else replay(repository, old_base, old_head, base)
    # A modify/delete or binary conflict leaves one side's content, which would compare equal.
    return tuple(sorted({*moved.conflicts, *changed_paths(repository, moved.tree, head)}))
