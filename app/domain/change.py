"""What a pull request changes, from the merge base to its head."""

from dataclasses import dataclass
from functools import cached_property

SYMLINK_MODE = "120000"
SUBMODULE_MODE = "160000"
# A larger file counts as binary: it is neither compared nor read.
MAX_BLOB_BYTES = 2 * 1024 * 1024


@dataclass(frozen=True)
class Entry:
    """A path in a tree."""

    path: str
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode not in (SYMLINK_MODE, SUBMODULE_MODE)


@dataclass(frozen=True)
class Hunk:
    """Lines replaced, with no context. Lines count from 1, and either range may be empty."""

    old: range
    new: range


@dataclass(frozen=True)
class FileChange:
    """`old` is None for an added file and `new` for a deleted one. Their paths differ after a rename."""

    old: Entry | None
    new: Entry | None
    hunks: tuple[Hunk, ...] = ()
    binary: bool = False

    @property
    def path(self) -> str:
        entry = self.new or self.old
        assert entry is not None
        return entry.path

    @property
    def renamed(self) -> bool:
        return self.old is not None and self.old.path != self.path

    @cached_property
    def added_lines(self) -> frozenset[int]:
        return frozenset(line for hunk in self.hunks for line in hunk.new)

    @cached_property
    def removed_lines(self) -> frozenset[int]:
        return frozenset(line for hunk in self.hunks for line in hunk.old)


@dataclass(frozen=True)
class Change:
    base: str
    head: str
    files: tuple[FileChange, ...]
    title: str = ""
    description: str = ""
    # The tip of the target branch, where what guides the review is read. Empty means `base`.
    target: str = ""


@dataclass(frozen=True)
class Commit:
    sha: str
    author_name: str
    author_email: str
    committer_email: str
    message: str
    is_merge: bool
