"""Runs every module of functions/ on the functions that a change touches, parsing each only once."""

import importlib
import pkgutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial

from app.domain.review import Finding
from app.domain.text import Phrase
from app.review.check import Partial, Result, check
from app.review.checks.cpp import functions
from app.review.checks.cpp._introduced import (
    definitions_at,
    edited_definitions,
    functions_of,
    introduced,
    replaced_definitions,
)
from app.review.context import ChangedFile, ReviewContext
from app.review.source import Source
from app.review.syntax.cpp_function import Function
from app.review.syntax.cpp_headers import headers_of

# One slip repeated all over a file is said a few times, not at every line.
MAX_PER_RULE_AND_FILE = 3

_UNPARSED = Phrase(
    "`{name}` does not parse without its macros at line {line}", "`{name}` 的第 {line} 行不展开宏无法解析"
)

Finder = Callable[[Function], Iterable[Finding]]


@check("cpp.functions", "cpp")
def within_functions(context: ReviewContext, files: Sequence[ChangedFile]) -> Iterator[Result]:
    seen = headers_of(context.head).seen_from(file.new for file in files if file.new)
    for file in files:
        if file.new:
            sources = seen[file.path]
            subject = (file.diff.old, file.diff.new, *(source.blob for source in sources))
            results = context.cache.get("cpp.functions", subject, partial(_review, file, sources))
            yield from (result for result in results if isinstance(result, Partial))
            findings = [result for result in results if isinstance(result, Finding)]
            yield from _first_few(introduced(findings, _moved_here(findings, file, files, sources)))


def _review(file: ChangedFile, sources: list[Source]) -> list[Result]:
    headers = sources[1:]
    notes: list[Result] = []
    found, sound = [], set()
    for function in functions_of(sources, edited_definitions(file)):
        found += (faults := _find(function))
        sound |= set() if faults else {(function.definition.name, function.definition.signature)}
        if not function.parsed and function.definition.has_body and not notes:
            line = function.node.find("ERROR")[0].line
            notes = [Partial(file.path, _UNPARSED.format(name=function.definition.name, line=line))]
    if found and file.old:
        before = replaced_definitions(file)
        suspect = [each for each in before if (each.name, each.signature) not in sound]
        earlier = (each for old in functions_of([file.old, *headers], suspect) for each in _find(old))
        found.sort(key=lambda finding: file.touches(finding.line, finding.end_line))
        found = introduced(found, earlier)
    return [*notes, *found]


def _moved_here(
    findings: list[Finding], file: ChangedFile, files: Sequence[ChangedFile], sources: list[Source]
) -> Iterator[Finding]:
    """What was wrong already in the functions that other files of the change lost these lines from."""
    flagged = {sources[0].lines[finding.line - 1].strip() for finding in findings}
    for other in files if flagged else ():
        if other is not file and (old := other.old):
            lost = [
                range(line, line + 1)
                for line in other.diff.removed_lines
                if old.lines[line - 1].strip() in flagged
            ]
            for function in functions_of([old, *sources[1:]], definitions_at(old, lost)) if lost else ():
                yield from _find(function)


def _first_few(findings: list[Finding]) -> Iterator[Finding]:
    counts: Counter[str] = Counter()
    for finding in dict.fromkeys(findings):
        counts[finding.rule] += 1
        if counts[finding.rule] <= MAX_PER_RULE_AND_FILE:
            yield finding


def _find(function: Function) -> list[Finding]:
    return [finding for find in _finders() for finding in find(function)]


@lru_cache(maxsize=1)
def _finders() -> list[Finder]:
    modules = pkgutil.iter_modules(functions.__path__, f"{functions.__name__}.")
    return [importlib.import_module(module.name).find for module in modules]
