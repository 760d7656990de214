"""What git says about a pull request: its paths, its conflicts, and what is left of earlier votes."""

from dataclasses import dataclass
from functools import lru_cache

from app.domain.memory import Carryover
from app.git import merging
from app.git.diff import changed_paths
from app.git.mirror import Mirror
from app.git.repository import Repository


@dataclass(frozen=True)
class Placement:
    """A head against one tip of its target."""

    tip: str
    base: str
    head: str
    paths: tuple[str, ...]
    conflicts: tuple[str, ...]


@lru_cache(maxsize=256)
def place(repository: Repository, tip: str, head: str) -> Placement:
    base = repository.merge_base(tip, head) or tip
    paths = changed_paths(repository, base, head)
    if base == tip:
        return Placement(tip, base, head, tuple(paths), ())
    trial = merging.merge(repository, tip, head)
    # Where the target has since moved a file, the merge changes it at its new path, under other owners.
    landed = changed_paths(repository, tip, trial.tree)
    return Placement(tip, base, head, tuple(dict.fromkeys(paths + landed)), trial.conflicts)


def merged_tree(repository: Repository, placement: Placement) -> str:
    """Made anew each time: no fetch brings it back to a mirror that was lost."""
    if placement.base == placement.tip:
        return placement.head
    return merging.merge(repository, placement.tip, placement.head).tree


def carry_over(mirror: Mirror, number: int, voted: tuple[str, str], now: Placement) -> Carryover | None:
    """None if the voted commit cannot be had, or the target no longer holds the base that it stood on."""
    base, head = voted
    if not mirror.recover(number, head) or not mirror.has(base):
        return None
    if mirror.repository.merge_base(base, now.tip) != base:
        return None
    return Carryover(
        now.head, now.base, merging.drifted_paths(mirror.repository, voted, (now.base, now.head))
    )
