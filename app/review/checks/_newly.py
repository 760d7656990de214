"""Keeping the findings that a change brought in, for checks that read a whole file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from app.domain.review import Finding
from app.review.context import ChangedFile
from app.review.source import Source

MAX_PER_FILE = 10


def newly(file: ChangedFile, faults: Callable[[Source], Iterable[Finding]]) -> Iterator[Finding]:
    """Each fault of the old file cancels one of the new that has the same message, unedited lines first."""
    found = list(faults(file.new)) if file.new else []
    known = Counter(finding.message for finding in faults(file.old)) if found and file.old else Counter()
    fresh = []
    for finding in sorted(found, key=lambda finding: file.touches(finding.line, finding.end_line)):
        known[finding.message] -= 1
        if known[finding.message] < 0:
            fresh.append(finding)
    yield from fresh[:MAX_PER_FILE]
