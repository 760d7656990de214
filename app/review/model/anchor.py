"""Finding a quotation in a file. The model is never asked for a line number."""

import difflib
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

# Shorter than this, a quotation such as `}` could be anywhere.
SHORTEST = 4
LIKENESS = 0.88
MAX_PLACES = 200
MAX_COMPARED = 2000


def quoted_lines(quote: str) -> list[str]:
    """Without a fence, the diff's signs, or the removed rows that stand among added ones."""
    quote = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", quote)
    rows = [
        row for row in quote.replace("\u200b", "").split("\n") if row.strip() and not row.startswith("@@")
    ]
    kept = [row for row in rows if not row.startswith("-")] or rows
    return [row.removeprefix("+").removeprefix("-") for row in kept]


def exact_places(quote: str, lines: Sequence[str]) -> list[range]:
    """Indexes into `lines`. Whitespace and line breaks do not count, and a part of a line will do."""
    squeezed = ["".join(line.split()) for line in lines]
    text, ends = "".join(squeezed), list(accumulate(map(len, squeezed)))
    for wanted in _readings(quote):
        starts = [found.start() for found in re.finditer(re.escape(wanted), text)][:MAX_PLACES]
        if starts:
            return [
                range(bisect_right(ends, at), bisect_right(ends, at + len(wanted) - 1) + 1) for at in starts
            ]
    return []


def likely_place(quote: str, lines: Sequence[str], starts: Sequence[int]) -> range | None:
    """For a quotation with a slip in it: the most alike of the stretches that begin at `starts`."""
    rows = quoted_lines(quote)
    wanted = "".join("".join(rows).split())
    if not 20 <= len(wanted) <= 1000:
        return None
    matcher, best, place = difflib.SequenceMatcher(None, "", wanted, autojunk=False), LIKENESS, None
    for start in starts[:MAX_COMPARED]:
        matcher.set_seq1("".join("".join(lines[start : start + len(rows)]).split()))
        if matcher.real_quick_ratio() > best and matcher.quick_ratio() > best and matcher.ratio() > best:
            best, place = matcher.ratio(), range(start, min(start + len(rows), len(lines)))
    return place


def _readings(quote: str) -> Iterator[str]:
    """As it stands, since code can start with a sign too; tidied; and its longest part between ellipses."""
    tidied = "".join("".join(quoted_lines(quote)).split())
    readings = (
        "".join(quote.split()),
        tidied,
        tidied.strip("`"),
        max(re.split(r"\.\.\.|…", tidied), key=len),
    )
    return (reading for reading in dict.fromkeys(readings) if len(reading) >= SHORTEST)
