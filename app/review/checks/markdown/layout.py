"""Markdown that will not be shown as its author meant: broken tables, and a code fence left open."""

import re
from collections.abc import Iterator

from app.domain.review import Finding, Priority
from app.domain.text import Phrase
from app.review.check import Rule, file_check
from app.review.context import ChangedFile
from app.review.syntax.markdown import Page, parse

LOST_CELLS = Rule(
    "markdown.table-row",
    Priority.P3,
    0.9,
    Phrase(
        "This row has {cells} cells and the header has {columns}, so the end of the row is not shown.",
        "该行有 {cells} 个单元格，而表头只有 {columns} 列，多出的内容不会显示。",
    ),
    Phrase(
        r"Write a bar inside a cell as `\|`, or add the column.", r"单元格内的竖线请写成 `\|`，或补上表头列。"
    ),
)
SHORT_ROW = Rule(
    LOST_CELLS.id,
    Priority.P3,
    0.7,
    Phrase(
        "This row has {cells} cells and the header has {columns}.",
        "该行只有 {cells} 个单元格，而表头有 {columns} 列。",
    ),
    Phrase(
        "Add the missing cell, so that each value is under its heading.", "请补上缺少的单元格，使各列对齐。"
    ),
)
NOT_A_TABLE = Rule(
    "markdown.table-header",
    Priority.P3,
    0.9,
    Phrase(
        "The header has {columns} cells and the dashes have {cells}, so the table is shown as plain text.",
        "表头有 {columns} 列，而分隔行有 {cells} 列，整张表会显示为普通文本。",
    ),
    Phrase("Give both the same number of cells.", "请使两行的列数一致。"),
)
OPEN_FENCE = Rule(
    "markdown.open-fence",
    Priority.P3,
    0.9,
    Phrase(
        "This code block is never closed, so the text after it is shown as code.",
        "该代码块没有闭合，其后的正文会显示为代码。",
    ),
    Phrase(
        "Close it, or look above for a fence that is missing.", "请补上结束标记，或检查上文是否漏了一个。"
    ),
)

MAX_PER_FILE = 5
_DASHES = re.compile(r"\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?\s*)?")


@file_check("markdown.layout", "markdown")
def layout(file: ChangedFile) -> Iterator[Finding]:
    edited = "".join(file.added_text + file.removed_text)
    if not file.new or not re.search(r"\||```|~~~", edited):
        return
    found = list(_faults(parse(file.new)))
    if found and file.old:
        known = {_likeness(finding, file.old.lines) for finding in _faults(parse(file.old))}
        found = [finding for finding in found if _likeness(finding, file.new.lines) not in known]
    yield from found[:MAX_PER_FILE]


def _likeness(finding: Finding, lines: list[str]) -> tuple[object, ...]:
    """A row goes by its first cell, so that rewording a row that was broken already is no new fault."""
    return finding.message, None if finding.rule == OPEN_FENCE.id else _cells(lines[finding.line - 1])[0]


def _faults(page: Page) -> Iterator[Finding]:
    path, lines = page.source.path, page.source.lines
    for block in page.blocks:
        start, stop = block.map or (0, 0)
        if block.type == "paragraph_open":
            yield from _table(path, lines, range(start, stop))
        elif block.type == "fence" and _swallows_text(block.content, block.markup, lines[start + 1 : stop]):
            yield OPEN_FENCE.at(path, start + 1)


def _table(path: str, lines: list[str], paragraph: range) -> Iterator[Finding]:
    dashes = next((index for index in paragraph[1:] if _DASHES.fullmatch(lines[index].strip("> \t"))), None)
    if dashes is None or "|" not in lines[dashes - 1]:
        return
    columns, width = len(_cells(lines[dashes - 1])), len(_cells(lines[dashes]))
    if columns != width:
        yield NOT_A_TABLE.at(path, dashes, dashes + 1, columns=columns, cells=width)
        return
    for index in range(dashes + 1, paragraph.stop):
        cells = _cells(lines[index])
        if any(cells[columns:]):
            yield LOST_CELLS.at(path, index + 1, cells=len(cells), columns=columns)
        elif 1 < len(cells) < columns:
            yield SHORT_ROW.at(path, index + 1, cells=len(cells), columns=columns)


def _swallows_text(content: str, fence: str, lines: list[str]) -> bool:
    """One that is left open at the very end of a file or a list item does no harm."""
    closed = bool(lines) and lines[-1].strip("> \t").startswith(fence) and not lines[-1].strip("> \t`~")
    return not closed and bool(re.search(r"^#{2,6} \S", content, re.MULTILINE))


def _cells(row: str) -> list[str]:
    inner = re.sub(r"^[>\s]*(?:[-*+] +(?=\|))?\|?|(?<!\\)\|$", "", row.rstrip())
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", inner)]
