"""Telling the findings that a change introduced from those that were there before."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeVar

from app.domain.review import Finding
from app.review.checks._newly import unmatched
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
    new = list({report: _likenesses(report, sources[report.path]) for report in found}.items())
    old = list({report: _likenesses(report, old_sources[report.path]) for report in earlier}.items())
    for level in range(3):
        likeness = partial(_at_level, level)
        new, old = unmatched(new, old, likeness), unmatched(old, new, likeness)
    return [report for report, _ in new]


def _at_level(level: int, entry: tuple[object, list[object]]) -> object:
    return entry[1][level]


def _likenesses(report: Report, source: Source) -> list[object]:
    """From the closest to the loosest: the same surroundings, the same line, the same message."""
    message = re.sub(r"\b\d+\b", "", str(report.message))
    around = "".join(source.lines[max(report.line - 3, 0) : report.line + 2])
    code = "".join(source.lines[report.line - 1 : report.line]).strip()
    return [(around, message), (report.rule, code), (report.rule, message)]
