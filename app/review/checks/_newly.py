"""Keeping the findings that a change brought in, and not those that were there before."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from app.domain.change import Hunk
from app.domain.review import Finding
from app.review.context import ChangedFile
from app.review.source import Source

MAX_PER_FILE = 10

Report = TypeVar("Report")


def newly(file: ChangedFile, faults: Callable[[Source], Iterable[Finding]]) -> list[Finding]:
    """For a check that reads a whole file. Faults on unedited lines are the first to be cancelled."""
    found = list(faults(file.new)) if file.new else []
    found.sort(key=lambda finding: file.touches(finding.line, finding.end_line))
    earlier = faults(file.old) if found and file.old else ()
    return unmatched(found, earlier, lambda finding: finding.message)[:MAX_PER_FILE]


def unmatched(
    found: Iterable[Report], earlier: Iterable[Report], likeness: Callable[[Report], Hashable]
) -> list[Report]:
    """Each earlier report cancels the first that is like it."""
    spare = Counter(map(likeness, earlier))
    kept = []
    for report in found:
        spare[key := likeness(report)] -= 1
        if spare[key] < 0:
            kept.append(report)
    return kept


def edited_lines(edits: Iterable[range]) -> set[int]:
    """Lines that only the other side has lie between two of this side's."""
    return {line for edit in edits for line in edit or (edit.start - 1, edit.start)}


def counterparts(spans: Iterable[range], hunks: Sequence[Hunk]) -> list[range]:
    """Where lines of the head were in the base, if they were there at all.

    An edit at a function's edge can be inside it on one side only. Its old faults must still be found.
    """

    def in_base(line: int) -> int:
        if not (above := bisect_right(hunks, line, key=lambda hunk: hunk.new.start)):
            return line
        hunk = hunks[above - 1]
        return hunk.old.start if line in hunk.new else line + hunk.old.stop - hunk.new.stop

    return [old for span in spans if (old := range(in_base(span.start), in_base(span.stop)))]
