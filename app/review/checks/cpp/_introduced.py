"""Telling the faults that a change brings from those that it only moves or reformats."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from app.domain.review import Finding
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
    known = Counter(map(_gist, earlier if found else ()))
    fresh = []
    for finding in found:
        known[gist := _gist(finding)] -= 1
        fresh += [finding] if known[gist] < 0 else []
    return fresh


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
    touched = definitions_at(file.new, (hunk.new for hunk in file.diff.hunks))
    return [each for each in touched if not before or squeeze(each.raw.text()) not in before]


@lru_cache(maxsize=1024)
def replaced_definitions(file: ChangedFile) -> list[Definition]:
    """Those of the base that the change touches."""
    return definitions_at(file.old, (hunk.old for hunk in file.diff.hunks)) if file.old else []


def definitions_at(source: Source, lines: Iterable[range]) -> list[Definition]:
    """An empty range is a deletion, which touches the definition around it."""
    touched = sorted({line for span in lines for line in span or (span.start,)})
    definitions = parse(source).definitions if touched else []
    return [
        each for each in definitions if bisect_left(touched, each.line) < bisect_right(touched, each.end_line)
    ]
