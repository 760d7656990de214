"""Telling the faults that a change brings from those that it only moves or reformats."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache

from app.domain.review import Finding
from app.review.checks._newly import counterparts, unmatched
from app.review.context import ChangedFile
from app.review.source import Source
from app.review.syntax.cpp import Definition, parse
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import Declarations
from app.review.syntax.cpp_tree import squeeze

_LINE_NUMBER = re.compile(r"\blines? \d+|\s")


def introduced(found: Iterable[Finding], earlier: Iterable[Finding]) -> list[Finding]:
    """`found`, less one for each earlier finding that says the same. The first to match are dropped."""
    found = list(found)
    return unmatched(found, earlier if found else (), _gist)


def functions_of(sources: list[Source], definitions: list[Definition]) -> Iterator[Function]:
    """`sources` is the file and then its headers."""
    declarations = _declarations(tuple(sources))
    for definition in {id(each.raw): each for each in definitions}.values():
        if definition.has_body or definition.kind == "variable":
            yield Function(parse(sources[0]), definition, declarations)


@lru_cache(maxsize=256)
def _declarations(sources: tuple[Source, ...]) -> Declarations:
    """Shared, so that one check's lookups serve the next."""
    return Declarations(sources)


def _gist(finding: Finding) -> tuple[str, str]:
    return finding.rule, _LINE_NUMBER.sub("", finding.message.en)


@lru_cache(maxsize=1024)
def edited_definitions(file: ChangedFile) -> list[Definition]:
    """Those that the change adds or edits, beyond their layout and comments."""
    if not file.new:
        return []
    before = {squeeze(each.raw.text()) for each in replaced_definitions(file)}
    return [each for each in _touched(file) if not before or squeeze(each.raw.text()) not in before]


@lru_cache(maxsize=1024)
def replaced_definitions(file: ChangedFile) -> list[Definition]:
    """Those of the base that the change touches."""
    if not file.old:
        return []
    ends = (range(each.end_line, each.end_line + 1) for each in _touched(file))
    hunks = file.diff.hunks
    return definitions_at(file.old, [*(hunk.old for hunk in hunks), *counterparts(ends, hunks)])


def _touched(file: ChangedFile) -> list[Definition]:
    return definitions_at(file.new, (hunk.new for hunk in file.diff.hunks)) if file.new else []


def definitions_at(source: Source, lines: Iterable[range]) -> list[Definition]:
    """An empty range is a deletion, which touches the definition around it."""
    touched = sorted({line for span in lines for line in span or (span.start,)})
    definitions = parse(source).definitions if touched else []
    return [
        each for each in definitions if bisect_left(touched, each.line) < bisect_right(touched, each.end_line)
    ]
