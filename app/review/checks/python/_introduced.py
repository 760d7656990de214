"""Telling the findings that a change introduced from those that were there before."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from app.domain.review import Finding
from app.review.source import Source


def introduced(
    found: Iterable[Finding],
    sources: Mapping[str, Source],
    earlier: Iterable[Finding],
    old_sources: Mapping[str, Source],
) -> list[Finding]:
    """Each earlier finding cancels one: on the same code if there is one, or else with the same message.

    Paths and line numbers play no part, so that a fault which was only moved is not new.
    """
    new = [(finding, sources[finding.path]) for finding in dict.fromkeys(found)]
    old = [(finding, old_sources[finding.path]) for finding in dict.fromkeys(earlier)]
    for key in (_in_place, _code, _message):
        new, old = _without(new, old, key), _without(old, new, key)
    return [finding for finding, _ in new]


_Located = tuple[Finding, Source]


def _without(
    these: list[_Located], those: list[_Located], key: Callable[[Finding, Source], object]
) -> list[_Located]:
    spare = Counter((finding.rule, key(finding, source)) for finding, source in those)
    kept = []
    for finding, source in these:
        identity = (finding.rule, key(finding, source))
        spare[identity] -= 1
        if spare[identity] < 0:
            kept.append((finding, source))
    return kept


def _in_place(finding: Finding, source: Source) -> object:
    return *source.lines[max(finding.line - 3, 0) : finding.line + 2], _message(finding, source)


def _code(finding: Finding, source: Source) -> str:
    return "".join(source.lines[finding.line - 1 : finding.line]).strip()


def _message(finding: Finding, _source: Source) -> str:
    return re.sub(r"\b\d+\b", "", finding.message.en)
