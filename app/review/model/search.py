"""Finding definitions and uses in the head, for many names with one `git grep`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from app.git.repository import decode
from app.review.context import Snapshot
from app.review.model.names import WORD
from app.review.source import language_of, suffixes_of

# In a repository with more files than this, only the folders around the change are searched.
MAX_SEARCHED_FILES = 8000
# Keeps an expression within the size that PCRE compiles.
NAMES_PER_SEARCH = 1500
MAX_USES_PER_FILE = 30

# NAMES stands for the alternatives. Each is anchored, so that a line that defines nothing fails at once.
_PYTHON = r"^(?:\s*(?:async )?(?:def|class) \KNAMES\b|(?: {4}|\s+self\.)?\KNAMES(?=(?:: [^=]+)? = ))"
_CPP = (
    r"^\s*(?:(?:#\s*define|\}|using)\s+\KNAMES\b|\K(?=[A-Z]\w+ = )NAMES\b"
    r"|(?!return|else|case|goto|new|delete|throw|\*)(?:[\w:<>]++[ *&]++)+(?:\w++(?:<[^>]*>)?::)*"
    r"\KNAMES(?=\s*(?:[(=\[{;]|:[^:]|$)))"
)
_OTHER = (
    r"(?i:\b(?:func(?: \([^)]*\))?|fn|function|macro|class|struct|enum|interface|trait|type|const|set)[ (]+)"
    r"\KNAMES\b|^\s*(?:(?:public|protected|private|static) [\w<>\[\], ]*? )?\KNAMES(?=\([^;]*\{$)"
)
# What such a file holds is no context for code, and may be a secret that no pattern knows.
_PRIVATE = re.compile(r"(^|/)(\.env[^/]*|\.netrc|\.npmrc|\.pypirc|id_\w+|credentials[^/]*)$|\.(pem|key|p12)$")


class Place(NamedTuple):
    path: str
    line: int


Found = dict[str, list[Place]]


class Search:
    def __init__(self, head: Snapshot, ignored: Callable[[str], bool]) -> None:
        self._head = head
        self._ignored = ignored

    def may_show(self, path: str) -> bool:
        return not (self._ignored(path) or _PRIVATE.search(path))

    def definitions(self, names: Iterable[str], paths: Sequence[str]) -> Found:
        """Where files of the same language as `paths`, which share one, seem to define the names."""
        shape = {"python": _PYTHON, "cpp": _CPP}.get(language_of(paths[0]) or "", _OTHER)
        return self._names(shape, names, paths)

    def uses(self, names: Iterable[str], paths: Sequence[str]) -> Found:
        return self._names(r"\bNAMES\b", names, paths, f"--max-count={MAX_USES_PER_FILE}")

    def text(self, text: str, near: str) -> list[Place]:
        """Nearest first, in files of any kind."""
        folder = f":(literal){self._head.neighbourhood(near, MAX_SEARCHED_FILES) or '.'}"
        places = (place for _, place in self._grep(["-F", "--max-count=2", "-e", text], [folder]))
        return nearest_first(places, near)

    def _names(self, shape: str, names: Iterable[str], paths: Sequence[str], *options: str) -> Found:
        words = sorted({name for name in names if WORD.fullmatch(name) and len(name) < 100})
        folders = {self._head.neighbourhood(path, MAX_SEARCHED_FILES) for path in set(paths)}
        suffixes = suffixes_of(language_of(paths[0]))
        pathspecs = [
            f"{re.sub(r'[][*?:]', '?', folder)}*{end}" for folder in sorted(folders) for end in suffixes
        ]
        found = defaultdict(list)
        for start in range(0, len(words) if pathspecs else 0, NAMES_PER_SEARCH):
            alternatives = _trie(words[start : start + NAMES_PER_SEARCH])
            pattern = f"(?(DEFINE)({alternatives}))" + shape.replace("NAMES", "(?1)")
            for name, place in self._grep(["-P", *options, "-e", pattern], pathspecs):
                found[name].append(place)
        return found

    def _grep(self, arguments: list[str], pathspecs: list[str]) -> Iterator[tuple[str, Place]]:
        revision = self._head.revision
        command = ("grep", "-nzIo", "--no-color", "--no-column", *arguments, revision, "--", *pathspecs)
        output = decode(self._head.repository.run(*command, accept=(0, 1)))
        rows = re.findall(rf"{revision}:([^\0]+)\0(\d+)\0(.*)\n", output)
        for path, its_rows in groupby(rows, key=lambda row: row[0]):
            if self.may_show(path):
                yield from ((match, Place(path, int(line))) for _, line, match in its_rows)


def nearest_first(places: Iterable[Place], path: str) -> list[Place]:
    def distance(place: Place) -> tuple[bool, int]:
        return place.path != path, -len(posixpath.commonprefix([place.path, path]))

    return sorted(dict.fromkeys(places), key=distance)


def _trie(words: Sequence[str]) -> str:
    """Sorted words as an expression that shares their beginnings, and so is as quick for many as for few."""
    if len(words) == 1:
        return words[0]
    branches = [
        first + _trie([word[1:] for word in group]) for first, group in groupby(words, lambda w: w[:1])
    ]
    # The longest must be tried first, since older PCRE never goes back into a called group.
    return f"(?:{'|'.join(reversed(branches))})" if len(branches) > 1 else branches[0]
