"""A changed file as one list of unchanged, removed and added rows, and excerpts of it for a prompt."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from app.review.cache import Cache
from app.review.context import ChangedFile
from app.review.findings import shorten
from app.review.model.outline import enclosing, outline
from app.review.secrets import holds_credentials, mask_secrets, masked_lines
from app.review.source import Source
from app.review.syntax.symbols import Symbol

MAX_ROW = 4000
# Rows shown around a change that is in no function. Prose and data need fewer than code.
MARGIN = 8
PLAIN_MARGIN = 3
_PLAIN = ("markdown", "json", "csv")


@dataclass(frozen=True)
class Section:
    """The changed rows of one function, or one run of them outside any."""

    owner: Symbol | None
    rows: tuple[int, ...]


def safe_lines(source: Source | None) -> list[str]:
    """Prompts are masked as they leave. A private key is masked here, since its middle looks like nothing."""
    if not source or not source.text:
        return []
    if holds_credentials(source.path) or "PRIVATE KEY" in source.text:
        return masked_lines(source.path, source.text)[: len(source.lines)]
    return source.lines


def clip(row: str, width: int = MAX_ROW) -> str:
    """Masks first, since half a secret would not be recognised."""
    return row if len(row) <= width else shorten(mask_secrets(row[: width + 1000]), width)


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


class Listing:
    def __init__(self, file: ChangedFile, cache: Cache) -> None:
        self.file = file
        self._cache = cache
        # Each starts with a space, a minus or a plus, so that no text in a file can pass for our headings.
        self.rows: list[str] = []
        # For each row its line in the head; for a removed row, the line that follows it.
        self.lines: list[int] = []
        self.hunks: list[range] = []
        old, new, line = safe_lines(file.old), safe_lines(file.new), 1
        for hunk in file.diff.hunks:
            self._extend(" ", new[line - 1 : hunk.new.start - 1], line)
            start = len(self.rows)
            self._extend("-", old[hunk.old.start - 1 : hunk.old.stop - 1], hunk.new.start)
            self._extend("+", new[hunk.new.start - 1 : hunk.new.stop - 1], hunk.new.start)
            self.hunks.append(range(start, len(self.rows)))
            line = hunk.new.stop
        self._extend(" ", new[line - 1 :], line)

    def _extend(self, sign: str, texts: list[str], line: int) -> None:
        self.rows += [sign + text for text in texts]
        self.lines += [line] * len(texts) if sign == "-" else range(line, line + len(texts))

    @cached_property
    def symbols(self) -> list[Symbol]:
        return outline(self.file.new, self._cache) if self.file.new else []

    @cached_property
    def old_symbols(self) -> list[Symbol]:
        return outline(self.file.old, self._cache) if self.file.old else []

    @cached_property
    def _owners(self) -> dict[int, Symbol]:
        """For each line, its function. A class is too large to show for a change among its methods."""
        owners: dict[int, Symbol] = {}
        for symbol in self.symbols:
            if symbol.kind != "class":
                owners |= dict.fromkeys(range(symbol.line, symbol.end_line + 1), symbol)
        return owners

    def sections(self) -> list[Section]:
        runs: list[tuple[Symbol | None, list[int]]] = []
        for hunk in self.hunks:
            removed_from = self._owner_of_removed(hunk) if hunk else None
            for row in hunk:
                owner = removed_from if self.rows[row][0] == "-" else self._owners.get(self.lines[row])
                follows = bool(runs) and row != hunk.start
                if runs and (
                    (runs[-1][0] is owner and (owner or follows)) or (follows and _is_blank(self.rows[row]))
                ):
                    runs[-1][1].append(row)
                else:
                    runs.append((owner, [row]))
        return [Section(owner, tuple(rows)) for owner, rows in runs]

    def _owner_of_removed(self, hunk: range) -> Symbol | None:
        line = self.lines[hunk.start]
        before, after = self._owners.get(line - 1), self._owners.get(line)
        if after and (after is before or self.rows[hunk[-1]][0] == "+"):
            return after
        # Python has no closing brace, so lines can go from the very end of a function.
        first = next((self.rows[row][1:] for row in hunk if not _is_blank(self.rows[row])), "")
        if (
            before
            and self.file.new
            and indentation(first) > indentation(self.file.new.lines[before.line - 1])
        ):
            return before
        return None

    def section_at(self, line: int) -> Section:
        return Section(self._owners.get(line), (min(bisect_left(self.lines, line), len(self.rows) - 1),))

    def size(self, rows: range) -> int:
        return len("\n".join(self.rows[rows.start : rows.stop]).encode())

    def spans(self, section: Section, max_bytes: int) -> list[range]:
        """The rows to show: the whole function if it fits, or else its start and as much around as fits."""
        first, last = section.rows[0], section.rows[-1]
        if not section.owner:
            plain = not self.file.new or self.file.new.language in _PLAIN
            spans = [self._widen(first, last, PLAIN_MARGIN if plain else MARGIN)]
            return spans if self.size(spans[0]) <= max_bytes else [range(first, last + 1)]
        start = min(first, self._row_of(section.owner.line))
        stop = max(last, self._row_of(section.owner.end_line)) + 1
        if self.size(range(start, stop)) <= max_bytes:
            return [range(start, stop)]
        for margin in (150, 100, 60, 30, 10, 3, 0):
            around = (range(max(start, row - margin), min(stop, row + margin + 1)) for row in section.rows)
            spans = merged([range(start, start + min(margin, 8)), *around])
            if sum(map(self.size, spans)) <= max_bytes:
                break
        return spans

    def _row_of(self, line: int) -> int:
        return bisect_left(self.lines, line + 1) - 1

    def _widen(self, first: int, last: int, margin: int) -> range:
        """Over unchanged rows only, and not far into a function, which would be shown in part."""
        for step in range(margin):
            near = step < PLAIN_MARGIN
            first -= first > 0 and self._is_margin(first - 1, near)
            last += last + 1 < len(self.rows) and self._is_margin(last + 1, near)
        return range(first, last + 1)

    def _is_margin(self, row: int, near: bool) -> bool:
        return self.rows[row][0] == " " and (near or self.lines[row] not in self._owners)

    def excerpt(self, spans: Iterable[range]) -> str:
        return "\n".join(self._excerpt(merged(spans)))

    def _excerpt(self, spans: list[range]) -> Iterator[str]:
        for span in spans:
            line = self.lines[span.start]
            symbol = enclosing(self.symbols, line)
            inside = symbol and (symbol.name if symbol.line < line else symbol.owner)
            yield f"@@ line {line}, in {' '.join(inside.split())}" if inside else f"@@ line {line}"
            yield from map(clip, self.rows[span.start : span.stop])


def merged(spans: Iterable[range]) -> list[range]:
    """A gap of a row or two costs less than another heading."""
    result: list[range] = []
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        if result and span.start <= result[-1].stop + 2:
            result[-1] = range(result[-1].start, max(result[-1].stop, span.stop))
        else:
            result.append(span)
    return result


def _is_blank(row: str) -> bool:
    return not row[1:].strip()
