"""Users' patterns, matched all at once and in linear time."""

import re

import re2

from app.domain.errors import Fault, FaultyFile

MAX_MEMORY = 32 * 1024 * 1024


class Patterns:
    """Regular expressions to search paths for. Add them all, then compile."""

    def __init__(self, source: str) -> None:
        options = re2.Options()
        options.log_errors = False
        options.max_mem = MAX_MEMORY
        options.dot_nl = True  # a line break in a file's name must not take it from its owners
        self._source = source
        self._set = re2.Set.SearchSet(options)

    def add(self, expression: str) -> bool:
        """False if it is not valid."""
        try:
            self._set.Add(expression)
        except re2.error:
            return False
        return True

    def compile(self) -> None:
        try:
            self._set.Compile()
        except re2.error:
            problem = f"the patterns need more than {MAX_MEMORY // 1024**2} MiB; use fewer or simpler ones"
            raise FaultyFile(Fault(self._source, 1, problem)) from None

    def matching(self, path: str) -> list[int]:
        """The positions, in the order of adding, of those that are found in the path."""
        return sorted(self._set.Match(path.encode(errors="replace")) or ())


def not_an_expression(text: str) -> str:
    return f"{text} is not a regular expression in RE2 syntax (no look-around, no back-references)"


def glob_expression(glob: str) -> str:
    """`*` and `?` stay within one part of a path, and `**` as a whole part crosses any number."""
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "?": "[^/]"}

    def translate(match: re.Match[str]) -> str:
        if match["wild"]:
            return wildcards[match["wild"]]
        return "[^/]*" if match["stars"] else str(re2.escape(match[0][-1]))

    return re.sub(r"(?P<wild>(?<![^/])\*\*(?:/|$)|\?)|(?P<stars>\*+)|\\?.", translate, glob, flags=re.DOTALL)
