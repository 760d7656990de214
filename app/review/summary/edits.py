"""A hunk boiled down to the words that it replaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from app.domain.text import Phrase
from app.review.findings import shorten
from app.review.summary.wording import code, say

SHOWN_WIDTH = 80
_WHOLE_LINE_WIDTH = 48
_LONGEST_COMPARED = 2000
_TOKEN = re.compile(r"\d+(?:\.\d+)+|[A-Za-z0-9_]+|[=!<>]=|&&|\|\||::|->|\S")
_NAME = re.compile(r"[A-Za-z_]{2}|\d\.\d+\.\d|[^\x00-\x7f]")
# Up to a space, but no further than a glance takes in; Chinese has no spaces and says more in less.
_CONTEXT = re.compile(r"\W{0,4}?(?:[!-~]{1,28}(?![A-Za-z0-9_])|[^\x00-\x7f]{1,6})")


@dataclass(frozen=True)
class Edit:
    """Either side is empty for a pure addition or removal."""

    old: str
    new: str

    @property
    def fits(self) -> bool:
        return max(len(self.old), len(self.new)) <= SHOWN_WIDTH

    def in_words(self) -> Phrase:
        old, new = (code(shorten(side, SHOWN_WIDTH)) for side in (self.old, self.new))
        if self.old and self.new:
            return say("{old} → {new}", "{old} → {new}", old=old, new=new)
        return (
            say("adds {new}", "增加 {new}", new=new)
            if self.new
            else say("drops {old}", "去掉 {old}", old=old)
        )


def squeezed(text: str) -> str:
    return "".join(text.split())


def line_pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Line for line where the counts agree, and otherwise as one."""
    pairs = zip(old, new, strict=True) if len(old) == len(new) else [(" ".join(old), " ".join(new))]
    return ((" ".join(before.split()), " ".join(after.split())) for before, after in pairs)


def essence(old: str, new: str) -> list[Edit]:
    """As little as still means something, so that the same edit on different lines compares equal."""
    if not old or not new or max(len(old), len(new)) > _LONGEST_COMPARED:
        return [Edit(old, new)]
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if len(before) == len(after):
        swaps = {Edit(a, b): None for a, b in zip(before, after, strict=True) if a != b}
        if len(swaps) <= 2 and all(_NAME.search(swap.old) and _NAME.search(swap.new) for swap in swaps):
            return list(swaps)
    start, was, now, end = _split(old, new)
    if all(_NAME.search(side) for side in (was, now) if side.strip()):
        return [Edit(was.strip(" ,"), now.strip(" ,"))]
    # Digits or punctuation alone: keep the name that they belong to.
    follows_name = start[-1:].isalnum() and not (was + now)[:1].isspace()
    if (was.strip() and now.strip()) or follows_name or not (word := re.match(r"\W*\w+", end)):
        name = re.search(r"\w+\W*$", start[-60:])
        return [Edit(*((name[0] if name else "") + side for side in (was, now)))]
    return [Edit(was + word[0], now + word[0])]


def in_context(old: str, new: str) -> Edit:
    """With enough around it for a reader."""
    if not old or not new or not _WHOLE_LINE_WIDTH < max(len(old), len(new)) <= _LONGEST_COMPARED:
        return Edit(old, new)
    start, was, now, end = _split(old, new)
    left, right = _glance(start[::-1])[::-1], _glance(end)
    wide = Edit(*(f"{left}{side}{right}".strip() for side in (was, now)))
    return wide if wide.fits or not _NAME.search(was + now) else Edit(was.strip(), now.strip())


def _glance(text: str) -> str:
    seen = found[0] if (found := _CONTEXT.match(text)) else ""
    return seen if seen == text else seen + "…"


def _split(old: str, new: str) -> tuple[str, str, str, str]:
    """What both start with, what differs in each, and what both end with."""
    before, after = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])

    def bounds(text: str, tokens: list[re.Match[str]]) -> tuple[int, int]:
        return tokens[head - 1].end() if head else 0, tokens[-tail].start() if tail else len(text)

    (start, stop), (new_start, new_stop) = bounds(old, before), bounds(new, after)
    return old[:start], old[start:stop], new[new_start:new_stop], old[stop:]


def _shared(one: Sequence[re.Match[str]], other: Sequence[re.Match[str]]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a[0] != b[0])
    return next(differing, min(len(one), len(other)))
