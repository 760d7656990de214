"""Telling the faults that a change brings from those that it only moves or reformats."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from app.domain.review import Finding
from app.review.source import Source
from app.review.syntax.cpp import Definition, parse
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import Declarations

_LINE_NUMBER = re.compile(r"\blines? \d+|\s")


def introduced(found: Iterable[Finding], earlier: Iterable[Finding]) -> list[Finding]:
    """`found` without one finding for each that says the same of the base. Put the likeliest to be old first."""
    found = list(found)
    known = Counter(map(_gist, earlier if found else ()))
    fresh = []
    for finding in found:
        known[gist := _gist(finding)] -= 1
        fresh += [finding] if known[gist] < 0 else []
    return fresh


def changed_definitions(source: Source, lines: Iterable[range]) -> list[Definition]:
    """Those that overlap a hunk. An empty range is a deletion, which changes the definition around it."""
    spans = [(span.start, span.stop - 1) if span else (span.start, span.start) for span in lines]
    return [
        each
        for each in parse(source).definitions
        if any(each.line <= last and first <= each.end_line for first, last in spans)
    ]


def functions_of(sources: list[Source], definitions: list[Definition]) -> Iterator[Function]:
    """`sources` is the file and then its headers."""
    declarations = Declarations(sources)
    for definition in {id(each.raw): each for each in definitions}.values():
        if definition.has_body or definition.kind == "variable":
            yield Function(parse(sources[0]), definition, declarations)


def _gist(finding: Finding) -> tuple[str, str]:
    return finding.rule, _LINE_NUMBER.sub("", finding.message.en)
