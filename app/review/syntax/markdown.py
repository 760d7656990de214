"""The parts of a Markdown file that checks look at: its blocks, prose, links and headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from app.review.source import Source

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Stands for each character of a code span or a formula, so that columns stay where they are.
OPAQUE = "\ue000"

_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:).*?\n---$", re.DOTALL | re.MULTILINE)
_NOT_PROSE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(pre|code|script|style)\b.{0,20000}?</\1>|\$\$.{0,5000}?\$\$"
    r"|(?<!`)(`+)(?!`)[^\n]{1,2000}?(?<!`)\2(?!`)|\$[^$\n]{1,500}\$",
    re.DOTALL,
)
_LINK = re.compile(
    r"(?<!\\)\]\(\s*(?:<(?P<angled>[^<>]+)>|(?P<bare>(?:[^\s()]|\([^\s()]*\))+))(?:\s+[\"'][^\"']*[\"'])?\s*\)"
    r"|\b(?:href|src)=[\"'](?P<attribute>[^\"']+)[\"']"
    r"|^ {0,3}\[(?!\^)[^\]]+\]:\s+(?P<defined>\S*[./]\S*)\s*$"
)
_ANCHOR = re.compile(r"\b(?:id|name)\s*=\s*[\"']?([^\"'>]+)|\{#([\w-]+)\}|<h\d[^>]*>(.*?)</h\d>")


@dataclass(frozen=True)
class Link:
    line: int
    target: str


@dataclass(frozen=True)
class Page:
    source: Source
    blocks: list["Token"]

    @cached_property
    def prose(self) -> list[str]:
        """The lines, with code blocks emptied and other code, comments and formulas made opaque."""
        lines = list(self.source.lines)
        for block in self.blocks:
            if block.type in ("fence", "code_block") and block.map:
                lines[slice(*block.map)] = [""] * len(lines[slice(*block.map)])
        text = _FRONT_MATTER.sub(_opaque, "\n".join(lines))
        return _NOT_PROSE.sub(_opaque, text).split("\n")

    def links(self) -> Iterator[Link]:
        for number, line in enumerate(self.prose, start=1):
            if "]" in line or "=" in line:
                for found in _LINK.finditer(line):
                    if OPAQUE not in (target := found[found.lastgroup or 0]):
                        yield Link(number, target)

    @cached_property
    def anchors(self) -> set[str]:
        """Each as `anchor_key` gives it."""
        pairs = zip(self.blocks, self.blocks[1:], strict=False)
        titles = [text.content for block, text in pairs if block.type == "heading_open"]
        titles += ("".join(groups) for groups in _ANCHOR.findall(self.source.text))
        plain = (re.sub(r"<[^>]*>|\]\([^)]*\)|\{#[\w-]+\}", "", title) for title in titles)
        return {anchor_key(title) for title in (*titles, *plain)}


def anchor_key(text: str) -> str:
    """Forges differ in what they do with punctuation and spaces, so only letters and digits are compared."""
    return re.sub(r"[\W_]+", "", text).casefold()


@lru_cache(maxsize=64)
def parse(source: Source) -> Page:
    return Page(source, _parser().parse(source.text.replace("\r", " ")))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Inline tokens and tables' cells take most of the time. Without them a table is a paragraph.
    return MarkdownIt("commonmark").disable(["inline", "text_join"])


def _opaque(found: re.Match[str]) -> str:
    return "\n".join(OPAQUE * len(line) for line in found[0].split("\n"))
