"""Half-width punctuation in Chinese prose."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.context import ChangedFile
from app.review.syntax.markdown import OPAQUE, parse

HALF_WIDTH = Rule(
    "prose.chinese-punctuation",
    Priority.P3,
    0.85,
    Phrase(
        "A Chinese sentence has half-width punctuation: `{sample}`.", "中文语句中使用了半角标点：`{sample}`。"
    ),
    Phrase("Use the full-width {marks}.", "请改用全角的 {marks}。"),
)

MAX_PER_FILE = 10
LONGEST_LINE = 5000
_FULL_WIDTH = {",": "，", ";": "；", "?": "？", "!": "！"}
_HAN = "\u4e00-\u9fff"
_HAS_HAN = re.compile(f"[{_HAN}]")
# Addresses, tags, entities, numbers, and whatever is in brackets or quotes keep their own punctuation.
_VERBATIM = re.compile(
    r"https?://[!-~]+|&#?\w+;|<[^<>]*>|\d(?:, ?-?\d+)+|![\[=]|\"[^\"]*\"|“[^”]*”"
    r"|[(\[{（][^()\[\]{}（）。]*[)\]}）]"
)
_ITEM = rf"[\w{OPAQUE}.*-]+"
_MARK = re.compile(rf"(?<=[{_HAN}]) ?[,;?!] ?|(?<=[^\s|]) ?[,;] ?(?=[{_HAN}])")
# Short Latin items, listed in the middle of a Chinese sentence.
_LIST = re.compile(rf"(?<=[{_HAN}]) ?{_ITEM}(?: ?, ?{_ITEM})+(?= ?,? ?[{_HAN}])", re.ASCII)


@file_check("prose", "markdown")
def chinese_punctuation(file: ChangedFile) -> Iterator[Finding]:
    if not file.new:
        return
    lines = file.new.lines
    numbers = [n for n in sorted(file.diff.added_lines) if n <= len(lines) and _may_be_wrong(lines[n - 1])]
    replaced, reported = "\n".join(file.removed_text), 0
    for number in numbers:
        line = lines[number - 1]
        marks = _marks(parse(file.new).prose[number - 1])
        # What the line had already is not this change's doing.
        new = [(a, b) for a, b in sorted(marks) if line[max(a - 3, 0) : b + 3] not in replaced]
        if new and reported < MAX_PER_FILE:
            reported += 1
            start, end = new[0]
            wanted = " ".join(dict.fromkeys(f"`{mark}`" for mark in marks.values()))
            sample = line[max(start - 8, 0) : end + 8].replace("`", "")
            yield HALF_WIDTH.at(
                file.path, number, suggestion=_corrected(line, marks), sample=sample, marks=wanted
            )


def _may_be_wrong(line: str) -> bool:
    return len(line) <= LONGEST_LINE and bool(_HAS_HAN.search(line) and re.search("[,;?!]", line))


def _marks(prose: str) -> dict[tuple[int, int], str]:
    """Each wrong mark, with the spaces around it, and what should stand there."""
    for _ in range(2):  # brackets within brackets
        prose = _VERBATIM.sub(lambda found: OPAQUE * len(found[0]), prose)
    marks = {found.span(): _FULL_WIDTH[found[0].strip()] for found in _MARK.finditer(prose)}
    for items in _LIST.finditer(prose):
        marks |= {comma.span(): "、" for comma in re.compile(" ?, ?").finditer(prose, *items.span())}
    return marks


def _corrected(line: str, marks: dict[tuple[int, int], str]) -> str:
    for (start, end), mark in sorted(marks.items(), reverse=True):
        # A table's padding stays.
        line = line[:start] + mark + " " * line.startswith(" |", end - 1) + line[end:]
    return line
