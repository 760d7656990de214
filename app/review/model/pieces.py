"""Cutting a file's changes into pieces whose keys outlive a rebase, and a push to another piece."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.domain.model import BYTES_PER_TOKEN
from app.review.model.listing import MAX_ROW, Listing, Section, clip
from app.review.model.shapes import Piece, Request, digest

# Small, since a push pays for each piece that it touches. Only a single function makes a larger one.
PIECE_BYTES = 4500
FUNCTION_BYTES = 24_000
# Of a deleted file, only the beginning and the definitions are shown. What matters is who still uses them.
DELETED_ROWS = 15
DELETED_DEFINITIONS = 60


@dataclass(frozen=True)
class Cut:
    """A piece, with what the child process still needs to know of it."""

    piece: Piece
    listing: Listing
    sections: tuple[Section, ...]
    spans: tuple[range, ...]

    def changed_text(self, signs: str = "+-") -> str:
        rows = (self.listing.rows[row] for section in self.sections for row in section.rows)
        return "\n".join(row[1:MAX_ROW] for row in rows if row[0] in signs)

    def nearby_text(self) -> str:
        """Beside the changed rows stands the call whose argument changed, or what a new condition guards."""
        rows = self.listing.rows
        near = sorted(
            {
                row + step
                for section in self.sections
                if section.owner
                for row in section.rows
                for step in (-2, -1, 1, 2)
            }
        )
        return "\n".join(rows[row][1:MAX_ROW] for row in near if 0 <= row < len(rows) and rows[row][0] == " ")

    @cached_property
    def shown_lines(self) -> list[range]:
        lines = self.listing.lines
        return [range(lines[span.start], lines[span[-1]] + 1) for span in self.spans if span]


@dataclass(frozen=True)
class _Part:
    section: Section
    spans: list[range]
    size: int
    content: str
    # A file is cut before the part where this is lowest. It does not depend on any size or position.
    rank: str


def cut_file(listing: Listing, request: Request, guidance: str) -> Iterator[Cut]:
    file = listing.file
    salt = (request.version, guidance, file.path, file.old and file.old.path, bool(file.new))
    if not file.new or not listing.hunks:
        yield _outline_only(listing, digest(salt))
        return
    max_bytes = min(FUNCTION_BYTES, request.room * BYTES_PER_TOKEN // 2)
    sections = (part for whole in listing.sections() for part in _slices(listing, whole, max_bytes))
    parts = [_part(listing, section, max_bytes) for section in sections]
    for key, group in _groups(parts, salt, request.answered, min(PIECE_BYTES, max_bytes)):
        spans = tuple(span for part in group for span in part.spans)
        clipped = any(len(listing.rows[row]) > MAX_ROW for part in group for row in part.section.rows)
        piece = Piece(key, file.path, _status(listing), listing.excerpt(spans), clipped)
        yield Cut(piece, listing, tuple(part.section for part in group), spans)


def _groups(
    parts: Sequence[_Part], salt: object, answered: frozenset[str], max_bytes: int
) -> list[tuple[str, Sequence[_Part]]]:
    """Cuts in two until each side is small. Where it was cut before, it is cut again, whatever the sizes."""
    key = digest(salt, [part.content for part in parts])
    small = sum(part.size for part in parts) <= max_bytes
    if len(parts) <= 1 or key in answered or (small and not answered):
        return [(key, parts)]
    at = min(range(1, len(parts)), key=lambda n: (parts[n].rank, abs(2 * n - len(parts))))
    halves = _groups(parts[:at], salt, answered, max_bytes) + _groups(parts[at:], salt, answered, max_bytes)
    return [(key, parts)] if small and answered.isdisjoint(key for key, _ in halves) else halves


def _slices(listing: Listing, section: Section, max_bytes: int) -> Iterator[Section]:
    """A function stays whole if it can. A long stretch of prose or data has no such claim."""
    limit = max_bytes if section.owner else min(max_bytes, PIECE_BYTES)
    start = size = 0
    for index, row in enumerate(section.rows):
        text = listing.rows[row]
        size += min(len(text.encode()), MAX_ROW) + 1
        # Ending at a blank line lets the later cuts fall in the same places after a push.
        if index > start and (size > max_bytes or (size > limit and len(text) == 1)):
            yield Section(section.owner, section.rows[start:index])
            start, size = index, min(len(text.encode()), MAX_ROW)
    yield Section(section.owner, section.rows[start:])


def _part(listing: Listing, section: Section, max_bytes: int) -> _Part:
    # The neighbours say where the change is. A rebase that alters them has a conflict, so is no mere rebase.
    rows = sorted({row + step for row in section.rows for step in (-1, 0, 1)})
    content = digest([listing.rows[row] for row in rows if 0 <= row < len(listing.rows)])
    name = section.owner.name if section.owner else ""
    spans = listing.spans(section, max_bytes)
    rank = digest(name or listing.rows[section.rows[0]])
    return _Part(section, spans, sum(map(listing.size, spans)), name + content, rank)


def _outline_only(listing: Listing, key: str) -> Cut:
    """A deleted file, or one that was only renamed, made executable or added empty."""
    if listing.file.new:
        return Cut(Piece(key, listing.file.path, _status(listing), "(no line changed)"), listing, (), ())
    starts = [symbol.line - 1 for symbol in listing.old_symbols[:DELETED_DEFINITIONS]]
    spans = [range(min(DELETED_ROWS, len(listing.rows))), *(range(row, row + 1) for row in starts)]
    rows = sorted({row for span in spans for row in span})
    text = "\n".join([*(clip(listing.rows[row], 200) for row in rows), f"({len(listing.rows)} lines in all)"])
    return Cut(Piece(key, listing.file.path, "deleted", text), listing, (Section(None, tuple(rows)),), ())


def _status(listing: Listing) -> str:
    diff = listing.file.diff
    if not diff.old:
        return "added"
    return f"renamed from {diff.old.path}" if diff.renamed else ""
