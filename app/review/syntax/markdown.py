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
_HEADING = re.compile(r"^[> \t*-]*#{1,6}[ \t]+(.*)|^(.+)\n(?:=+|-+) *$|<h\d[^>]*>(.*?)</h\d>", re.MULTILINE)
_ID = re.compile(r"\b(?:id|name)\s*=\s*[\"']?([^\"'>]+)|\{:? ?#([\w-]+) ?\}|^\(([\w-]+)\)=$", re.MULTILINE)


@dataclass(frozen=True)
class Link:
    line: int
    target: str


@dataclass(frozen=True)
class Page:
    source: Source

    @cached_property
    def blocks(self) -> list["Token"]:
        """Slow on a long page, so ask only to confirm a suspicion."""
        return _parser().parse(self.source.text.replace("\r", " "))

    @cached_property
    def prose(self) -> list[str]:
        """The lines, with code blocks emptied and other code, comments and formulas made opaque."""
        lines = list(self.source.lines)
        for block in self.blocks:
            if block.type in ("fence", "code_block") and block.map:
                lines[slice(*block.map)] = [""] * len(lines[slice(*block.map)])
        text = _FRONT_MATTER.sub(_opaque, "\n".join(lines))
        return _NOT_PROSE.sub(_opaque, text).split("\n")

    def apparent_links(self) -> Iterator[Link]:
        """Those in code and comments too: `is_shown` tells them apart."""
        for number, line in enumerate(self.source.lines, start=1):
            if "]" in line or "href=" in line or "src=" in line:
                for found in _LINK.finditer(line):
                    yield Link(number, found[found.lastgroup or 0])

    def is_shown(self, link: Link) -> bool:
        return link.target in self.prose[link.line - 1]

    @cached_property
    def anchors(self) -> set[str]:
        """Each as `anchor_key` gives it."""
        titles = [
            "".join(groups) for groups in _HEADING.findall(self.source.text) + _ID.findall(self.source.text)
        ]
        plain = (re.sub(r"<[^>]*>|\]\([^)]*\)|\{#[\w-]+\}", "", title) for title in titles)
        return {anchor_key(title) for title in (*titles, *plain)}


def anchor_key(text: str) -> str:
    """Forges differ in what they do with punctuation and spaces, so only letters and digits are compared."""
    return re.sub(r"[\W_]+", "", text).casefold()


@lru_cache(maxsize=64)
def parse(source: Source) -> Page:
    return Page(source)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Inline tokens and tables' cells take most of the time. Without them a table is a paragraph.
    return MarkdownIt("commonmark").disable(["inline", "text_join"])


def _opaque(found: re.Match[str]) -> str:
    return "\n".join(OPAQUE * len(line) for line in found[0].split("\n"))
