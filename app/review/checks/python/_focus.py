"""The part of a file whose types a change can affect. The type checker's time goes by what it is shown."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.review.checks._newly import edited_lines
from app.review.checks.python._project import BASES, IMPORT
from app.review.source import Source, words_of
from app.review.syntax.python_outline import Definition, hollowed, outline_of

# The attributes and globals that a function may assign, unpack into, loop with or annotate.
_SETS = re.compile(r"(?:self|cls)\.(\w+)(?= *(?:=[^=]|[:,)\]\n]|in ))|global ([\w, ]+)")


@dataclass(frozen=True)
class Focus:
    """The edited lines, those that use a name whose meaning changed, and the functions around them.

    A class that derives from such a name is covered whole.
    """

    source: Source
    edits: Sequence[range]
    names: frozenset[str]

    def covers(self, lines: range) -> bool:
        around = next((each.lines for each in self.functions if lines.start in each.lines), lines)
        return self._is_marked(around)

    @property
    def covered_functions(self) -> list[range]:
        return [each.lines for each in self.functions if self._is_marked(each.lines)]

    def passes_over(self, line: int) -> bool:
        """Whether it is in a function that is not covered."""
        return any(line in each.lines and not self._is_marked(each.lines) for each in self.functions)

    @cached_property
    def functions(self) -> list[Definition]:
        return [each for each in outline_of(self.source) if not each.is_class]

    @cached_property
    def words(self) -> set[str]:
        """Those of the covered functions and imports, and of all other code outside functions."""
        lines = list(self.source.lines)
        for function in self.functions:
            if not self._is_marked(span := function.lines):
                lines[span.start - 1 : span.stop - 1] = [""] * len(span)
        text = "\n" + "\n".join(lines)

        def if_marked(found: re.Match[str]) -> str:
            first = text.count("\n", 0, found.start() + 1)
            return found[0] if self._is_marked(range(first, first + found[0].count("\n"))) else ""

        return words_of(IMPORT.sub(if_marked, text))

    def narrowed(self, words: set[str]) -> tuple[Source, set[str]]:
        """Without the bodies that bear on nothing in focus, and the words of those kept for what they set."""
        idle, more = [], set[str]()
        for function in self.functions:
            if not self._is_marked(function.lines):
                code = "\n".join(self.source.lines[function.lines.start - 1 : function.lines.stop - 1]) + "\n"
                name = function.name.rpartition(".")[2]
                assigned = words_of(" ".join(map("".join, _SETS.findall(code))))
                if name in words or name.startswith("__") or not words.isdisjoint(assigned):
                    more |= words_of(code)
                else:
                    idle.append(function)
        return hollowed(self.source, idle), more

    def _is_marked(self, lines: range) -> bool:
        index = bisect_left(self._marked, lines.start)
        return index < len(self._marked) and self._marked[index] < lines.stop

    @cached_property
    def _marked(self) -> list[int]:
        return sorted(edited_lines([*self.edits, *self._subclasses()]).union(self._mentions()))

    def _subclasses(self) -> Iterator[range]:
        """They reach their base through `self` and `super()`, without naming it."""
        names = set(self.names)
        for each in outline_of(self.source) if names else ():
            if each.is_class:
                name = each.name.rpartition(".")[2]
                code = "\n".join(self.source.lines[each.lines.start - 1 : each.lines.stop - 1])
                bases = BASES.match(code, code.find(f"class {name}"))
                if bases and not names.isdisjoint(words_of(bases[1])):
                    names.add(name)
                    yield each.lines

    def _mentions(self) -> Iterator[int]:
        text, line, position = self.source.text, 1, 0
        if present := self.names and self.names & words_of(text):
            for found in re.finditer(rf"\b(?:{'|'.join(map(re.escape, present))})\b", text):
                line += text.count("\n", position, position := found.start())
                yield line


def narrow(focuses: Sequence[Focus]) -> tuple[dict[str, Source], set[str]]:
    """What to show the type checker of each file, and the names that it must be able to follow."""
    words = set().union(*(focus.words for focus in focuses))
    narrowed = [focus.narrowed(words) for focus in focuses]
    return {source.path: source for source, _ in narrowed}, words.union(*(more for _, more in narrowed))
