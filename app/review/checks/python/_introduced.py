"""Telling the findings that a change introduced from those that were there before."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

from app.domain.review import Finding
from app.review.checks.python._tools import Diagnostic
from app.review.source import Source

Report = TypeVar("Report", Finding, Diagnostic)


def introduced(
    found: Iterable[Report],
    sources: Mapping[str, Source],
    earlier: Iterable[Report],
    old_sources: Mapping[str, Source],
) -> list[Report]:
    """Each earlier report cancels the one most like it.

    Paths and line numbers play no part, so that a fault which was only moved is not new.
    """
    new = {report: _likenesses(report, sources[report.path]) for report in found}
    old = {report: _likenesses(report, old_sources[report.path]) for report in earlier}
    for level in range(3):
        new, old = _unmatched(new, old, level), _unmatched(old, new, level)
    return list(new)


def _likenesses(report: Report, source: Source) -> list[object]:
    """From the closest to the loosest: the same surroundings, the same line, the same message."""
    message = re.sub(r"\b\d+\b", "", str(report.message))
    around = "".join(source.lines[max(report.line - 3, 0) : report.line + 2])
    code = "".join(source.lines[report.line - 1 : report.line]).strip()
    return [(around, message), (report.rule, code), (report.rule, message)]


def _unmatched(
    these: dict[Report, list[object]], those: dict[Report, list[object]], level: int
) -> dict[Report, list[object]]:
    spare = Counter(likenesses[level] for likenesses in those.values())
    kept = {}
    for report, likenesses in these.items():
        spare[likenesses[level]] -= 1
        if spare[likenesses[level]] < 0:
            kept[report] = likenesses
    return kept
