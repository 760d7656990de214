"""Which lines of a comment are its author speaking, and not quoting or showing something."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from unicodedata import normalize

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# Private-use characters, which tag a line so that it can be found again in the parsed tree.
_OPEN, _CLOSE = "\ue000", "\ue001"
_TAG = re.compile(f"{_OPEN}(\\d+){_CLOSE}")
# Raw HTML can hide or quote text across blank lines, where Markdown has lost sight of it.
_HTML_EDGE = re.compile(r"<!--|-->|<(/?)(blockquote|pre|code|del|s|script|style|textarea)(?=[\s>])", re.I)
_INDENT = re.compile(r" {0,3}(?![ \t])")


@dataclass(frozen=True)
class Line:
    text: str
    # Typed as a line of its own, but drawn as part of the quotation or HTML just above it.
    swallowed: bool = False


def spoken_lines(body: str, wanted: Callable[[str], bool]) -> list[Line]:
    """`wanted` sees each line with full-width characters made plain. Most comments need no parsing."""
    lines = re.split(r"\r\n?|\n", re.sub(f"[{_OPEN}{_CLOSE}\ufeff]", "", body))
    plain = (normalize("NFKC", line).strip() if _INDENT.match(line) else "" for line in lines)
    candidates = {number: text for number, text in enumerate(plain) if text and wanted(text)}
    if not candidates:
        return []
    for number in candidates:
        indent = len(lines[number]) - len(lines[number].lstrip(" "))
        lines[number] = f"{lines[number][:indent]}{_OPEN}{number}{_CLOSE}{lines[number][indent:]}"
    return [Line(candidates[number], swallowed) for number, swallowed in _visible("\n".join(lines))]


def _visible(source: str) -> Iterator[tuple[int, bool]]:
    quotes = 0
    inside: list[str] = []
    # Markdown ends a comment that began in mid-line at the next blank line, but its writer meant it hidden.
    spans = (text.partition("<!--")[2] for text in source.split("-->")[:-1])
    commented_out = {number for span in spans for number in _TAG.findall(span)}
    for block in _MARKDOWN.parse(source):
        quotes += {"blockquote_open": 1, "blockquote_close": -1}.get(block.type, 0)
        for token in block.children or (block,):
            if token.type in ("html_block", "html_inline"):
                shown = _follow_html(token.content, inside)
                yield from ((number, True) for number in shown if token.type == "html_block")
            elif _is_plain_text(token) and not inside:
                numbers = (number for number in _TAG.findall(token.content) if number not in commented_out)
                yield from ((int(number), quotes > 0) for number in numbers)


def _is_plain_text(token: Token) -> bool:
    """Not code, and not inside a link, emphasis or a strike-through."""
    return token.type == "text" and token.level == 0


def _follow_html(html: str, inside: list[str]) -> list[int]:
    """Keeps `inside` up to date, and returns the tagged lines that stand outside all of it."""
    shown: list[int] = []
    position = 0
    for edge in (*_HTML_EDGE.finditer(html), None):
        if not inside:
            shown += map(int, _TAG.findall(html[position : edge.start() if edge else None]))
        if edge:
            position = edge.end()
            name, closing = (edge[2].lower(), bool(edge[1])) if edge[2] else ("!", edge[0] == "-->")
            if closing and inside[-1:] == [name]:
                inside.pop()
            elif not closing and inside[-1:] != ["!"]:
                inside.append(name)
    return shown
