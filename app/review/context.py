"""What a check may look at: the changed files, and the whole repository before and after."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from app.domain.change import MAX_BLOB_BYTES, Change, Entry, FileChange
from app.git.patterns import whole_words
from app.git.repository import Repository, decode
from app.review.cache import Cache
from app.review.source import Source, decode_source

MAX_CHANGE_BYTES = 256 * 1024 * 1024
_FILES_AT_ONCE = 100
_LAST = chr(0x10FFFF)


def folders_above(path: str) -> list[str]:
    """From the root, which is empty, downwards. The others end with a slash."""
    return ["", *(path[: end + 1] for end, letter in enumerate(path.rstrip("/")) if letter == "/")]


# Pushes and other pull requests start from the same few commits.
_tree = lru_cache(maxsize=3)(Repository.tree)


class Snapshot:
    """The repository at one commit. Each call costs a git process, so ask for many things at once."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self.repository = repository
        self.revision = revision
        self._sources: dict[Entry, Source] = {}

    @cached_property
    def tree(self) -> dict[str, Entry]:
        return _tree(self.repository, self.revision)

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self.tree)

    def paths_under(self, folder: str) -> list[str]:
        """Those that start so. A folder ends with a slash, or is empty for the root."""
        paths = self._sorted_paths
        return paths[bisect_left(paths, folder) : bisect_left(paths, folder + _LAST)]

    def children(self, folder: str) -> list[str]:
        """The names directly in a folder. A folder's own name ends with a slash."""
        paths, names = self._sorted_paths, []
        position = bisect_left(paths, folder)
        while position < len(paths) and paths[position].startswith(folder):
            name, slash, _ = paths[position][len(folder) :].partition("/")
            names.append(name + slash)
            position = bisect_left(paths, f"{folder}{name}/{_LAST}", position) if slash else position + 1
        return names

    def exists(self, path: str) -> bool:
        """As a file or a folder. What lies behind a submodule or a symbolic link is taken on trust."""
        if path == "." or path in self.tree or self.paths_under(path + "/"):
            return True
        above = (self.tree.get(folder[:-1]) for folder in folders_above(path))
        return any(entry and not entry.is_file for entry in above)

    def neighbourhood(self, path: str, max_files: int) -> str:
        """The widest folder around a path that is small enough to search quickly, or else its own."""
        folders = folders_above(path)
        return next((folder for folder in folders if len(self.paths_under(folder)) <= max_files), folders[-1])

    def pathspec_near(self, path: str, max_files: int) -> str:
        """The neighbourhood; or only the files beside the path, if its own folder is too large."""
        folder = self.neighbourhood(path, max_files)
        if len(self.paths_under(folder)) <= max_files:
            return f":(literal){folder}" if folder else "."
        return ":(glob)" + re.sub(r"[*?\[\\]", r"\\\g<0>", folder) + "*"

    def read(self, paths: Iterable[str]) -> dict[str, Source]:
        """Those of the paths that are text files within the size limit."""
        return self.read_entries(self.tree[path] for path in paths if path in self.tree)

    def read_entries(self, entries: Iterable[Entry]) -> dict[str, Source]:
        files = [entry for entry in entries if entry.is_file]
        unread = [entry for entry in files if entry not in self._sources]
        contents = self.repository.blobs((entry.blob for entry in unread), MAX_BLOB_BYTES) if unread else {}
        self.keep(unread, contents)
        return {entry.path: self._sources[entry] for entry in files if entry in self._sources}

    def keep(self, entries: Iterable[Entry], contents: dict[str, bytes]) -> dict[str, Source]:
        """Takes in blobs that were read already, and returns those that are text."""
        kept = {
            entry: Source(entry.path, entry.blob, decode_source(content), b"\r\n" in content)
            for entry in entries
            if entry.is_file and (content := contents.get(entry.blob)) is not None and b"\0" not in content
        }
        self._sources |= kept
        return {entry.path: source for entry, source in kept.items()}

    def paths_mentioning(self, words: Iterable[str], pathspecs: Iterable[str] = ()) -> list[str]:
        found = self._grep("-l", whole_words(words), pathspecs)
        return [name.partition(":")[2] for name in found.split("\0")[:-1]]

    def lines_matching(self, patterns: Iterable[str], pathspecs: Iterable[str]) -> list[tuple[str, str]]:
        """Each with its path."""
        return re.findall(r":([^\0]+)\0(.*)\n", self._grep("--no-line-number", patterns, pathspecs))

    def _grep(self, form: str, patterns: Iterable[str], pathspecs: Iterable[str]) -> str:
        command = (
            "grep",
            form,
            "-zIP",
            "--no-color",
            "--no-column",
            "-f",
            "-",
            self.revision,
            "--",
            *pathspecs,
        )
        listed = "\n".join(patterns).encode()
        return decode(self.repository.run(*command, stdin=listed, accept=(0, 1))) if listed else ""


class _After(Snapshot):
    """Making the change in the base's tree is much quicker than listing another."""

    def __init__(self, base: Snapshot, change: Change) -> None:
        super().__init__(base.repository, change.head)
        self._base, self._sources = base, base._sources
        self._files = change.files

    @cached_property
    def tree(self) -> dict[str, Entry]:
        tree = dict(self._base.tree)
        for file in self._files:
            if file.old:
                del tree[file.old.path]
        return tree | {file.path: file.new for file in self._files if file.new}


@dataclass(frozen=True)
class ChangedFile:
    """A changed text file. `old` is None if it was added, and `new` if it was deleted."""

    diff: FileChange
    old: Source | None
    new: Source | None

    @property
    def path(self) -> str:
        return self.diff.path

    @property
    def new_lines(self) -> list[str]:
        return self.new.lines if self.new else []

    @cached_property
    def added_text(self) -> list[str]:
        lines = self.new_lines
        return [line for hunk in self.diff.hunks for line in lines[hunk.new.start - 1 : hunk.new.stop - 1]]

    @cached_property
    def removed_text(self) -> list[str]:
        lines = self.old.lines if self.old else []
        return [line for hunk in self.diff.hunks for line in lines[hunk.old.start - 1 : hunk.old.stop - 1]]

    def touches(self, line: int, end_line: int | None = None) -> bool:
        return not self.diff.added_lines.isdisjoint(range(line, (end_line or line) + 1))


@dataclass(frozen=True)
class ReviewContext:
    change: Change
    base: Snapshot
    head: Snapshot
    files: tuple[ChangedFile, ...]
    cache: Cache
    # The files that came after the limit on a change's size was reached.
    unread: tuple[str, ...] = ()


def load_context(repository: Repository, change: Change, cache: Cache) -> ReviewContext:
    base = Snapshot(repository, change.base)
    head = _After(base, change)
    waiting = [file for file in change.files if not file.binary]
    files: list[ChangedFile] = []
    size = 0
    while waiting and size < MAX_CHANGE_BYTES:
        batch, waiting = waiting[:_FILES_AT_ONCE], waiting[_FILES_AT_ONCE:]
        entries = [entry for file in batch for entry in (file.old, file.new) if entry and entry.is_file]
        contents = repository.blobs((entry.blob for entry in entries), MAX_BLOB_BYTES)
        size += sum(map(len, contents.values()))
        old = base.keep((file.old for file in batch if file.old), contents)
        new = head.keep((file.new for file in batch if file.new), contents)
        files += (
            ChangedFile(file, old[file.old.path] if file.old else None, new[file.path] if file.new else None)
            for file in batch
            if (not file.old or file.old.path in old) and (not file.new or file.path in new)
        )
    return ReviewContext(change, base, head, tuple(files), cache, tuple(file.path for file in waiting))
