"""Finding definitions and uses in the head, for many names with one `git grep`."""

import logging
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from app.git.patterns import WORDS_PER_PATTERN, any_of
from app.git.repository import GitError, decode
from app.review.context import Snapshot
from app.review.findings import shorten
from app.review.model.names import WORD
from app.review.secrets import holds_credentials
from app.review.source import language_of, suffixes_of

# In a repository with more files than this, only the folders around the change are searched.
MAX_SEARCHED_FILES = 8000

# NAMES stands for the alternatives. Each is anchored, so that a line that defines nothing fails at once.
_PYTHON = r"^(?:\s*(?:async )?(?:def|class) \KNAMES\b|(?: {4}|\s+self\.)?\KNAMES(?=(?:: [^=]+)? = ))"
_CPP = (
    r"^\s*(?:(?:#\s*define|\}|using)\s+\KNAMES\b|\K(?=[A-Z]\w+ = )NAMES\b"
    r"|(?!return|else|case|goto|new|delete|throw|\*)(?:[\w:<>]++[ *&]++){1,8}(?:\w++(?:<[^>]*>)?::)*"
    r"\KNAMES(?=\s*(?:[(=\[{;]|:[^:]|$)))"
)
_OTHER = (
    r"(?i:\b(?:func(?: \([^)]*\))?|fn|function|macro|class|struct|enum|interface|trait|type|const|set)[ (]+)"
    r"\KNAMES\b|^\s*(?:(?:public|protected|private|static) [\w<>\[\], ]*? )?\KNAMES(?=\([^;]*\{$)"
)

log = logging.getLogger(__name__)


class Place(NamedTuple):
    path: str
    line: int


Found = dict[str, list[Place]]


class Search:
    def __init__(self, head: Snapshot, ignored: Callable[[str], bool]) -> None:
        self._head = head
        self._ignored = ignored

    def may_show(self, path: str) -> bool:
        return not (self._ignored(path) or holds_credentials(path))

    def names(self, defined: Set[str], used: Set[str], paths: Sequence[str]) -> tuple[Found, Found]:
        """Definitions of some names and uses of others, in the language that `paths` share.

        One search finds both, since most of its time goes to unpacking the files.
        """
        language = language_of(paths[0])
        shape = {"python": _PYTHON, "cpp": _CPP}.get(language or "", _OTHER)
        folders = sorted({self._head.neighbourhood(path, MAX_SEARCHED_FILES) for path in set(paths)})
        pathspecs = [
            f"{re.sub(r'[][*?:]', '?', f)}*{suffix}" for f in folders for suffix in suffixes_of(language)
        ]
        words = sorted(name for name in defined | used if WORD.fullmatch(name) and len(name) < 100)
        definitions: Found = defaultdict(list)
        uses: Found = defaultdict(list)
        for start in range(0, len(words) if pathspecs else 0, WORDS_PER_PATTERN):
            batch = words[start : start + WORDS_PER_PATTERN]
            pattern = f"(?(DEFINE)({any_of(batch)}))" + shape.replace("NAMES", "(?1)")
            if wanted := [word for word in batch if word in used]:
                # A use is printed with the sign after it, and a definition bare.
                pattern += rf"|\b{any_of(wanted)}[ -/:-@\[\]]"
            for match, place in self._grep(["-P", "-e", pattern], pathspecs):
                (definitions[match] if WORD.fullmatch(match) else uses[match[:-1]]).append(place)
        return definitions, uses

    def text(self, text: str, near: str) -> list[Place]:
        """Nearest first, in files of any kind."""
        folder = f":(literal){self._head.neighbourhood(near, MAX_SEARCHED_FILES) or '.'}"
        places = (place for _, place in self._grep(["-F", "--max-count=2", "-e", text], [folder]))
        return nearest_first(places, near)

    def _grep(self, arguments: list[str], pathspecs: list[str]) -> Iterator[tuple[str, Place]]:
        revision = self._head.revision
        command = ("grep", "-nzIo", "--no-color", "--no-column", *arguments, revision, "--", *pathspecs)
        try:
            output = decode(self._head.repository.run(*command, accept=(0, 1)))
        except GitError as error:
            log.warning("the model gets less context: %s", shorten(str(error), 300))
            return
        rows = re.findall(rf"{revision}:([^\0]+)\0(\d+)\0(.*)\n", output)
        for path, its_rows in groupby(rows, key=lambda row: row[0]):
            if self.may_show(path):
                yield from ((match, Place(path, int(line))) for _, line, match in its_rows)


def nearest_first(places: Iterable[Place], path: str) -> list[Place]:
    def distance(place: Place) -> tuple[bool, int]:
        return place.path != path, -len(posixpath.commonprefix([place.path, path]))

    return sorted(dict.fromkeys(places), key=distance)
